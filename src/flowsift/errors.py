"""Errors that a user can act on. The command line prints them as one line and exits with 2."""

import shlex
import sys
from importlib.util import find_spec

# All of each extra, since many have torch already and none of the rest.
EXTRAS = {
    "dask": ["distributed"],
    "mcp": ["mcp"],
    "parquet": ["pyarrow"],
    "torch": ["huggingface_hub", "onnx_ir", "onnxscript", "plotly", "torch", "transformers"],
}


class FlowsiftError(ValueError):
    """Bad input, or something that cannot be had. The message names the cause and the remedy."""


def require_extra(extra: str, purpose: str) -> None:
    if all(map(find_spec, EXTRAS[extra])):
        return
    from importlib.metadata import version

    # This Python's pip finds this version installed, whether it came from a checkout, a wheel or a URL.
    install = [sys.executable, "-m", "pip", "install", f"flowsift[{extra}]=={version('flowsift')}"]
    raise FlowsiftError(f"{purpose} needs the '{extra}' extra: run {shlex.join(install)}")
