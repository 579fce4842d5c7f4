"""Run code2vec or code2seq on the methods of a file."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flowsift.errors import FlowsiftError
from flowsift.model.naming.methods import HIDDEN, Method, first_method, read_method
from flowsift.model.naming.paths import PathReader, Reading, batch_of
from flowsift.model.naming.settings import NETWORK, NamerSettings
from flowsift.model.runtime import in_streams, open_session
from flowsift.predictors.subject import Attended, Question
from flowsift.reduction import Reduction
from flowsift.syntax import Function, Language, Parsed, functions, get_language, parse
from flowsift.syntax.words import split_words
from flowsift.tasks.naming.results import Named, Naming, Skipped, Suggestion
from flowsift.tasks.naming.spelling import marked_like, spell

MAX_NESTING = 16  # of methods in methods, each of which is read again for every one around it
SYNTAX_ERROR = "syntax error"

_DIALECT_OF = {"tsx": "typescript"}
_INDENT = re.compile(r"[ \t]*")


class _Answer(NamedTuple):
    suggestions: list[Suggestion]
    reading: Reading
    attention: list[float]  # for each path


class Namer:
    """Also a `Subject`, so `reduce` and `audit` take it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = NamerSettings.load(folder)
        self._reader = PathReader(self.settings)
        self._session = open_session(folder / NETWORK)

    @classmethod
    def load(cls, model: str | Path | None = None) -> "Namer":
        """The bundled namer, or a folder that `flowsift train name` wrote."""
        return cls(NamerSettings.locate(model))

    def name(self, code: str, language: str | Language = "java", line: int | None = None) -> Naming:
        """Names for each method of a file or a fragment; with `line`, for the innermost one there."""
        parsed = parse(code, self._known_language(language))
        found = functions(parsed)
        chosen = [
            (function, depth)
            for function, depth in zip(found, _depths(found), strict=True)
            if line is None
            or parsed.position(function.span.start)[0] <= line <= parsed.position(function.span.end)[0]
        ]
        outcomes = in_streams(lambda one: self._name_one(parsed, *one), chosen[-1:] if line else chosen)
        skipped = [outcome for outcome in outcomes if isinstance(outcome, Skipped)]
        return Naming(
            [outcome for outcome in outcomes if isinstance(outcome, Named)],
            sorted([*skipped, *_stray_errors(parsed, found)]),
        )

    def explain(self, named: Named, language: str | Language = "java") -> Reduction:
        """The least of the method that keeps its first suggestion."""
        return self.pose(named.code, get_language(language).name).reduce()

    def suggest(self, method: Method) -> list[Suggestion]:
        return self._answer(method).suggestions

    def pose(self, code: str, language: str | None) -> Question:
        """About the first method in `code`."""
        known = self._known_language(language or self.settings.languages[0])
        method = _method_in(code, known)
        hidden = method.hidden_code
        truth = None if method.name == HIDDEN else spell(split_words(method.name), known)
        frame = _method_in(hidden, known).frame
        return Question(hidden, known.name, partial(self._predict, known), protect=frame, truth=truth)

    def attention(self, question: Question) -> list[Attended]:
        """Each token with the weight of the best path that ends in it, the heaviest first."""
        method = _method_in(question.code, self._known_language(question.language or "java"))
        _, reading, weights = self._answer(method)
        best: dict[int, float] = {}
        for path in np.argsort(np.negative(weights), kind="stable"):
            for end in reading.paths.paths[path, :2].tolist():
                best.setdefault(end, weights[path])
        return [Attended(method.parsed.span(reading.leaves[end].node), best[end]) for end in best]

    def _known_language(self, name: str | Language) -> Language:
        language = get_language(name)
        if {language.name, _DIALECT_OF.get(language.name)}.isdisjoint(self.settings.languages):
            raise FlowsiftError(
                f"this namer knows {', '.join(self.settings.languages)}, and not {language.name}; "
                "make one for it with `flowsift train name --scratch` and pass that to --model"
            )
        return language

    def _name_one(self, parsed: Parsed, function: Function, depth: int) -> Named | Skipped:
        start_line, end_line = (parsed.position(offset)[0] for offset in function.span)
        if function.node.has_error:
            return Skipped(start_line, function.name, SYNTAX_ERROR)
        if depth > MAX_NESTING:
            return Skipped(start_line, function.name, f"inside more than {MAX_NESTING} methods")
        if (method := read_method(parsed, function)) is None:
            return Skipped(start_line, function.name, "the language fixes its name")
        code, own = _at_the_margin(parsed, function), method.name
        method = _as_posed(method, code)
        suggestions, reading, _ = self._answer(method)
        marked = [one._replace(name=marked_like(own, one.name, parsed.language)) for one in suggestions]
        return Named(
            function.name, start_line, end_line, marked, len(method.leaves) - len(reading.leaves), code
        )

    def _predict(self, language: Language, programs: Sequence[str]) -> list[dict[str, float]]:
        methods = (first_method(program, language) for program in programs)
        return [dict(self.suggest(method) if method else ()) or {"": 1.0} for method in methods]

    def _answer(self, method: Method) -> _Answer:
        reading, language = self._reader.read(method), method.parsed.language
        outputs = self._session.run(None, batch_of([reading.paths])._asdict())
        names, log_probabilities, attention = (output[0] for output in outputs)
        scores: dict[str, float] = {}
        for ids, score in zip(names.tolist(), np.exp(log_probabilities).tolist(), strict=True):
            name = spell(self._reader.name_words(ids, [*reading.copyable]), language)
            if name.isidentifier():
                scores.setdefault(name, min(score, 1.0))
        return _Answer([*map(Suggestion._make, scores.items())], reading, attention.tolist())


def _method_in(code: str, language: Language) -> Method:
    if (method := first_method(code, language)) is None:
        raise FlowsiftError("there is no method to name: the code has none, or begins with a constructor")
    return method


def _as_posed(method: Method, code: str) -> Method:
    """The method as `pose` reads it. Some grammars give it other node types alone than in its class."""
    alone = first_method(code, method.parsed.language)
    if alone is None or alone.name != method.name or alone.parsed.has_errors:
        return method
    return first_method(alone.hidden_code, method.parsed.language) or method


def _at_the_margin(parsed: Parsed, function: Function) -> str:
    start, end = function.span
    indent = _INDENT.match(parsed.code, parsed.line_starts[parsed.position(start)[0] - 1])
    assert indent
    return parsed.code[start:end].replace(f"\n{indent[0]}", "\n")


def _depths(found: Sequence[Function]) -> Iterator[int]:
    ends: list[int] = []
    for function in found:
        while ends and ends[-1] <= function.span.start:
            ends.pop()
        yield len(ends)
        ends.append(function.span.end)


def _stray_errors(parsed: Parsed, found: Sequence[Function]) -> set[Skipped]:
    """Errors outside the methods that were found. Each may have swallowed some."""
    outermost = [function.span for function, depth in zip(found, _depths(found), strict=True) if not depth]
    stray = set()
    for error in parsed.error_spans() if parsed.has_errors else ():
        before = bisect_right(outermost, error.start, key=lambda span: span.start)
        if not before or outermost[before - 1].end < error.end:
            stray.add(Skipped(parsed.position(error.start)[0], "", SYNTAX_ERROR))
    return stray
