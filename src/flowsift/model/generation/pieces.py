"""A line of Java or C# as pieces that spell it exactly: literals, operators and the words of names.

A piece is a word in a form. " Name" and "name" are one word, so what is learnt of one holds for the other,
and a change of case or spacing is a small step.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

FORMS = 6  # as it is, capitalised or in capitals; each without and with a space in front

STRING = r"""\"{3}[\s\S]*?\"{3}|\$?@\$?"(?:[^"]|"")*"|\$?"(?:\\.|[^"\\])*"|'(?:\\.[^']{0,5}|[^'\\])'"""
NUMBER = r"\d(?:[eE][-+]\d|\w|\.\d)*"
OPERATOR = r"&&|\|\||\+\+|--|->|=>|::|\?\?|[-+*/%&|^!=<>]="

# The group marks a piece that goes on with the name before it.
_HUMP = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|\w"
CODE = re.compile(rf"(?<=\w)({_HUMP})| ?(?:{STRING}|{NUMBER}|{_HUMP}|{OPERATOR}|\(\)|\S)|\s")
# Abstracted code has a space between any two tokens, and `VAR_1` or `java.lang.String` is one word there.
ABSTRACTED = re.compile(r" ?\S+|\s")
CHARACTERS = re.compile(r" ?\S|\s")


class Piece(NamedTuple):
    word: str
    form: int

    @property
    def text(self) -> str:
        spaced, case = divmod(self.form, 3)
        return " " * spaced + (self.word, self.word.capitalize(), self.word.upper())[case]


def cut(line: str, pattern: re.Pattern[str]) -> list[Piece]:
    return [piece_of(match.group()) for match in pattern.finditer(line)]


def join(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


@lru_cache(maxsize=100_000)
def piece_of(text: str) -> Piece:
    spaced = len(text) > 1 and text[0] == " "
    word = text[spaced:]
    case = 0
    if word.isascii() and word.isalpha():
        case = 1 if word.istitle() else 2 if word.isupper() else 0
    return Piece(word.lower() if case else word, 3 * spaced + case)
