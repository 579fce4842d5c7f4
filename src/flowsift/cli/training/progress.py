"""Progress of a training run, as lines that read as well in a log file as on a terminal."""

import time
from datetime import timedelta

from flowsift.cli.console import notice
from flowsift.training.history import History

_SECONDS_BETWEEN_LINES = 15


def describe(scores: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in scores.items())


class Progress:
    def __init__(self, steps: int) -> None:
        self._steps = steps
        self._first: tuple[int, float] | None = None  # a resumed run's pace counts from here
        self._shown_step, self._shown_at = 0, 0.0

    def __call__(self, history: History) -> None:
        step, now = history.step, time.monotonic()
        if step in history.validations:
            notice(f"validation at step {step}: {describe(history.validations[step])}")
        if self._first is None:
            notice(f"{'resuming at' if step else 'starting with'} step {step + 1} of {self._steps}")
            self._first = self._shown_step, self._shown_at = step, now
        elif now - self._shown_at >= _SECONDS_BETWEEN_LINES:
            pace = (now - self._first[1]) / (step - self._first[0])
            left = timedelta(seconds=round(pace * (self._steps - step)))
            losses = describe(history.mean_losses(self._shown_step))
            notice(f"step {step} of {self._steps}, {left} left: {losses}")
            self._shown_step, self._shown_at = step, now
