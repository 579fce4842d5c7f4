"""The one training loop. A task brings a model, its batches, its losses and its validation.

A batch and its dropout depend only on its number, so a run that resumes from its saved state takes the
very steps that it would have taken.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from flowsift.errors import FlowsiftError
from flowsift.model.checkpoints import read_tensors
from flowsift.training.history import History
from flowsift.training.optimiser import Optimiser
from flowsift.training.out_folder import refuse_foreign
from flowsift.training.workers import Worker, join_workers, worker_count

STATE = "resume.pt"
FORMAT = 1
SAVE_SECONDS = 120
WARM_UP = 0.05  # of the steps


class Task(Protocol):
    @property
    def model(self) -> nn.Module: ...

    @property
    def facts(self) -> dict[str, Any]:
        """What the run trains, from what and on what: for the model card, and to recognise the run again."""

    def __getitem__(self, number: int) -> Any:
        """A batch. Over all the workers, numbers run up to steps times workers."""

    def losses(self, batch: Any) -> dict[str, Tensor]:
        """Their sum is minimised."""

    def validate(self) -> dict[str, float]:
        """The checkpoint with the highest first entry is kept."""

    def save(self, folder: Path, step: int) -> None: ...

    def finish(self, folder: Path) -> None:
        """Make the saved model ready for use."""


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    validations: int = 5  # besides the one before the first step
    decay: float = 0.0  # of the matrices, as AdamW counts it
    muon: bool = False  # for the hidden matrices; see optimiser.py

    @classmethod
    def covering(
        cls,
        batches: float,
        steps: int | None,
        rate: float,
        validations: int,
        decay: float = 0,
        muon: bool = False,
    ) -> "Schedule":
        """`steps` if given, or else as many as the workers need for so many batches."""
        return cls(steps or max(round(batches / worker_count()), 1), rate, validations, decay, muon)

    @property
    def batches(self) -> int:
        return self.steps * worker_count()

    def rate_at(self, step: int) -> float:
        """Rises, and then falls to zero, in straight lines."""
        return self.rate * min((step + 1) / (WARM_UP * self.steps + 1), (self.steps - step) / self.steps)

    def validates_after(self, step: int) -> bool:
        return step * self.validations // self.steps > (step - 1) * self.validations // self.steps


def train(
    task: Task,
    schedule: Schedule,
    out: Path,
    on_step: Callable[[History], None] = lambda history: None,
) -> History | None:
    """Train into `out`, going on from where an earlier call stopped. The leader gets the history."""
    with join_workers() as worker:
        task.model.to(worker.device)
        optimiser = Optimiser(task.model, schedule.decay, schedule.muon)
        history = History({**task.facts, **asdict(schedule), "processes": worker.count})
        if state := worker.from_leader(_read_state(out, history) if worker.leads else None):
            task.model.load_state_dict(state["model"])
            optimiser.load_state_dict(state["optimiser"])
            history = History(**state["history"])

        def save_state() -> None:
            state = {"model": task.model.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save({"format": FORMAT, "history": asdict(history), **state}, out / f"{STATE}.part")
            (out / f"{STATE}.part").replace(out / STATE)

        saved_at = time.monotonic()
        if worker.leads and not state:
            out.mkdir(parents=True, exist_ok=True)
            save_state()
        if worker.leads:
            if not history.validations:
                _validate(task, worker, history, out)
            on_step(history)
        for batch in _batches(task, worker, history.step, schedule.steps):
            torch.manual_seed(history.step * worker.count + worker.rank)
            history.losses.append(_step(task, batch, optimiser, schedule.rate_at(history.step), worker))
            if not worker.leads:
                continue
            if validates := schedule.validates_after(history.step):
                _validate(task, worker, history, out)
            if validates or time.monotonic() - saved_at >= SAVE_SECONDS:
                save_state()
                saved_at = time.monotonic()
            on_step(history)
    if not worker.leads:
        return None
    task.finish(out)
    history.write_report(out)
    (out / STATE).unlink()
    return history


def _batches(task: Task, worker: Worker, first_step: int, steps: int) -> Iterable[Any]:
    numbers = range(first_step * worker.count + worker.rank, steps * worker.count, worker.count)
    if worker.device.type == "cpu":
        return map(task.__getitem__, numbers)
    # A GPU would wait for one process that parses.
    return DataLoader(task, batch_size=None, sampler=numbers, num_workers=4, collate_fn=_unchanged)  # type: ignore[arg-type]


def _unchanged(batch: Any) -> Any:
    return batch


def _step(task: Task, batch: Any, optimiser: Optimiser, rate: float, worker: Worker) -> dict[str, float]:
    task.model.train()
    with worker.precision():
        losses = task.losses(batch)
    torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
    gradients = []
    for weight in filter(lambda weight: weight.requires_grad, task.model.parameters()):
        weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad.to_dense()
        gradients.append(weight.grad)
    worker.average(gradients)
    if not nn.utils.clip_grad_norm_(task.model.parameters(), 1.0).isfinite():
        raise FlowsiftError("training diverged; start again in another folder, with a lower --rate")
    optimiser.step(rate)
    return {name: loss.item() for name, loss in losses.items()}


def _validate(task: Task, worker: Worker, history: History, out: Path) -> None:
    task.model.eval()
    with torch.no_grad(), worker.precision():
        history.validations[history.step] = task.validate()
    if history.best_step == history.step:
        task.save(out, history.step)


def _read_state(out: Path, fresh: History) -> dict[str, Any] | None:
    refuse_foreign(out, STATE, "an unfinished run")
    if not (out / STATE).exists():
        return None
    state: dict[str, Any] = read_tensors(out / STATE)
    if state["format"] != FORMAT:
        raise FlowsiftError(
            f"{out} holds a run that another version of flowsift began: finish it with that one"
        )
    earlier = state["history"]["facts"]
    if changed := [
        f"{name} was {earlier.get(name)}" for name, now in fresh.facts.items() if earlier.get(name) != now
    ]:
        raise FlowsiftError(
            f"{out} holds an unfinished run with other settings ({'; '.join(changed)}): "
            "repeat those to resume it, or choose another folder"
        )
    return state
