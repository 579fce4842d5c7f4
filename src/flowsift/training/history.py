"""What a run did, and its report: a model card, the numbers, and a plot."""

import html
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any


@dataclass
class History:
    facts: dict[str, Any]
    losses: list[dict[str, float]] = field(default_factory=list)  # one entry a step
    validations: dict[int, dict[str, float]] = field(default_factory=dict)  # by step

    @property
    def step(self) -> int:
        return len(self.losses)

    @property
    def best_step(self) -> int:
        return max(self.validations, key=lambda step: next(iter(self.validations[step].values())))

    def mean_losses(self, since: int) -> dict[str, float]:
        recent = self.losses[since:]
        names = sorted({name for losses in recent for name in losses})
        return {name: fmean(losses[name] for losses in recent if name in losses) for name in names}

    def write_report(self, folder: Path) -> None:
        (folder / "history.json").write_text(json.dumps(asdict(self)) + "\n")
        (folder / "README.md").write_text(self._card(), encoding="utf-8")
        self._plot(folder / "loss.html")

    def _card(self) -> str:
        before, kept = self.validations[0], self.validations[self.best_step]
        lines = [
            f"# A flowsift model: {self.facts['task']}",
            "",
            "Give this folder to `--model`.",
            "The terms of the model that it started from, and of its data, apply to it.",
            "",
            "| Setting | Value |",
            "|---|---|",
            *(f"| {name} | {value} |" for name, value in self.facts.items()),
            "",
            f"| Validation | Before training | Kept (step {self.best_step}) |",
            "|---|---|---|",
            *(f"| {name} | {before[name]:.3f} | {kept[name]:.3f} |" for name in kept),
            "",
            "These scores chose the checkpoint, so expect a little less on new data.",
        ]
        return "\n".join(lines) + "\n"

    def _plot(self, path: Path) -> None:
        from plotly.subplots import make_subplots

        figure = make_subplots(
            rows=2, cols=1, shared_xaxes=True, subplot_titles=["Training loss", "Validation"]
        )
        for row, by_step in enumerate([dict(enumerate(self.losses, 1)), self.validations], 1):
            for name in dict.fromkeys(name for values in by_step.values() for name in values):
                steps = [step for step, values in by_step.items() if name in values]
                values = [by_step[step][name] for step in steps]
                # A constant, such as a count of questions, would flatten the scores on its axis.
                shown = "legendonly" if len(values) > 1 and len(set(values)) == 1 else True
                figure.add_scatter(x=steps, y=values, name=html.escape(name), visible=shown, row=row, col=1)
        figure.update_xaxes(title="step", row=2)
        figure.write_html(path, config={"displayModeBar": False})  # it has a button that uploads the plot
