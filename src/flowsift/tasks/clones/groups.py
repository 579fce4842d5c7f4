"""What a search for clones gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from flowsift.index.walk import Skipped

if TYPE_CHECKING:
    from flowsift.reduction import Reduction

Kind = Literal["exact", "renamed", "edited", "rewritten"]
KINDS: dict[Kind, str] = {
    "exact": "The same code, apart from layout and comments.",
    "renamed": "The same code with other names or literals.",
    "edited": "A copy in which statements were added, removed or changed.",
    "rewritten": "The same logic, written in another way or in another language.",
}


class Identity(NamedTuple):
    """What a baseline knows a function by."""

    path: str
    name: str
    fingerprint: str  # stays as it is when the function moves or is renamed


@dataclass(frozen=True)
class Match:
    """How a member of a group resembles an earlier one."""

    member: int  # that one's place in the group, from 0
    kind: Kind
    similarity: float  # the share of the text that they have in common; if rewritten, the confidence


@dataclass(frozen=True)
class Member:
    path: str
    start_line: int
    end_line: int
    name: str
    language: str
    lines: int  # that have code
    match: Match | None  # None for the first
    code: str = field(repr=False)
    fingerprint: str = field(repr=False)
    is_new: bool | None = None  # whether a baseline lacks it; None without one
    evidence: "Reduction | None" = field(default=None, repr=False)

    @property
    def identity(self) -> Identity:
        return Identity(self.path, self.name, self.fingerprint)


@dataclass(frozen=True)
class Group:
    members: list[Member]
    kind: Kind  # of its loosest match
    score: float  # about how many lines of code would go if the members were made one

    @property
    def is_new(self) -> bool:
        return any(member.is_new for member in self.members)

    @property
    def telling_pair(self) -> tuple[int, int]:
        """The places of the two members whose match gives the group its kind."""
        return next(
            (member.match.member, at)
            for at, member in enumerate(self.members)
            if member.match and member.match.kind == self.kind
        )


@dataclass(frozen=True)
class Options:
    quick: bool = False  # use no model, and so find no rewritten copies
    min_tokens: int = 25  # of a function's body
    trivia: bool = False  # compare accessors and the like too
    tests: bool = False  # compare test cases as other functions are, not only for the very same code
    threshold: float = 0.4  # the least confidence in a rewritten copy


@dataclass(frozen=True)
class Clones:
    groups: list[Group]  # those that would save most first
    compared: int  # functions
    left_out: Mapping[str, int]  # what, and how many
    skipped: list[Skipped]
    options: Options
    others: list[Identity] = field(repr=False)  # the functions that are in no group
