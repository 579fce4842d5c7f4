"""Where the source text, its marked names and the arrows between them go. All measures are pixels."""

import re
from dataclasses import dataclass
from itertools import accumulate

from rich.cells import cell_len

from flowsift.cli.console import printable
from flowsift.flow import Graph

_CELL = 9  # the width of a character of a 15-pixel monospace font
_ROW = 34  # leaves room for arrows between the lines
_HALF_BOX = 10
_COLOURS = 8  # as many as the template has

# Each piece is placed by itself, so a font of another width cannot shift text away from its mark.
_PIECE = re.compile(r"\w+|\S")


@dataclass(frozen=True)
class Line:
    number: int
    y: int
    pieces: list[tuple[int, str]]  # x and text
    unparsed: bool


@dataclass(frozen=True)
class Mark:
    label: str
    x: int
    y: int
    width: int
    colour: int


@dataclass(frozen=True)
class Arrow:
    source: int
    target: int
    path: str
    colour: int


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    gutter: int
    lines: list[Line]
    marks: list[Mark]
    arrows: list[Arrow]


def lay_out(graph: Graph, code: str) -> Picture:
    # XML has no way to write the last two code points of the first plane.
    texts = re.sub("[\ufffe\uffff]", "\N{REPLACEMENT CHARACTER}", printable(code)).rstrip("\n").split("\n")
    gutter = _CELL * (len(str(len(texts))) + 1)
    left = gutter + 3 * _CELL
    edges = [[left + _CELL * cells for cells in accumulate(text, _advance, initial=0)] for text in texts]

    lines, start, errors = [], 0, graph.errors[::-1]
    for row, text in enumerate(texts):
        while errors and errors[-1].end < start:
            errors.pop()
        start += len(text) + 1
        pieces = [(edges[row][match.start()], match.group()) for match in _PIECE.finditer(text)]
        lines.append(Line(row + 1, (row + 1) * _ROW, pieces, bool(errors) and errors[-1].start < start))

    colours: dict[str, int] = {}
    marks = []
    for name, line, column, _, _ in graph.nodes:
        x, end = edges[line - 1][column - 1], edges[line - 1][column - 1 + len(name)]
        colour = colours.setdefault(name, len(colours) % _COLOURS)
        marks.append(Mark(f"{printable(name)}@{line}:{column}", x, line * _ROW, end - x, colour))
    arrows = [Arrow(a, b, _curve(marks[a], marks[b]), marks[a].colour) for a, b in graph.edges]
    width = max(row[-1] for row in edges) + 4 * _CELL
    return Picture(width, (len(lines) + 1) * _ROW, gutter, lines, marks, arrows)


def _advance(cells: int, character: str) -> int:
    return cells + 4 - cells % 4 if character == "\t" else cells + cell_len(character)


def _curve(source: Mark, target: Mark) -> str:
    """Downward edges run from bottom to top, upward ones the reverse, and those within a line below it."""
    x, to_x = source.x + source.width // 2, target.x + target.width // 2
    if source is target:
        x, to_x = x + 4, x - 4
    if source.y == target.y:
        y, spread = source.y + _HALF_BOX, 10 if source is target else 0
        return f"M{x} {y}C{x + spread} {y + 16} {to_x - spread} {y + 16} {to_x} {y}"
    down = 1 if target.y > source.y else -1
    y, to_y = source.y + down * _HALF_BOX, target.y - down * _HALF_BOX
    pull = down * min(max(abs(to_y - y) // 2, 12), 60)
    # A long edge bows to one side, so that it does not lie on the short ones of the same column.
    bow = 0 if abs(to_y - y) < _ROW else -down * min(abs(to_y - y) // 4, 36)
    return f"M{x} {y}C{x + bow} {y + pull} {to_x + bow} {to_y - pull} {to_x} {to_y}"
