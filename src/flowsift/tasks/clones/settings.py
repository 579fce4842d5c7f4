"""What a clone model's folder says of it."""

from dataclasses import dataclass, field
from typing import ClassVar

from flowsift.model.task_folder import TaskSettings

ACROSS = "across languages"
OTHER = "other"


@dataclass(frozen=True)
class Mix:
    """How a profile model weighs its evidence. The sum is the log of the odds that a pair are clones."""

    traits: float = 20.0  # these three multiply cosines
    meaning: float = 0.0
    wording: float = 0.0
    size_gap: float = 0.0  # these two multiply the logs of the sizes
    size_sum: float = 0.0


@dataclass(frozen=True)
class CloneSettings(TaskSettings):
    TASK: ClassVar[str] = "clones"

    kind: str = "classifier"  # the paper's pair classifier, or "profile" as the bundled model is
    offsets: dict[str, float] = field(default_factory=lambda: {OTHER: 0.0})  # to the log odds, by language

    # Of a classifier:
    scale: float = 1.0  # of the log odds
    token_slots: int = 512
    node_slots: int = 128

    # Of a profile model:
    families: dict[str, float] = field(default_factory=dict)  # the weight of each family of traits
    mix: dict[str, float] = field(default_factory=dict)

    def offset(self, first: str, second: str) -> float:
        """For a pair in these two languages."""
        return self.offsets.get(first if first == second else ACROSS, self.offsets[OTHER])
