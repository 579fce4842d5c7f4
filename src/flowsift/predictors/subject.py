"""What a task's model offers so that any of its predictions can be explained and audited."""

from collections.abc import Callable, Hashable, Sequence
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
    outcome: Callable[[Hashable], str] = str  # what a label means in any program: "bug" for a position
    classes: Sequence[str] = ()  # the labels in order, if a data set may give them by number
    cut: bool = False  # the model reads only the start of the code
    hint: str = ""
    threshold_for: Callable[[str], float] | None = None  # the default, for a model that gives a score

    def reduce(
        self, must_parse: bool | None = None, protect: Sequence[str | Span] = (), **options: Any
    ) -> Reduction:
        """Takes the options of `flowsift.reduce`. What it is told to protect comes on top of its own."""
        if self.threshold_for and options.get("threshold") is None:
            options["threshold"] = self.threshold_for(self.code)
        options.setdefault("hint", self.hint)
        return reduce(
            self.code,
            self.predict,
            self.language,
            self.must_parse if must_parse is None else must_parse,
            protect=[*self.protect, *protect],
            **options,
        )


class Attended(NamedTuple):
    span: Span  # in the question's code
    weight: float


class Subject(Protocol):
    def pose(self, code: str, language: str | None) -> Question: ...

    def attention(self, question: Question) -> list[Attended] | None:
        """Where the model looks to answer. None if it has no attention."""
