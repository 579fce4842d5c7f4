"""The tokens of a file, in the forms that exact, renamed and edited copies have in common."""

from bisect import bisect_left
from functools import cache
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from tree_sitter import Query

from flowsift.syntax import Language, Parsed, Span, Token, tokens
from flowsift.syntax.functions import find_nodes
from flowsift.tasks.clones.lexicon import ROLES

_MEMBER_OF = frozenset({".", "->", "::", "?.", "&.", "?->"})
_FILLER = _MEMBER_OF | {",", ")", "]", "}", "self", "this"}  # Any two functions would align on these.
_CLOSERS = frozenset(")]}")
_CONTROL = frozenset(
    "if elif elsif unless for foreach while until do case when match catch except rescue "
    "? && || and or".split()
)
_COMPUTING = frozenset("+ - * / // % ** << >> | ^ += -= *= /= == != === !== <= >=".split())
_LOCAL = "\0"


class Forms(NamedTuple):
    exact: str  # a digest of the tokens
    renamed: str  # a digest that has names by order of appearance, and no literals
    outline: NDArray[np.uint32]  # a hash of each token of the body, with one for all variables


class FileTokens:
    """Comments, docstrings and layout are no part of it."""

    def __init__(self, parsed: Parsed, docstrings: set[Span]) -> None:
        every = tokens(parsed)
        self.comments = [token for token in every if token.kind == "comment"]
        kept = [
            token
            for token in every
            if token.kind not in ("comment", ";") and not (token.kind == "string" and token[:2] in docstrings)
        ]
        # A formatter adds and removes trailing commas.
        kept = [
            a
            for a, b in zip(kept, kept[1:] + kept[:1], strict=True)
            if a.kind != "," or b.kind not in _CLOSERS
        ]
        if parsed.language.name == "python":
            kept = _with_block_ends(parsed, kept)
        self.tokens = kept
        self.texts = [parsed.code[start:end] or kind for start, end, kind in kept]
        self._starts = [token.start for token in kept]
        self._names: list[tuple[str, bool, bool, str] | None] = []  # a member or a key is no variable
        self._plain: list[str] = []  # with one text for all literals
        self._outline: list[str] = []
        logic = []
        around = ["", *self.texts, ""]
        for (_, _, kind), before, text, after in zip(kept, around, self.texts, around[2:], strict=False):
            role = _role(kind)
            is_name, is_member, is_called = role == "name", before in _MEMBER_OF, after == "("
            is_key = after in ("=", ":") and before in ("(", ",")
            is_local = is_name and not (
                text in _FILLER or is_member or is_called or text[0].isupper() or kind == "type_identifier"
            )
            self._names.append((kind, is_member, is_key, text) if is_name else None)
            self._plain.append("" if role == "literal" else text)
            self._outline.append(_LOCAL if is_local else text.strip("'\"") if role == "literal" else text)
            logic.append(2 if kind in _CONTROL else (is_name and is_called) or text in _COMPUTING)
        self._logic = np.cumsum([0, *logic])

    def rows(self, span: Span) -> slice:
        """Without the ends of blocks at its end, as the blocks around it may end there too."""
        first, stop = bisect_left(self._starts, span.start), bisect_left(self._starts, span.end)
        while stop > first and self.tokens[stop - 1].start == self.tokens[stop - 1].end:
            stop -= 1
        return slice(first, stop)

    def logic(self, rows: slice) -> int:
        """Calls and operators count once, and branches and loops twice."""
        return int(self._logic[rows.stop] - self._logic[rows.start])

    def forms(self, rows: slice, body: slice, own_name: str) -> Forms:
        numbers: dict[object, str] = {}
        renamed = [
            numbers.setdefault(name, f"{_LOCAL}{len(numbers)}") if name else plain
            for name, plain in zip(self._names[rows], self._plain[rows], strict=True)
        ]
        outline = [
            crc32((_LOCAL if text == own_name else text).encode(errors="replace"))
            for text in self._outline[body]
            if text not in _FILLER
        ]
        return Forms(digest(*self.texts[rows]), digest(*renamed), np.array(outline, np.uint32))


def digest(*texts: str) -> str:
    return blake2b("\x1f".join(texts).encode(errors="replace"), digest_size=10).hexdigest()


@cache
def _role(kind: str) -> str:
    if kind.endswith("identifier") or ROLES.get(kind) == "name":
        return "name"
    return (
        "literal"
        if kind in ("string", "simple_symbol", "true", "false") or ROLES.get(kind) == "number"
        else ""
    )


def _with_block_ends(parsed: Parsed, kept: list[Token]) -> list[Token]:
    """Indentation says in Python what braces say elsewhere. Each end lies inside its block's last token."""
    starts = [token.start for token in kept]
    blocks = find_nodes(_blocks(parsed.language), parsed.root)
    lasts = (starts[bisect_left(starts, parsed.offset(block.end_byte)) - 1] for block in blocks if starts)
    return sorted([*kept, *(Token(last, last, "}") for last in lasts)], key=lambda token: token.start)


@cache
def _blocks(language: Language) -> Query:
    return Query(language.grammar, "(block) @block")
