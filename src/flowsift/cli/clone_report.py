"""Groups of clones as one HTML page, each copy beside the function that it resembles."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from jinja2 import Environment, PackageLoader
from rapidfuzz.distance import Levenshtein

from flowsift.cli.clone_output import headline, likeness, omissions, summary
from flowsift.cli.console import printable
from flowsift.tasks.clones.groups import KINDS, Clones, Group, Member

# Beyond these the page would be too large to open. It still lists every member.
GROUPS_WITH_CODE, PAIRS_A_GROUP, MAX_LINES = 300, 3, 1000

_WORD = re.compile(r"\w+|\S")


class Line(NamedTuple):
    number: int
    pieces: list[tuple[str, str]]  # text, and its style


class Comparison(NamedTuple):
    left: Member
    right: Member
    rows: list[tuple[Line | None, Line | None]]
    is_cut: bool


def report(found: Clones, title: str, known: int) -> str:
    environment = Environment(loader=PackageLoader("flowsift.cli"), autoescape=True, trim_blocks=True)
    environment.filters |= {"headline": headline, "likeness": likeness}
    page = environment.get_template("clones.html").render(
        title=title,
        summary=summary(found, known),
        notes=omissions(found),
        skipped=found.skipped,
        kinds=KINDS,
        groups=[
            (group, _comparisons(group) if at < GROUPS_WITH_CODE else [])
            for at, group in enumerate(found.groups)
        ],
    )
    return printable(page)


def _comparisons(group: Group) -> list[Comparison]:
    """The pair that names the group first, then new copies, then the others."""
    pairs = [(one.match.member, at) for at, one in enumerate(group.members) if one.match]
    telling = group.telling_pair
    pairs.sort(key=lambda pair: (pair != telling, not group.members[pair[1]].is_new))
    return [_side_by_side(group.members[left], group.members[right]) for left, right in pairs[:PAIRS_A_GROUP]]


def _side_by_side(left: Member, right: Member) -> Comparison:
    sides = (left, right)
    codes = ["\n".join(printable(side.code).split("\n")[:MAX_LINES]) for side in sides]
    words = [list(_WORD.finditer(code)) for code in codes]
    styles = [[""] * len(code) for code in codes]
    texts = [[word.group() for word in side] for side in words]
    shared: list[tuple[int, int]] = []
    is_rewritten = right.match is not None and right.match.kind == "rewritten"  # Then nearly all differs.
    for tag, left_start, left_end, right_start, right_end in Levenshtein.opcodes(*texts).as_list():
        if tag == "equal":
            shared += zip(range(left_start, left_end), range(right_start, right_end), strict=True)
        elif not is_rewritten:
            _paint(styles[0], (word.span() for word in words[0][left_start:left_end]), "gone")
            _paint(styles[1], (word.span() for word in words[1][right_start:right_end]), "come")
    if left.evidence and right.evidence:
        for side, style in zip((left.evidence, right.evidence), styles, strict=True):
            _paint(style, side.kept, "kept")
    lines = [list(_lines(*parts)) for parts in zip(sides, codes, styles, strict=True)]
    rows = [[row for row, line in enumerate(code.split("\n")) for _ in _WORD.findall(line)] for code in codes]
    # Two lines stand level if they begin with the same word of the alignment.
    level = [
        (rows[0][a], rows[1][b])
        for a, b in shared
        if a and b and rows[0][a - 1] < rows[0][a] and rows[1][b - 1] < rows[1][b] and not is_rewritten
    ]
    starts, ends = [(0, 0), *level], [*level, (len(lines[0]), len(lines[1]))]
    table = [
        row
        for (a, b), (c, d) in zip(starts, ends, strict=True)
        for row in zip_longest(lines[0][a:c], lines[1][b:d])
    ]
    return Comparison(left, right, table, any(side.code.count("\n") >= MAX_LINES for side in sides))


def _paint(styles: list[str], spans: Iterable[tuple[int, int]], style: str) -> None:
    for start, end in spans:
        styles[start:end] = [style] * len(styles[start:end])


def _lines(member: Member, code: str, styles: list[str]) -> Iterator[Line]:
    indent, at = len(code) - len(code.lstrip(" \t")), 0
    for number, line in enumerate(code.split("\n"), member.start_line):
        cut = min(indent, len(line) - len(line.lstrip()))
        styled = groupby(
            zip(line[cut:], styles[at + cut : at + len(line)], strict=True), lambda pair: pair[1]
        )
        yield Line(number, [("".join(character for character, _ in run), style) for style, run in styled])
        at += len(line) + 1
