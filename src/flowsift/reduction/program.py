"""A program as units: what any subset of them reads like, and whether that subset is allowed."""

import ast
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Self

from tree_sitter import Parser

from flowsift.errors import FlowsiftError
from flowsift.reduction.layout import Layout, PythonLayout, TokenLayout
from flowsift.reduction.units import (
    Kept,
    Unit,
    UnitName,
    character_units,
    line_units,
    token_units,
    word_units,
)
from flowsift.syntax import Language, Parsed, Span, parse

MAX_CHARACTERS = 2_000_000


class Program:
    def __init__(
        self,
        code: str,
        language: str | Language | None,
        unit: UnitName = "token",
        must_parse: bool = True,
        protect: Iterable[str | tuple[int, int]] = (),
        valid: Callable[[str], bool] | None = None,
    ) -> None:
        if len(code) > MAX_CHARACTERS:
            raise FlowsiftError(f"the code has {len(code):,} characters; the limit is {MAX_CHARACTERS:,}")
        self.code, self.unit = code, unit
        self.parsed = parse(code, language) if language else None
        self.tokens = token_units(code, self.parsed)
        if unit == "word":
            self.tokens = word_units(code, self.tokens)
        self._layout = self._choose_layout()
        self.units, self.texts = self._layout.units, self._layout.texts
        self.starts = [unit.start for unit in self.units]
        self.whole: Kept = tuple(range(len(self.units)))

        parses = self._choose_parser(self.parsed) if self.parsed and must_parse else None
        self.must_parse = parses is not None
        self.syntax_errors = bool(self.parsed and must_parse) and parses is None
        if valid and not valid(code):
            raise FlowsiftError("`valid` refuses the original program")
        self._checks = [check for check in (parses, valid) if check]
        self.constrained = bool(self._checks)
        self._check = lru_cache(256)(self._run_checks)
        self.protected = self._find_protected(protect)
        self.checked = 0

    def render(self, kept: Kept) -> str:
        return self.code if len(kept) == len(self.units) else self._lay_out(kept)

    def is_valid(self, kept: Kept) -> bool:
        """Whether the text meets the constraints. Protected units are the caller's to keep."""
        return not self.constrained or self._check(kept)

    def accepts(self, text: str) -> bool:
        return all(check(text) for check in self._checks)

    def breaks_between(self, left: int, right: int) -> bool:
        return self.code.find("\n", self.units[left].end, self.starts[right]) >= 0

    def spans(self, kept: Kept) -> list[Span]:
        spans = [Span(*self.units[index][:2]) for index in kept]
        if self.unit != "character":
            return spans
        runs: list[Span] = []
        for span in spans:
            runs.append(Span(runs.pop().start, span.end) if runs and runs[-1].end == span.start else span)
        return runs

    def count_tokens(self, kept: Iterable[int]) -> int:
        """The tokens of which something is kept."""
        if self.units is self.tokens:
            return len(tuple(kept))
        spans = (self.units[index] for index in kept)
        return len({token for span in spans for token in _touched(self.tokens, span.start, span.end)})

    def units_in(self, start: int, end: int) -> range:
        return _touched(self.units, start, end)

    def origin(self, kept: Kept, offset: int) -> int:
        if len(kept) == len(self.units):
            return offset
        position = 0
        for index, gap in zip(kept, self._layout.gaps(kept), strict=True) if kept else ():
            position += len(gap) + len(self.texts[index])
            if offset < position:
                return max(self.units[index].end - position + offset, self.starts[index])
        return len(self.code)

    def _run_checks(self, kept: Kept) -> bool:
        self.checked += 1
        return self.accepts(self.render(kept))

    def _lay_out(self, kept: Kept) -> str:
        if not kept:
            return ""
        pieces = [""] * (2 * len(kept))
        pieces[::2] = self._layout.gaps(kept)
        pieces[1::2] = map(self.texts.__getitem__, kept)
        return "".join(pieces) + self._layout.ending(kept[-1])

    def _choose_layout(self) -> Layout:
        if self.unit == "character":
            return Layout(self.code, character_units(self.code))
        if self.unit == "line":
            return Layout(self.code, line_units(self.code), "\n")
        is_python = self.parsed and self.parsed.language.name == "python"
        return (PythonLayout if is_python else TokenLayout)(self.code, self.tokens)

    def _choose_parser(self, parsed: Parsed) -> Callable[[str], bool] | None:
        """The strictest parser that accepts the original."""
        # A method cut from its class is valid Python only once it is laid out at the margin.
        if parsed.language.name == "python" and (
            _is_python(self.code) or _is_python(self._lay_out(self.whole))
        ):
            return _is_python
        if parsed.has_errors:
            return None
        # A part of what needed a class around it may parse without one.
        parser, frames = Parser(parsed.language.grammar), parsed.language.frames
        frames = frames[: frames.index(parsed.frame) + 1] if parsed.frame in frames else (parsed.frame,)

        def parses(text: str) -> bool:
            framed = (frame.before + text + frame.after for frame in frames)
            return any(not parser.parse(code.encode(errors="replace")).root_node.has_error for code in framed)

        return parses

    def _find_protected(self, protect: Iterable[str | tuple[int, int]]) -> frozenset[int]:
        spans: list[tuple[int, int]] = []
        for wish in [protect] if isinstance(protect, str) else protect:
            if not isinstance(wish, str):
                spans.append(wish)
            elif found := [token[:2] for token in self.tokens if self.code[token.start : token.end] == wish]:
                spans += found
            else:
                raise FlowsiftError(f"cannot protect {wish!r}: the code has no such token")
        if self.must_parse:  # Without its tag PHP is plain text, and anything would parse.
            spans += [token[:2] for token in self.tokens if token.kind == "php_tag"][:1]
        return frozenset(index for start, end in spans for index in self.units_in(start, end))


class Candidate(str):
    """What a model is given: a string that also knows where its characters came from."""

    program: Program
    kept: Kept
    located = False  # whether the answer may depend on more than the text

    @classmethod
    def of(cls, program: Program, kept: Kept) -> Self:
        candidate = cls(program.render(kept))
        candidate.program, candidate.kept = program, kept
        return candidate

    def origin(self, offset: int) -> int:
        """The offset in the original of this character, for models that predict a position."""
        self.located = True
        return self.program.origin(self.kept, offset)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)  # Other processes get the text; a syntax tree cannot be pickled.


def _touched(units: list[Unit], start: int, end: int) -> range:
    first = bisect_right(units, start, key=lambda unit: unit.end)
    return range(first, bisect_left(units, end, lo=first, key=lambda unit: unit.start))


def _is_python(text: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return True
