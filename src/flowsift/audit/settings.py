"""What decides a program's record, besides the program and the model."""

from collections.abc import Sequence
from dataclasses import dataclass

from flowsift.reduction.judge import Budget
from flowsift.reduction.reducer import Strategy, check_options
from flowsift.reduction.units import UnitName


@dataclass(frozen=True)
class Rules:
    """The options of `flowsift.reduce`, for every program."""

    must_parse: bool | None = None  # None leaves it to the model
    min_probability: float | None = None
    threshold: float | None = None
    unit: UnitName = "token"
    strategy: Strategy = "guided"
    protect: Sequence[str] = ()  # in the programs that have them
    batch_size: int = 1
    max_calls: int | None = None
    max_seconds: float | None = None

    def __post_init__(self) -> None:
        budget = Budget(self.batch_size, self.max_calls, self.max_seconds)
        check_options(self.unit, self.strategy, budget, self.min_probability, self.threshold)
