"""A Python function, named as `module:function`."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from types import ModuleType

from flowsift.errors import FlowsiftError
from flowsift.reduction import Predict


def names_function(name: str) -> bool:
    module, _, function = name.rpartition(":")
    return bool(module) and all(part.isidentifier() for part in function.split("."))


def load_function(name: str) -> Predict:
    """`package.module:function`, looked for in the current folder too, or `path/to/file.py:function`."""
    module, _, function = name.rpartition(":")
    file = Path(module) if module.endswith(".py") else None
    if file and not file.is_file():
        raise FlowsiftError(f"cannot load {name}: there is no file {file}")
    sys.path.insert(0, str((file.parent if file else Path()).resolve()))  # as `python` itself does
    try:
        predict: Predict = attrgetter(function)(_run_file(file) if file else import_module(module))
    except (Exception, SystemExit) as error:
        raise FlowsiftError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    if not callable(predict):
        raise FlowsiftError(f"{name} is a {type(predict).__name__}, not a function")
    return predict


def _run_file(file: Path) -> ModuleType:
    """By its path, since its name may be that of another module, or no module name at all."""
    name = f"_flowsift_model_{file.stem.replace('.', '_')}"
    spec = spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
