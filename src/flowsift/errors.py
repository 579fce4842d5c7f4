"""Errors that a user can act on. The command line prints them as one line and exits with 2."""

from importlib.util import find_spec

_PACKAGES = {"dask": "distributed", "parquet": "pyarrow"}  # where an extra is not named after its package


class FlowsiftError(ValueError):
    """Bad input, or something that cannot be had. The message names the cause and the remedy."""


def require_extra(extra: str, purpose: str) -> None:
    if find_spec(_PACKAGES.get(extra, extra)) is None:
        raise FlowsiftError(
            f"{purpose} needs the '{extra}' extra: run pip install '.[{extra}]' in the flowsift checkout"
        )
