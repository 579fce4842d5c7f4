"""The folder that a corpus or a training run is written to."""

from pathlib import Path

from flowsift.errors import FlowsiftError


def refuse_foreign(out: Path, marker: str, what: str) -> None:
    """Without the `marker` file that shows it to hold `what`, it may hold only what a kill left behind."""
    if out.exists() and not (out / marker).exists() and any(file.suffix != ".part" for file in out.iterdir()):
        raise FlowsiftError(
            f"{out} is not empty, and holds something other than {what}; choose another folder"
        )
