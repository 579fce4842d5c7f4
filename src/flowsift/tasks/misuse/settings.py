"""The shape of a misuse model."""

from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

from flowsift.errors import FlowsiftError
from flowsift.model.task_folder import TaskSettings

Architecture = Literal["graph", "transformer", "rnn"]


@dataclass(frozen=True)
class Settings(TaskSettings):
    TASK: ClassVar[str] = "misuse"

    architecture: Architecture = "graph"  # "transformer" is the same encoder without data flow
    width: int = 128
    layers: int = 3
    threshold: float = 0.5  # the score from which a suspicion is reported

    def __post_init__(self) -> None:
        if self.architecture not in get_args(Architecture):
            raise FlowsiftError(
                f"unknown architecture {self.architecture!r}; choose from {', '.join(get_args(Architecture))}"
            )
        if self.width < 32 or self.width % 32 or self.layers < 1:
            raise FlowsiftError("a misuse model needs a layer, and a width that is a multiple of 32")

    @property
    def data_flow(self) -> bool:
        return self.architecture == "graph"
