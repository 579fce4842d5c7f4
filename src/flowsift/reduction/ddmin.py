"""The baseline: delta debugging as Sivand runs it, over units or over the tree level by level."""

from collections.abc import Iterator
from itertools import chain, pairwise

from flowsift.reduction.judge import Judge
from flowsift.reduction.tree import Branch
from flowsift.reduction.units import Kept


def ddmin(judge: Judge) -> None:
    if judge.program.unit != "node":
        _minimise(judge, [(unit,) for unit in judge.best])
        return
    root, before = Branch.root(judge.program), None
    while judge.best != before:  # A deletion further down can free a node that had to stay.
        before, level = judge.best, [root]
        while level:
            _minimise(judge, [branch.within(judge.best) for branch in level])
            level = [child for branch in level for child in branch.living_children(judge.best)]


def _minimise(judge: Judge, items: list[Kept]) -> None:
    """Delete items, each a group of units, until no one of them can go."""
    items = [item for item in items if item and judge.program.protected.isdisjoint(item)]
    fixed = set(judge.best).difference(*items)
    count = 2
    while items:
        count = min(count, len(items))
        cuts = list(pairwise(len(items) * place // count for place in range(count + 1)))
        parts = (items[start:end] for start, end in cuts if count > 1)
        complements = (items[:start] + items[end:] for start, end in cuts)
        if judge.advance(_joined(fixed, parts)) is not None:
            count = 2
        elif judge.advance(_joined(fixed, complements)) is not None:
            count = max(count - 1, 2)
        elif count < len(items):
            count *= 2
        else:
            return
        left = set(judge.best)
        items = [item for item in items if item[0] in left]


def _joined(fixed: set[int], choices: Iterator[list[Kept]]) -> Iterator[Kept]:
    return (tuple(sorted(chain(fixed, *items))) for items in choices)
