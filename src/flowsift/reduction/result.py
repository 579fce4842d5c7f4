"""What a reduction gives back."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

from flowsift.syntax import Span

Stop = Literal["budget", "interrupted"]


@dataclass(frozen=True)
class Step:
    """A candidate that preserved the prediction and was taken."""

    code: str
    removed: list[Span]  # since the step before, in the original
    tokens: int
    score: float | None
    calls: int  # so far
    seconds: float


@dataclass(frozen=True)
class Alternative:
    """Another minimal result."""

    code: str
    kept: list[Span]
    tokens: int
    score: float | None


@dataclass(frozen=True)
class Counts:
    tried: int  # candidates that the strategy put forward
    valid: int  # those that met the constraints
    preserving: int  # those that also kept the prediction
    distinct_calls: int
    tokens_fed: int
    parse_checks: int  # those made to build candidates too


@dataclass(frozen=True)
class Reduction:
    code: str
    kept: list[Span]  # in the original
    tokens_before: int
    tokens_after: int
    tokens_protected: int
    calls: int  # programs given to the model, the original and the final check included
    minimal: bool  # no single unit can go
    label: Hashable  # None with a threshold
    score: float | None  # the label's probability, or the score; None if the model gives bare labels
    min_probability: float | None
    threshold: float | None
    must_parse: bool  # False too for plain text, and if the original has syntax errors
    syntax_errors: bool  # of the original, where they lifted `must_parse`
    empty_suffices: bool  # the empty program has the same prediction
    deterministic: bool | None  # None if stopped before the check
    stopped: Stop | None
    seconds: float
    counts: Counts
    language: str | None
    original: str = field(repr=False)
    trace: list[Step] = field(repr=False)  # from the original to the result
    alternatives: list[Alternative] = field(repr=False)

    @property
    def reduction(self) -> float:
        """Removed tokens as a share of all tokens."""
        return (self.tokens_before - self.tokens_after) / max(self.tokens_before, 1)

    @property
    def reduction_of_removable(self) -> float:
        return (self.tokens_before - self.tokens_after) / max(self.tokens_before - self.tokens_protected, 1)

    def to_html(self, title: str = "Reduction") -> str:
        """A self-contained page that steps through the reduction."""
        from flowsift.reduction.report import page

        return page(self, title)

    def _repr_html_(self) -> str:
        from flowsift.reduction.report import notebook_frame

        return notebook_frame(self)
