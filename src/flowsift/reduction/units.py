"""Cut a text into the units that a reduction may delete."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from flowsift.syntax import Parsed, Span, Token, tokens

UnitName = Literal["token", "word", "character", "line", "node"]
Kept = tuple[int, ...]  # a candidate: the indexes of the units that it keeps, ascending

_PLAIN_TOKEN = re.compile(r"\w+|[^\w\s]")
_CHUNK = re.compile(r"\S+")
_LINE = re.compile(r"^.*\S.*", re.MULTILINE)
_OPENER = re.compile(r"""/\*+!?|//+!?|\#+|[A-Za-z0-9@$]{0,3}(?P<quote>\"\"\"|'''|["'`])""")


class Quoting(NamedTuple):
    """The delimiters of a string or comment. They stay for as long as one of its words does."""

    start: int
    opener: str
    closer: str


class Unit(NamedTuple):
    start: int
    end: int
    kind: str = ""  # as in `Token`
    quoting: Quoting | None = None


def token_units(code: str, parsed: Parsed | None) -> list[Unit]:
    """Tokens that between them hold every character but white space."""
    units: list[Unit] = []
    position = 0
    for start, end, kind in [*(tokens(parsed) if parsed else ()), Token(len(code), len(code), "")]:
        if start > position and not code[position:start].isspace():  # plain text, or what a grammar hides
            units += (Unit(*match.span()) for match in _PLAIN_TOKEN.finditer(code, position, start))
        text = code[start:end]
        if text:
            units.append(Unit(end - len(text.lstrip()), start + len(text.rstrip()), kind))
        position = end
    if parsed and parsed.language.name == "python":  # a backslash that joins two lines is layout
        return [unit for unit in units if code[unit.start : unit.end] != "\\"]
    return units


def word_units(code: str, whole_tokens: list[Unit]) -> list[Unit]:
    return [word for token in whole_tokens for word in list(_words(code, token)) or [token]]


def _words(code: str, token: Unit) -> Iterator[Unit]:
    opener = _OPENER.match(code, token.start, token.end) if token.kind in ("string", "comment") else None
    if opener is None:
        return
    closer = opener["quote"] or ("*/" if opener[0].startswith("/*") else "")
    if not code.endswith(closer, opener.end(), token.end):
        return
    words = [Span(*match.span()) for match in _CHUNK.finditer(code, opener.end(), token.end - len(closer))]
    if words:
        quoting = Quoting(token.start, code[token.start : words[0].start], code[words[-1].end : token.end])
        yield from (Unit(start, end, token.kind, quoting) for start, end in words)


def line_units(code: str) -> list[Unit]:
    return [Unit(*match.span()) for match in _LINE.finditer(code)]


def character_units(code: str) -> list[Unit]:
    return [Unit(offset, offset + 1) for offset in range(len(code))]
