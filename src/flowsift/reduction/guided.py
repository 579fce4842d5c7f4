"""The default strategy."""

from collections.abc import Iterator

import numpy as np

from flowsift.reduction.belief import Belief
from flowsift.reduction.judge import Judge
from flowsift.reduction.shrinker import Shrinker
from flowsift.reduction.tree import Branch, replace
from flowsift.reduction.units import Kept


def guided(judge: Judge, hint: str) -> None:
    shrinker = Shrinker(judge.program)
    least = shrinker.around((), judge.best)
    if len(least) < len(judge.best):
        judge.advance([least])
    if len(judge.best) == len(judge.program.protected):
        return
    belief = Belief(judge, hint)
    while judge.best and judge.advance(_guesses(judge, belief, shrinker)) is not None:
        pass
    while judge.advance(_deletions(judge, shrinker.root)) is not None:
        pass


def _guesses(judge: Judge, belief: Belief, shrinker: Shrinker) -> Iterator[Kept]:
    best = judge.best
    for _ in range(24):
        needs = belief.needs()
        order = np.argsort(-needs, kind="stable")
        chance = np.cumprod((1 - needs[order])[::-1])[::-1][1:]
        sizes = np.arange(1, len(best))
        worth = chance * np.log(len(best) / sizes)
        for size in sizes[np.argsort(-worth)[:4]]:
            guess = shrinker.around((best[place] for place in order[:size]), best)
            if len(guess) < len(best) and judge.known(guess) is None:
                yield guess
                break
        else:
            return


def _deletions(judge: Judge, root: Branch) -> Iterator[Kept]:
    best = judge.best
    if judge.program.unit == "node":
        pending = [root]
        while pending:
            branch = pending.pop()
            if branch.within(best):
                yield replace(best, branch.start, branch.end)
                pending += branch.children
    yield from (replace(best, unit, unit + 1) for unit in best)
