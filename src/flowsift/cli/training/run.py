"""Run the training loop from a command, and say how it ended."""

from pathlib import Path
from typing import TYPE_CHECKING

from flowsift.cli.console import notice, print_json, printable

if TYPE_CHECKING:
    from flowsift.training.loop import Schedule, Task


def run_training(task: "Task", schedule: "Schedule", out: Path, as_json: bool) -> None:
    from flowsift.cli.training.progress import Progress, describe
    from flowsift.training import loop

    history = loop.train(task, schedule, out, Progress(schedule.steps))
    if history is None:
        return
    best, scores = history.best_step, history.validations[history.best_step]
    if best == 0:
        notice("training did not beat the starting weights on the validation data, so those were kept")
    if as_json:
        print_json({"model": str(out), "step": best, "before": history.validations[0], "validation": scores})
    else:
        print(printable(f"{out} holds step {best} of {history.step}: {describe(scores)}"))
