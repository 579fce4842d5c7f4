"""What a search gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any

from flowsift.syntax import Span


@dataclass(frozen=True)
class Evidence:
    """What is left of a hit when all that the model does not need is deleted."""

    code: str
    tokens_before: int
    tokens_after: int
    calls: int
    minimal: bool  # no single word or token more can go
    kept: list[Span]  # in the hit's `code`
    model_place: int  # among the candidates, by the model alone
    candidates: int
    score_before: float  # the model's own scores: of the hit, of this code, and the least allowed
    score_after: float
    least_score: float
    least_likeness: float  # the cosine to the whole hit that the evidence had to keep


@dataclass(frozen=True)
class Hit:
    path: str
    start_line: int
    end_line: int
    name: str
    score: float
    line: int  # where to open the file
    kind: str  # "function", "type" or "block"
    scope: str
    language: str
    code: str = field(repr=False)  # of a long function, only the part that matched
    code_line: int = field(repr=False)  # of the first line of `code`
    signals: dict[str, float] = field(repr=False)  # what each added to the score
    matched: dict[str, list[str]] = field(repr=False)  # the words of the query that a signal found
    evidence: Evidence | None = field(default=None, repr=False)

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}
