import re
import shlex
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest

from flowsift.errors import EXTRAS, FlowsiftError, require_extra


def test_every_package_of_every_extra_is_looked_for():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    declared = {
        extra: [re.match(r"[\w-]+", requirement)[0].replace("-", "_") for requirement in requirements]
        for extra, requirements in project["optional-dependencies"].items()
        if extra != "dev"
    }
    assert declared == EXTRAS


def test_torch_alone_is_not_the_extra_and_the_remedy_needs_no_checkout(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    with pytest.raises(FlowsiftError, match="training needs the 'torch' extra") as refusal:
        require_extra("torch", "training")
    remedy = shlex.split(str(refusal.value).partition(": run ")[2])
    assert remedy == [sys.executable, "-m", "pip", "install", f"flowsift[torch]=={version('flowsift')}"]
