"""Python as a row of slots: one for each name, keyword and literal, which knows the punctuation before it.

That halves the length. It takes no parse, so any sequence of tokens can be read. What formatters add and
remove is left out: comments, docstrings, parentheses that only group, and commas that only trail.
"""

import keyword
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

NAME = re.compile(r"[\w\x80-\U0010ffff]+")
_TOKEN = re.compile(
    r"""(?P<string>[rRbBuUfFtT]{0,2}(?:'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"
            |'(?:\\.|[^\\'\n])*+'|"(?:\\.|[^\\"\n])*+"))
      | (?P<number>\.?\d\w*(?:\.\d\w*)?)
      | (?P<name>[\w\x80-\U0010ffff]+)
      | (?P<newline>\n[ \t]*)
      | (?P<ignored>\#[^\n]*|\\\n)
      | (?P<mark>[-+*/%&|^<>=!:@]=|\S)""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = frozenset(keyword.kwlist)
_LAST_ARGUMENT = 4  # later ones count as this one


class Token(NamedTuple):
    kind: str  # a group of _TOKEN
    start: int
    text: str


class Slot(NamedTuple):
    """Slot 0 stands for the whole function, and a link to it for no link."""

    start: int
    text: str
    kind: str  # "name", "keyword", "string" or "number"
    before: str  # the punctuation and layout since the last slot
    place: str  # the bracket that it stands in, and after how many commas
    owner: int  # the slot before that bracket: what is called or indexed
    label: int  # the keyword, key or target that its value goes to
    opener: int  # the first slot of its statement
    header: int  # that of the statement whose block it is in


@dataclass(slots=True)
class _Bracket:
    mark: str
    owner: int
    outer_label: int
    label: int
    commas: int = 0


def tokens(code: str) -> list[Token]:
    return [Token(found.lastgroup or "", found.start(), found[0]) for found in _TOKEN.finditer(code)]


def rough_length(lexed: Sequence[Token]) -> int:
    """About as many as there will be slots."""
    words = [token for token in lexed if token.kind in ("name", "number", "string")]
    return len(words) + sum(
        word.text.replace("{{", "").count("{") for word in words if not _is_plain_string(word)
    )


def slots(lexed: Sequence[Token], variables: dict[int, str]) -> list[Slot]:
    """`variables` has their names by offset, since those inside an f-string are no tokens."""
    found = [Slot(0, "", "keyword", "", "", 0, 0, 0, 0)]
    offsets = sorted(variables)
    blocks: list[tuple[int, int]] = []  # each open one's header: its indentation and first slot
    before = ""
    for indentation, statement in _statements(lexed):
        before += "\n"
        while blocks and blocks[-1][0] >= indentation:
            blocks.pop()
            before += "<"
        opener, header = len(found), blocks[-1][1] if blocks else 0
        brackets = [inner := _Bracket("", 0, 0, 0)]
        callable_before = False
        for kind, start, text in statement:
            last = len(found) - 1
            if kind != "mark":
                place = f"{inner.mark}{min(inner.commas, _LAST_ARGUMENT)}"
                links = inner.owner, inner.label, opener, header
                kind = "keyword" if text in _KEYWORDS else kind
                if not (kind == "string" == found[-1].kind and not before):  # 'a' 'b' is one string
                    found.append(Slot(start, text, kind, before, place, *links))
                before = ""
                if kind == "string":
                    for at in offsets[bisect_left(offsets, start) : bisect_left(offsets, start + len(text))]:
                        found.append(Slot(at, variables[at], "name", "f{", "f{", *links))
            elif text in "([{":
                groups = text == "(" and not callable_before
                owner = inner.owner if groups else last
                brackets.append(inner := _Bracket("" if groups else text, owner, inner.label, inner.label))
                before += inner.mark
            elif text in ")]}" and len(brackets) > 1:
                before = before.removesuffix(",") + (text if brackets.pop().mark else "")
                inner = brackets[-1]
            else:
                before += text
                if text == "=" or (text == ":" and inner.mark == "{"):
                    inner.label = last
                elif text == ",":
                    inner.commas += 1
                    inner.label = inner.outer_label if inner.mark else inner.label
            callable_before = kind == "name" or text in (")", "]")
        if statement[-1].text == ":" and opener < len(found):
            blocks.append((indentation, opener))
    return found


def _statements(lexed: Sequence[Token]) -> Iterator[tuple[int, list[Token]]]:
    """Logical lines with their indentation, but none that is only a plain string."""
    statement: list[Token] = []
    indentation = depth = 0
    for token in (*lexed, Token("end", 0, "")):
        kind, _, text = token
        if kind == "end" or (kind == "newline" and not depth):
            if len(statement) > 1 or (statement and not _is_plain_string(statement[0])):
                yield indentation, statement
            statement, indentation = [], len(text.expandtabs()) - 1
        elif kind not in ("newline", "ignored"):
            statement.append(token)
            if kind == "mark":
                depth = max(depth + (text in "([{") - (text in ")]}"), 0)


def _is_plain_string(token: Token) -> bool:
    return token.kind == "string" and token.text.lower().lstrip("rbu")[0] in "'\""
