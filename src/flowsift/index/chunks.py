"""Cut a file into chunks, so that every word of it is in exactly one.

Each line belongs to the innermost definition around it, and one on which several begin is cut between them.
The rows of a definition make one chunk, or several if they are many; what remains is cut where its layout
suggests.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from flowsift.index.definitions import Definition, Kind, definitions
from flowsift.index.recovery import recover
from flowsift.syntax import LANGUAGES, parse

MAX_DEFINITION = 2000  # characters; about two windows of the encoder
MAX_BLOCK = 1200

_CONTENT = re.compile(r"\b(?!end\b)\w")


class Chunk(NamedTuple):
    start: int  # characters of the file
    end: int
    code_line: int  # of `start`
    kind: Kind
    name: str  # empty outside definitions
    scope: str
    start_line: int  # of the whole function, when the chunk is a part of one
    end_line: int
    line: int  # where to send a reader: the name if the chunk has it, else its first line
    is_head: bool  # whether it has the name


class _Row(NamedTuple):
    """A line, or the part of one that is a definition's."""

    start: int
    end: int
    line: int
    owner: Definition | None


def split(source: str, language: str) -> list[Chunk]:
    rows = list(_rows(source, language))
    texts = [source[row.start : row.end] for row in rows]
    starts = [*(row.start for row in rows), len(source) + 1]
    chunks = []
    stop = 0
    for owner, run in groupby(row.owner for row in rows):
        first, stop = stop, stop + len(list(run))
        limit = MAX_DEFINITION if owner else MAX_BLOCK
        for piece in _pieces(texts, starts, range(first, stop), limit):
            top, bottom = rows[piece[0]], rows[piece[-1]]
            for start in range(top.start, bottom.end, limit):  # More than one only for a very long line.
                if _CONTENT.search(source[start : (end := min(start + limit, bottom.end))]):
                    chunks.append(_chunk(start, end, top.line, bottom.line, owner))
    return chunks


def _rows(source: str, language: str) -> Iterator[_Row]:
    lines = source.split("\n")
    owners: list[Definition | None] = [None] * len(lines)
    sharing: dict[Definition, list[Definition]] = {}  # by the first on a line, those that follow it there
    if language in LANGUAGES:
        parsed = parse(source, language, whole_file=True)
        for definition in definitions(parsed, MAX_DEFINITION):
            first, stop = definition.start_line - 1, definition.end_line
            if (leader := owners[definition.line - 1]) and leader.line == definition.line:
                if not _stands_apart(definition, sharing.get(leader, [leader])[-1]):
                    continue
                sharing.setdefault(leader, []).append(definition)
                first = definition.line
            owners[first:stop] = [definition] * (stop - first)
        if parsed.has_errors:
            recover(lines, language, owners, MAX_DEFINITION)

    start = 0
    for number, (line, owner) in enumerate(zip(lines, owners, strict=True), 1):
        end = start + len(line)
        for follower in sharing.get(owner, ()) if owner and owner.line == number else ():
            if follower.span.start > start:
                yield _Row(start, follower.span.start, number, owner)
                start, owner = follower.span.start, follower
        yield _Row(start, end, number, owner)
        start = end + 1


def _stands_apart(definition: Definition, before: Definition) -> bool:
    """A neighbour does, and a method in its class. The struct in `typedef struct {...} Name` does not."""
    is_method = (before.kind, definition.kind) == ("type", "function")
    return is_method or definition.span.start >= before.span.end


def _chunk(start: int, end: int, code_line: int, last: int, owner: Definition | None) -> Chunk:
    first = code_line
    if owner is None:
        return Chunk(start, end, code_line, "block", "", "", first, last, first, False)
    is_head = first <= owner.line <= last
    line = owner.line if is_head else first
    if owner.kind == "function":
        first, last = owner.start_line, owner.end_line
    return Chunk(start, end, code_line, owner.kind, owner.name, owner.scope, first, last, line, is_head)


def _pieces(lines: list[str], starts: list[int], rows: range, limit: int) -> Iterator[range]:
    """Halve rows at their most natural break until they fit, without blank lines at either end."""
    first, stop = rows.start, rows.stop
    while first < stop and not lines[first].strip():
        first += 1
    while first < stop and not lines[stop - 1].strip():
        stop -= 1
    size = starts[stop] - starts[first]
    if size > limit and stop - first > 1:
        middle = starts[first] + size / 2

        def cost(row: int) -> tuple[bool, bool, bool, int, float]:
            line = lines[row]
            off_centre = abs(starts[row] - middle)
            indent = len(line) - len(line.lstrip())
            return off_centre > size / 3, not line.strip(), bool(lines[row - 1].strip()), indent, off_centre

        for half in pairwise((first, min(range(first + 1, stop), key=cost), stop)):
            yield from _pieces(lines, starts, range(*half), limit)
    elif first < stop:
        yield range(first, stop)
