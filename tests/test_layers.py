"""Imports point down the list in docs/architecture.md."""

import re
from pathlib import Path

import pytest

import flowsift

SOURCE = Path(flowsift.__file__).parent
LAYERS = "cli audit training tasks predictors index model reduction flow syntax".split()


@pytest.mark.parametrize("layer", LAYERS)
def test_no_package_imports_one_above_it(layer):
    above = set(LAYERS[: LAYERS.index(layer)])
    upward = {
        f"{file.relative_to(SOURCE)} imports {name}"
        for file in (SOURCE / layer).rglob("*.py")
        for name in re.findall(
            r"(?m)^\s*(?:from|import) flowsift(?:\.| import )(\w+)", file.read_text("utf-8")
        )
        if name in above
    }
    assert not upward
