"""A Python function, named as `module:function`."""

import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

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
        predict: Predict = attrgetter(function)(import_module(file.stem if file else module))
    except (Exception, SystemExit) as error:
        raise FlowsiftError(f"cannot load {name}: {type(error).__name__}: {error}") from error
    if not callable(predict):
        raise FlowsiftError(f"{name} is a {type(predict).__name__}, not a function")
    return predict
