"""The syntax tree as nested ranges of units, which stay meaningful however much is deleted."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from flowsift.reduction.program import Program
from flowsift.reduction.units import Kept


class Branch:
    """Units `start` up to, and without, `end`. Children are found on first use: most are never visited."""

    def __init__(self, program: Program, start: int, end: int, node: Node | None) -> None:
        self.start, self.end = start, end
        self._program, self._node = program, node

    @classmethod
    def root(cls, program: Program) -> "Branch":
        parsed = program.parsed if program.unit != "character" else None
        return cls(program, 0, len(program.units), parsed.root if parsed else None)

    @cached_property
    def children(self) -> list["Branch"]:
        """Two or more branches that cover this one, or none if it is a single unit."""
        program, node = self._program, self._node
        if self.end - self.start < 2:
            return []
        while node and program.parsed:
            firsts = {self.start: node}
            for child in node.children:
                start, end = program.parsed.span(child)
                first = max(self.start, bisect_left(program.starts, start))
                if first < self.end and program.starts[first] < end:
                    firsts[first] = child
            if len(firsts) > 1:
                ends = [*list(firsts)[1:], self.end]
                return [
                    Branch(program, first, end, None if child is node else child)
                    for (first, child), end in zip(firsts.items(), ends, strict=True)
                ]
            node = None if firsts[self.start] is node else firsts[self.start]
        return [Branch(program, index, index + 1, None) for index in range(self.start, self.end)]

    def within(self, kept: Kept) -> Kept:
        return kept[bisect_left(kept, self.start) : bisect_left(kept, self.end)]

    def living_children(self, kept: Kept) -> list["Branch"]:
        return [child for child in self.children if child.within(kept)]

    def blocks(self, kept: Kept, most: int) -> list[int]:
        """Cut `kept` into runs of whole siblings, of at most `most` units. Gives the length of each."""
        lengths: list[int] = []
        pending, open_run = [self], False
        while pending:
            branch = pending.pop()
            length = len(branch.within(kept))
            if length > most:
                pending += reversed(branch.children)
                open_run = False
            elif open_run and lengths[-1] + length <= most:
                lengths[-1] += length
            elif length:
                lengths.append(length)
                open_run = True
        return lengths

    def path(self, first: int, last: int) -> Iterator["Branch"]:
        """The descendants that hold both units, from the top down."""
        branch = self
        while children := branch.children:
            branch = children[bisect_left(children, first + 1, key=lambda child: child.end)]
            if last >= branch.end:
                return
            yield branch


def replace(kept: Kept, start: int, end: int, rest: Kept = ()) -> Kept:
    """`kept` with only `rest` left of the units from `start` up to `end`."""
    return kept[: bisect_left(kept, start)] + rest + kept[bisect_left(kept, end) :]
