"""Cut a file into chunks, so that every word of it is in exactly one.

Each line belongs to the innermost definition around it. The lines of a definition make one chunk, or
several if they are many; what remains is cut where its layout suggests.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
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


def split(source: str, language: str) -> list[Chunk]:
    lines = source.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    owners: list[Definition | None] = [None] * len(lines)
    if language in LANGUAGES:
        parsed = parse(source, language, whole_file=True)
        for definition in definitions(parsed, MAX_DEFINITION):
            first, stop = definition.start_line - 1, definition.end_line
            outer = owners[definition.line - 1]
            if not outer or outer.line != definition.line:  # Of several on one line, the first has it.
                owners[first:stop] = [definition] * (stop - first)
        if parsed.has_errors:
            recover(lines, language, owners, MAX_DEFINITION)

    chunks = []
    stop = 0
    for owner, run in groupby(owners):
        first, stop = stop, stop + len(list(run))
        limit = MAX_DEFINITION if owner else MAX_BLOCK
        for piece in _pieces(lines, starts, range(first, stop), limit):
            end = starts[piece.stop] - 1
            for start in range(starts[piece.start], end, limit):  # More than one only for a very long line.
                if _CONTENT.search(source[start : min(start + limit, end)]):
                    chunks.append(_chunk(start, min(start + limit, end), piece, owner))
    return chunks


def _chunk(start: int, end: int, rows: range, owner: Definition | None) -> Chunk:
    first, last = rows.start + 1, rows.stop
    if owner is None:
        return Chunk(start, end, first, "block", "", "", first, last, first, False)
    is_head = first <= owner.line <= last
    line = owner.line if is_head else first
    if owner.kind == "function":
        first, last = owner.start_line, owner.end_line
    return Chunk(start, end, rows.start + 1, owner.kind, owner.name, owner.scope, first, last, line, is_head)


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
