"""The dominator trees of a program, by the iteration of Cooper, Harvey and Kennedy.

Each routine has a tree, and so has each stretch of unreachable code. Edges between trees are ignored,
so a definition in dead code reaches nothing alive.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from flowsift.flow import limits
from flowsift.flow.program import Edge, Program

NO_PARENT = -1


class Joins(NamedTuple):
    """All by place."""

    parent: list[int]
    sources: dict[int, list[int]]  # the sorted predecessors of the places that have several
    frontier: dict[int, list[int]]  # the joins at which a place's dominance stops


class Dominators:
    """Gives each block a *place*, so that it dominates exactly the places from its own up to its `end`."""

    def __init__(self, program: Program) -> None:
        self._predecessors = program.predecessors
        count = len(program.predecessors)
        self._root = [-1] * count
        self._order = self._reverse_postorder(program)
        self._rank = dict(zip(self._order, range(count), strict=True))
        self._parent = [NO_PARENT] * count
        self._merges = 0
        self.place = [0] * count  # by block
        self.end = [0] * count  # by place
        backward = self._find_parents(settled=False)
        self._number()
        # Backward edges change nothing, unless a `goto` enters a loop from the side.
        for source, block in backward:
            above = self.place[self._parent[block]]
            if not above <= self.place[source] < self.end[above]:
                self._settle()
                break

    def _reverse_postorder(self, program: Program) -> list[int]:
        """An order in which each block comes after its dominators."""
        successors: list[list[int]] = [[] for _ in self._predecessors]
        dead_starts = []
        for block, sources in enumerate(self._predecessors):
            if not sources:
                dead_starts.append(block)
            for source in sources:
                successors[source].append(block)
        root_of, order = self._root, []
        for root in chain([routine.entry for routine in program.routines], dead_starts, range(len(root_of))):
            if root_of[root] >= 0:
                continue
            root_of[root], path = root, [root]
            while path:
                if unvisited := successors[path[-1]]:
                    block = unvisited.pop()
                    if root_of[block] < 0:
                        root_of[block] = root
                        path.append(block)
                else:
                    order.append(path.pop())
        return order[::-1]

    def _find_parents(self, *, settled: bool) -> list[Edge]:
        """Set each parent to the nearest common ancestor of the predecessors.

        Until every block has one, backward edges cannot take part. They are returned.
        """
        parent, rank, root_of, backward = self._parent, self._rank, self._root, []
        climbed_for = [-1] * len(
            parent
        )  # so that a long chain of blocks that all jump to one is climbed once
        for block in self._order:
            root, sources = root_of[block], self._predecessors[block]
            if block == root:
                continue
            if len(sources) == 1:
                parent[block] = sources[0]
                continue
            common = NO_PARENT
            for source in sources:
                if root_of[source] != root:
                    continue
                if not settled and rank[source] >= rank[block]:
                    backward.append((source, block))
                    continue
                if common == NO_PARENT:
                    common = source
                while source != common and climbed_for[source] != block:
                    if rank[source] > rank[common]:
                        climbed_for[source], source = block, parent[source]
                    else:
                        climbed_for[common], common = block, parent[common]
            parent[block] = common
        return backward

    def _settle(self) -> None:
        before: list[int] = []
        while before != self._parent:
            before = self._parent.copy()
            self._find_parents(settled=True)
        self._number()

    def _number(self) -> None:
        """Number the trees in preorder. The lists' extra item, at NO_PARENT, stands above all roots."""
        parent, place, end = self._parent, self.place, self.end
        size, free = [1] * (len(parent) + 1), [0] * (len(parent) + 1)
        for block in reversed(self._order):
            size[parent[block]] += size[block]
        for block in self._order:
            above = parent[block]
            here = place[block] = free[above]
            free[above] = end[here] = here + size[block]
            free[block] = here + 1

    @cached_property
    def joins(self) -> Joins:
        """Most functions define each variable once, and never need these."""
        place, root_of = self.place, self._root
        joins = Joins([NO_PARENT] * len(place), {}, {})
        for block, above in enumerate(self._parent):
            if above != NO_PARENT:
                joins.parent[place[block]] = place[above]
        for block, sources in enumerate(self._predecessors):
            if len(sources) > 1 and block != (root := root_of[block]):
                alive = sorted([place[source] for source in sources if root_of[source] == root])
                self._count_merges(_add_join(joins, place[block], alive))
        return joins

    def merges(self, defining: Iterable[int], within: range) -> set[int]:
        """The places at which definitions in these places meet other values: their iterated frontier."""
        merges, pending, frontier, tried = set(), list(defining), self.joins.frontier, 0
        while pending:
            for join in frontier.get(pending.pop(), ()):
                tried += 1
                if join not in merges and join in within:
                    merges.add(join)
                    pending.append(join)
        self._count_merges(tried)
        return merges

    def _count_merges(self, count: int) -> None:
        self._merges += count
        if self._merges > limits.MAX_MERGES:
            raise limits.too_tangled()


def _add_join(joins: Joins, join: int, sources: list[int]) -> int:
    """Returns how many frontiers it lies on."""
    joins.sources[join] = sources
    parent, frontier, count = joins.parent, joins.frontier, 0
    for place in sources:
        while place != parent[join]:
            known = frontier.get(place)
            if known is None:
                frontier[place] = [join]
            elif known[-1] == join:
                break
            else:
                known.append(join)
            place = parent[place]
            count += 1
    return count
