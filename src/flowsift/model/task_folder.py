"""The folder of a model that does one task, such as naming: `task.json` beside its weights."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from flowsift.errors import FlowsiftError
from flowsift.model.locate import locate
from flowsift.model.vocabulary import BUNDLED

SETTINGS = "task.json"


@dataclass(frozen=True)
class TaskSettings:
    """A task's subclass adds what its model needs besides weights, as fields that JSON can hold."""

    TASK: ClassVar[str]  # also the name of the bundled model's folder
    FORMAT: ClassVar[int] = 1

    @classmethod
    def locate(cls, model: str | Path | None) -> Path:
        return BUNDLED.with_name(cls.TASK) if model is None else locate(model)

    @classmethod
    def load(cls, folder: Path) -> Self:
        if (task := task_of(folder)) != cls.TASK:
            raise FlowsiftError(
                f"{folder} holds no {cls.TASK} model" + (f", but one for {task}" if task else "")
            )
        stored = _read(folder)
        try:
            if (version := stored.pop("format")) > cls.FORMAT:
                raise FlowsiftError(
                    f"{folder} has format {version} and this flowsift reads {cls.FORMAT}: upgrade it"
                )
            del stored["task"]
            return cls(**stored)
        except (KeyError, TypeError) as error:
            raise FlowsiftError(f"{folder / SETTINGS} does not describe a model: {error!r}") from error

    def save(self, folder: Path) -> None:
        stored = {"task": self.TASK, "format": self.FORMAT, **asdict(self)}
        (folder / SETTINGS).write_text(json.dumps(stored, indent=1) + "\n")


def task_of(location: Path) -> str | None:
    """None for anything but a task model's folder: an encoder, say, or a checkpoint."""
    return _read(location).get("task") if (location / SETTINGS).is_file() else None


def _read(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / SETTINGS).read_bytes()))
    except (ValueError, TypeError) as error:
        raise FlowsiftError(f"{folder / SETTINGS} is damaged: {error}") from error
