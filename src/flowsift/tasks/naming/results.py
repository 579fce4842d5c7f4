"""What a namer gives back."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Suggestion(NamedTuple):
    name: str
    score: float  # its probability


@dataclass(frozen=True)
class Named:
    name: str
    start_line: int
    end_line: int
    suggestions: list[Suggestion]  # the likeliest first
    unread_tokens: int  # from the middle of a long method
    code: str = field(repr=False)


class Skipped(NamedTuple):
    start_line: int
    name: str  # empty for a syntax error outside any method
    reason: str


class Naming(NamedTuple):
    results: list[Named]
    skipped: list[Skipped]
