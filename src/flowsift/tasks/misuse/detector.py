"""Run a misuse model on one function."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from flowsift.errors import FlowsiftError
from flowsift.model.locate import EXPORTED
from flowsift.model.runtime import open_session
from flowsift.predictors.subject import Attended, Question
from flowsift.reduction import Reduction
from flowsift.reduction.program import Candidate
from flowsift.syntax import Span, get_language
from flowsift.tasks.misuse.inputs import Floats, inputs
from flowsift.tasks.misuse.pointers import Pointers
from flowsift.tasks.misuse.reading import Reading, read
from flowsift.tasks.misuse.settings import Settings
from flowsift.tasks.misuse.slots import NAME, tokens
from flowsift.tasks.misuse.vetoes import Vetoes

LANGUAGE = "python"
NO_BUG = "no bug"


class Misuse(NamedTuple):
    offset: int  # of the wrong use
    found: str
    suggested: str

    def label(self, code: str) -> str:
        """As `Detector.pose` spells an answer."""
        line, column = code.count("\n", 0, self.offset) + 1, self.offset - code.rfind("\n", 0, self.offset)
        return f"{self.found} at {line}:{column} should be {self.suggested}"


class Detector:
    """Also a `Subject`, so `reduce` and `audit` take it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = Settings.load(folder)
        self._session = open_session(folder / EXPORTED)

    @classmethod
    def load(cls, model: str | Path | None = None) -> "Detector":
        """The bundled model, or a folder that `flowsift train misuse` wrote."""
        return cls(Settings.locate(model))

    def suspect(self, code: str) -> tuple[Misuse, float] | None:
        """A function's likeliest misuse with its score, however low. None if no use has an alternative."""
        reading = read(code)
        if not reading.has_choices:
            return None
        pointers = Vetoes.of(code, reading).applied(self.point(reading))
        return (_misuse(reading, *pointers.suspect), pointers.score) if pointers.score else None

    def explain(
        self, code: str, threshold: float | None = None, max_seconds: float | None = None
    ) -> Reduction:
        """The least of a function in which its suspect still scores `threshold`.

        By default that is the model's threshold, or the score of the whole function if it is less.
        """
        question, whole = self.pose(code, LANGUAGE), read(code)
        vetoes = Vetoes.of(code, whole)
        pointers = vetoes.applied(self.point(whole))

        def scores(programs: Sequence[str]) -> list[float]:
            answers = (self._point_within(whole, cast(Candidate, program)) for program in programs)
            return [
                float(vetoes.applied(one).bugs[pointers.suspect]) if one.bugs.size else 0.0 for one in answers
            ]

        threshold = min(self.settings.threshold, pointers.score) if threshold is None else threshold
        return replace(question, predict=scores).reduce(threshold=threshold, max_seconds=max_seconds)

    def point(self, reading: Reading) -> Pointers:
        return Pointers.of(reading, self._run(reading)[0]) if reading.has_choices else Pointers.at_nothing()

    def pose(self, code: str, language: str | None) -> Question:
        """Any sequence of the function's tokens will do, so long as it has every occurrence of a variable."""
        if get_language(language or LANGUAGE).name != LANGUAGE:
            raise FlowsiftError(f"a misuse model reads Python, and not {language}")
        reading = read(code)
        if not reading.has_choices:
            raise FlowsiftError(
                "nothing can be misused here: that takes a function with two variables and a use"
            )
        protected = _occurrences(code, reading)
        predict = partial(self._predict, code, reading)
        return Question(code, LANGUAGE, predict, must_parse=False, protect=protected, outcome=_outcome)

    def attention(self, question: Question) -> list[Attended] | None:
        """The last layer's attention to each slot: from the wrong use, or from all uses if none is."""
        reading = read(question.code)
        gains, *attention = self._run(reading)
        if not attention:
            return None
        answer = Pointers.of(reading, gains).answer
        weights = attention[0][0, reading.uses[[answer.use]] if answer else reading.uses].mean(0)
        ends = {start: start + len(text) for _, start, text in tokens(question.code)}
        ends |= dict(_occurrences(question.code, reading))
        spans = [Span(start, ends[start]) for start in reading.starts[1:].tolist()]
        return sorted(map(Attended, spans, weights[1:].tolist()), key=lambda one: -one.weight)

    def _run(self, reading: Reading) -> list[Floats]:
        arrays = inputs([reading], self.settings.data_flow)
        wanted = {one.name: getattr(arrays, one.name) for one in self._session.get_inputs()}
        return list(self._session.run(None, wanted))

    def _predict(self, code: str, whole: Reading, programs: Sequence[str]) -> list[dict[str, float]]:
        """Labels name places in `code`, however many tokens a candidate has lost before them."""
        answers = []
        for program in programs:
            if isinstance(program, Candidate) and program.program.code == code:
                answers.append(_labelled(self._point_within(whole, program), whole, code))
            else:
                reading = read(program)
                answers.append(_labelled(self.point(reading), reading, program))
        return answers

    def _point_within(self, whole: Reading, candidate: Candidate) -> Pointers:
        """Its uses and variables are numbered as those of the whole function."""
        reading = read(candidate, _followed(candidate, whole))
        # Quotes that come to stand side by side can swallow a variable.
        intact = reading.variables == whole.variables and len(reading.uses) == len(whole.uses)
        return self.point(reading) if intact else Pointers.at_nothing()


def _outcome(label: object) -> str:
    return NO_BUG if label == NO_BUG else "bug"


def _occurrences(code: str, reading: Reading) -> list[Span]:
    return [Span(*name.span()) for start in reading.actions if (name := NAME.match(code, start))]


def _misuse(reading: Reading, use: int, variable: int) -> Misuse:
    offset = int(reading.starts[reading.uses[use]])
    return Misuse(offset, reading.variables[reading.used[use]], reading.variables[variable])


def _labelled(pointers: Pointers, reading: Reading, code: str) -> dict[str, float]:
    """The location pointer's probabilities, each place named with its best repair."""
    return {NO_BUG: pointers.no_bug} | {
        _misuse(reading, use, int(np.argmax(repairs))).label(code): min(float(repairs.sum()), 1.0)
        for use, repairs in enumerate(pointers.bugs)
    }


def _followed(candidate: Candidate, whole: Reading) -> dict[int, int]:
    """What each variable of the original does, by where it stands in the candidate."""
    actions = whole.actions
    starts = [name.start() for name in NAME.finditer(candidate) if name[0] in whole.variables]
    # An attribute or a word in a string may be spelled like a variable. If none is, the order tells.
    origins = actions if len(starts) == len(actions) else map(candidate.origin, starts)
    return {
        start: actions[origin] for start, origin in zip(starts, origins, strict=True) if origin in actions
    }
