"""What a namer's folder holds besides its weights."""

from dataclasses import dataclass
from typing import ClassVar

from flowsift.model.task_folder import TaskSettings

NETWORK = "namer.onnx"

# Each vocabulary begins with these three.
RESERVED = ("<end>", "<unknown>", "<name>")
END, UNKNOWN, NAME = range(len(RESERVED))


@dataclass(frozen=True)
class NamerSettings(TaskSettings):
    TASK: ClassVar[str] = "naming"

    architecture: str  # "code2vec" or "code2seq"
    languages: list[str]
    width: int
    symbols: list[str]  # node types, each with its role in its parent
    inputs: list[str]  # pieces of leaves
    outputs: list[str]  # pieces of names

    @property
    def spells(self) -> bool:
        """Whether a piece is one word. If not, it is a whole token or name."""
        return self.architecture == "code2seq"
