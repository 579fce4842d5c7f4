"""A target as the edits that make it from its source.

A cursor moves through the source from left to right. Most of a translation, and nearly all of a fix, is
kept, so a script is far shorter than the target and can garble no name that it does not touch.
"""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from enum import Enum
from typing import NamedTuple

from flowsift.model.generation.pieces import Piece


class Move(Enum):
    KEEP = "copy the pieces that the cursor passes"
    SKIP = "leave them out"
    TAKE = "copy one piece, in another form"


class Edit(NamedTuple):
    """A move, or a word to write. After the last edit, the rest of the source is kept."""

    what: Move | str
    cursor: int  # the pieces of the source that lie behind, once this is done
    form: int = 0


class Match(NamedTuple):
    source: int
    target: int
    size: int


def script(source: Sequence[Piece], target: Sequence[Piece]) -> list[Edit]:
    edits: list[Edit] = []
    cursor = written = 0
    for match in matches([piece.word for piece in source], [piece.word for piece in target]):
        # Writing comes first, so that the cursor is still on what is being replaced.
        edits += [Edit(word, cursor, form) for word, form in target[written : match.target]]
        if match.source > cursor:
            edits.append(Edit(Move.SKIP, match.source))
        cursor, written = match.source, match.target + match.size
        for piece in target[match.target : written]:
            kept, cursor = piece == source[cursor], cursor + 1
            if kept and edits and edits[-1].what is Move.KEEP:
                edits.pop()
            edits.append(Edit(Move.KEEP, cursor) if kept else Edit(Move.TAKE, cursor, piece.form))
    return edits[:-1] if edits and edits[-1].what is Move.KEEP else edits


def apply(edits: Iterable[Edit], source: Sequence[Piece]) -> Iterator[Piece]:
    behind = 0
    for what, cursor, form in edits:
        if what is Move.KEEP:
            yield from source[behind:cursor]
        elif what is Move.TAKE:
            yield Piece(source[behind].word, form)
        elif isinstance(what, str):
            yield Piece(what, form)
        behind = cursor
    yield from source[behind:]


def matches(source: list[str], target: list[str]) -> list[Match]:
    """The runs of words that stay, from an empty one at the start to an empty one at the end."""
    found = [Match(0, 0, 0)]
    for match in map(Match._make, SequenceMatcher(None, source, target, False).get_matching_blocks()):
        last = found[-1]
        skipped, added = match.source - last.source - last.size, match.target - last.target - last.size
        if match.size == 1 and min(skipped, added) > 1 and not source[match.source].isalnum():
            continue  # a stray bracket in the midst of a rewrite
        if bool(skipped) != bool(added):
            words, end = (source, match.source) if skipped else (target, match.target)
            shift = _best_shift(words, end - skipped - added, end, last.size, match.size)
            found[-1] = last._replace(size=last.size + shift)
            match = Match(match.source + shift, match.target + shift, match.size - shift)
        found.append(match)
    return [*found, Match(len(source), len(target), 0)]


def _best_shift(words: list[str], start: int, end: int, before: int, after: int) -> int:
    """Of `a . f ( ) ; a . g ( ) ;` one may drop `f ( ) ; a .`. Slide such a run onto a whole statement."""
    low = high = 0
    while -low < before and words[start + low - 1] == words[end + low - 1]:
        low -= 1
    while high < after and words[start + high] == words[end + high]:
        high += 1

    def tidiness(shift: int) -> tuple[bool, bool, int]:
        return words[end + shift - 1] in (";", "}"), words[start + shift] not in (")", "}", ";"), shift

    return max(range(low, high + 1), key=tidiness)
