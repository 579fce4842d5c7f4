"""A function as numbers, kept so that a use can be given another name without reading the code again.

Shapes: L slots, N distinct texts, V variables, U uses, D definitions.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from flowsift.errors import FlowsiftError
from flowsift.flow.possible import PossibleFlow, possible_flow
from flowsift.flow.program import DEFINE, READ
from flowsift.syntax import parse
from flowsift.syntax.words import split_words
from flowsift.tasks.misuse.slots import NAME, Slot, rough_length, slots, tokens

BUCKETS = 16_384  # every text is hashed into one table, whose row 0 stands for none
MAX_SLOTS = 3_000  # some 700 lines, and 2 GB: attention takes memory by the square

Numbers = NDArray[np.int16]

_STRING_START = 40  # characters of a string that are read


class Columns(NamedTuple):
    """The rows of `Reading.table`, each of length L. The first three are buckets; the rest are slots."""

    kind: Numbers
    before: Numbers
    place: Numbers
    owner: Numbers
    label: Numbers
    opener: Numbers
    header: Numbers


@dataclass(frozen=True, slots=True)
class Reading:
    variables: tuple[str, ...]  # in order of definition; they are the first V texts
    starts: NDArray[np.int32]  # L, in the code
    texts: Numbers  # L, each one of the N
    table: Numbers
    pieces: Numbers  # N x 4: buckets of the whole text and of its words
    likeness: NDArray[np.float16]  # V x N: the share of words in common
    uses: Numbers  # U slots
    definitions: Numbers  # D slots
    reaching: NDArray[np.bool_]  # U x D: the definition's value is at hand there, whatever the use names
    feeding: NDArray[np.bool_]  # U x D: the use is part of what is assigned

    @property
    def columns(self) -> Columns:
        return Columns(*self.table)

    @property
    def has_choices(self) -> bool:
        """Whether any use could have been of another variable."""
        return len(self.variables) > 1 and len(self.uses) > 0

    @property
    def used(self) -> Numbers:
        """The variable of each use."""
        return self.texts[self.uses]

    @property
    def actions(self) -> dict[int, int]:
        """As `read` takes them, in order."""
        uses, definitions = set(self.starts[self.uses].tolist()), set(self.starts[self.definitions].tolist())
        return {at: READ * (at in uses) | DEFINE * (at in definitions) for at in sorted(uses | definitions)}

    def with_use(self, use: int, variable: int) -> "Reading":
        texts = self.texts.copy()
        texts[self.uses[use]] = variable
        return replace(self, texts=texts)


def read(code: str, actions: dict[int, int] | None = None) -> Reading:
    """`actions` says what the variable at each offset does, for code too broken to tell by itself."""
    lexed = tokens(code)
    _check_length(rough_length(lexed))  # before the analysis, whose time grows with uses times variables
    flow = possible_flow(parse(code, "python", whole_file=True))
    actions = flow.actions if actions is None else actions
    names = {at: name[0] for at in actions if (name := NAME.match(code, at))}
    row = slots(lexed, names)
    _check_length(len(row))
    return _encode(
        row, [actions[slot.start] if names.get(slot.start) == slot.text else 0 for slot in row], flow
    )


@lru_cache(maxsize=50_000)
def bucket(text: str) -> int:
    return 1 + crc32(text.encode(errors="replace")) % (BUCKETS - 1)


def _check_length(length: int) -> None:
    if length > MAX_SLOTS:
        raise FlowsiftError(f"too long: about {length:,} names and literals, limit {MAX_SLOTS:,}")


def _encode(row: list[Slot], actions: list[int], flow: PossibleFlow) -> Reading:
    uses = [at for at, action in enumerate(actions) if action & READ]
    definitions = [at for at, action in enumerate(actions) if action & DEFINE]
    starts, texts, kinds, befores, places, *links = zip(*row, strict=True)
    variables = tuple(dict.fromkeys(texts[at] for at in (*definitions, *uses)))
    number = {text: at for at, text in enumerate(dict.fromkeys((*variables, *texts)))}
    pieces, words = zip(*map(_pieces, number), strict=True)
    roles = [f"{kind} {action}" for kind, action in zip(kinds, actions, strict=True)]
    marks = [[*map(bucket, column)] for column in (roles, befores, places)]

    use_at = {starts[slot]: at for at, slot in enumerate(uses)}
    definition_at = {starts[slot]: at for at, slot in enumerate(definitions)}
    reaching, feeding = (np.zeros((len(uses), len(definitions)), bool) for _ in range(2))
    for matrix, edges in ((reaching, map(reversed, flow.reaching)), (feeding, flow.assignments)):
        for use, definition in edges:
            if use in use_at and definition in definition_at:
                matrix[use_at[use], definition_at[definition]] = True
    return Reading(
        variables,
        np.array(starts, np.int32),
        np.array([number[text] for text in texts], np.int16),
        np.array([*marks, *links], np.int16),
        np.array(pieces, np.int16),
        np.array([_likeness(own, words) for own in words[: len(variables)]], np.float16),
        np.array(uses, np.int16),
        np.array(definitions, np.int16),
        reaching,
        feeding,
    )


@lru_cache(maxsize=50_000)
def _pieces(text: str) -> tuple[tuple[int, ...], frozenset[str]]:
    """The buckets of a text, of its first two words and of its last; and its words in the singular."""
    if text.endswith(("'", '"')):
        text = text.lstrip("rRbBuUfFtT").strip("'\"")[:_STRING_START]
    words = split_words(text)
    chosen = [bucket(f" {word}") for word in words[:2] + words[2:][-1:]]
    return (bucket(text), *chosen, 0, 0, 0)[:4], frozenset(word.removesuffix("s") or word for word in words)


def _likeness(own: frozenset[str], others: tuple[frozenset[str], ...]) -> list[float]:
    return [0 if own.isdisjoint(other) else len(own & other) / len(own | other) for other in others]
