"""What a task's model offers so that any of its predictions can be explained and audited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from flowsift.reduction import Predict, Reduction, reduce
from flowsift.syntax import Span


@dataclass(frozen=True)
class Question:
    """One prediction, and the rules under which its input may shrink."""

    code: str  # as the model sees it: for a namer, with the name hidden
    language: str | None
    predict: Predict  # gets `Candidate`s, whose `origin` follows a position back into `code`
    must_parse: bool = True
    protect: Sequence[Span] = ()
    truth: str | None = None  # the right label, where the program itself gives it away

    def reduce(self, **options: Any) -> Reduction:
        return reduce(
            self.code, self.predict, self.language, self.must_parse, protect=self.protect, **options
        )


class Attended(NamedTuple):
    span: Span  # in the question's code
    weight: float


class Subject(Protocol):
    def pose(self, code: str, language: str | None) -> Question: ...

    def attention(self, question: Question) -> list[Attended] | None:
        """Where the model looks to answer. None if it has no attention."""
