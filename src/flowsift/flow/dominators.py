"""The dominator trees of a program, by the iteration of Cooper, Harvey and Kennedy.

Each routine has a tree, and so has each stretch of unreachable code. Edges between trees are dropped,
so a definition in dead code reaches nothing alive.
"""

from dataclasses import dataclass
from itertools import chain

from flowsift.flow.program import Program

NO_PARENT = -1


@dataclass(frozen=True, slots=True)
class Dominators:
    """Blocks are renumbered to *places*, so that p dominates exactly the places from p up to `end[p]`."""

    place: list[int]  # of each block; all other lists are by place
    end: list[int]
    parent: list[int]
    joins: dict[int, list[int]]  # the sorted predecessors of places that have several
    frontier: dict[int, list[int]]  # the joins at which a place's dominance stops


def dominators(program: Program) -> Dominators:
    order, predecessors = _reverse_postorder(program)
    # From here on a block goes by its rank in that order, in which dominators come first.
    parent = [NO_PARENT] * len(order)
    _tighten(parent, predecessors, loops=False)
    place, end = _number(parent)
    joins = [(rank, sources) for rank, sources in enumerate(predecessors) if len(sources) > 1]
    # Backward edges change nothing, unless a `goto` enters a loop from the side.
    if any(
        not place[parent[rank]] <= place[source] < end[parent[rank]]
        for rank, sources in joins
        for source in sources
        if source >= rank
    ):
        while _tighten(parent, predecessors, loops=True):
            pass
        place, end = _number(parent)

    count = len(order)
    tree = Dominators([0] * count, [0] * count, [NO_PARENT] * count, {}, {})
    for block, here, last, above in zip(order, place, end, parent, strict=True):
        tree.place[block] = here
        tree.end[here] = last
        if above != NO_PARENT:
            tree.parent[here] = place[above]
    for rank, sources in joins:
        _add_join(tree, place[rank], sorted([place[source] for source in sources]))
    return tree


def _reverse_postorder(program: Program) -> tuple[list[int], list[list[int]]]:
    """The blocks in that order, and the predecessors of each as ranks in it, highest first."""
    count = len(program.predecessors)
    successors: list[list[int]] = [[] for _ in range(count)]
    for block, sources in enumerate(program.predecessors):
        for source in sources:
            successors[source].append(block)
    root_of, order = [-1] * count, []
    entries = (routine.entry for routine in program.routines)
    dead_starts = (block for block, sources in enumerate(program.predecessors) if not sources)
    for root in chain(entries, dead_starts, range(count)):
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
    order.reverse()
    rank = [0] * count
    for position, block in enumerate(order):
        rank[block] = position
    predecessors: list[list[int]] = []
    for block in order:
        root, sources = root_of[block], program.predecessors[block]
        if block == root:
            predecessors.append([])
        elif len(sources) == 1:
            predecessors.append([rank[sources[0]]])
        else:
            predecessors.append(sorted([rank[s] for s in sources if root_of[s] == root], reverse=True))
    return order, predecessors


def _tighten(parent: list[int], predecessors: list[list[int]], *, loops: bool) -> bool:
    """Set each parent to the nearest common ancestor of the predecessors; say whether any changed."""
    changed = False
    for rank, sources in enumerate(predecessors):
        common = NO_PARENT
        for source in sources:
            if source >= rank and not loops:
                continue
            if common == NO_PARENT:
                common = source
            while source != common:
                if source > common:
                    source = parent[source]
                else:
                    common = parent[common]
        if parent[rank] != common:
            parent[rank], changed = common, True
    return changed


def _number(parent: list[int]) -> tuple[list[int], list[int]]:
    """Where each subtree starts and ends in preorder."""
    size = [1] * (len(parent) + 1)  # the extra item, at NO_PARENT, stands above all roots
    for rank in range(len(parent) - 1, -1, -1):
        size[parent[rank]] += size[rank]
    place, end = [], [0] * len(size)
    for rank, above in enumerate(parent):
        here = end[above]
        place.append(here)
        end[above] = here + size[rank]
        end[rank] = here + 1  # grows as its children are placed
    return place, end[:-1]


def _add_join(tree: Dominators, join: int, sources: list[int]) -> None:
    tree.joins[join] = sources
    parent, frontier = tree.parent, tree.frontier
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
