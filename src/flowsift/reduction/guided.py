"""The default strategy: guess the few units that matter, and spend parse checks to save model calls.

1. Ask about the least candidate, which is usually the empty program.
2. Rank the units by a belief. Plan to keep the top few, or most; build valid candidates around the
   plans; ask about the one with the highest promise times log size gain. Repeat.
3. When no guess is worth a call, try the cuts that are left. That makes the result 1-minimal,
   whatever the beliefs got wrong.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from flowsift.reduction.beliefs import Belief, Elimination, Regression
from flowsift.reduction.cuts import Cuts
from flowsift.reduction.judge import Judge
from flowsift.reduction.shrinker import Shrinker
from flowsift.reduction.terms import Flags, Floats, Indexes, Terms
from flowsift.reduction.units import Kept

PATIENCE = 24  # failed guesses, beyond those that passed, before the regression is given up
PLANS_BUILT = 3  # for each guess; four times as many if none comes of them
GOOD_ENOUGH = 0.5  # the share of a plan's worth that a candidate must have to end the building
BLOCKS = 16


class Guess(NamedTuple):
    worth: float
    kept: Kept


def guided(judge: Judge, hint: str) -> None:
    shrinker, protected = Shrinker(judge.program), judge.program.protected
    least = shrinker.around(tuple(sorted(protected)), judge.best)
    if least != judge.best:
        judge.advance([least])
    if len(judge.best) == len(protected):
        return
    terms = Terms(judge, hint)
    regression = Regression(judge, terms, judge.known(least) or judge.original.verdict)
    elimination = Elimination(judge, terms)
    cuts = Cuts(judge, shrinker, elimination.rules_out)
    judge.recall()
    patience, before = PATIENCE, None
    while judge.best != before:
        while len(judge.best) > len(protected) + 1:
            if (
                patience
                and regression.has_scores()
                and (batch := _Round(judge, regression, shrinker).guesses())
            ):
                patience += -1 if judge.advance(batch) is None else 1
            elif batch := _Round(judge, elimination, shrinker).guesses():
                judge.advance(batch)
            else:
                break
        before, remaining = judge.best, cuts.remaining()
        while judge.advance(remaining) is not None:
            pass


class _Round:
    """The choice of one batch of guesses. A plan is a row of flags over the units of the best candidate."""

    def __init__(self, judge: Judge, belief: Belief, shrinker: Shrinker) -> None:
        self._judge, self._belief, self._shrinker = judge, belief, shrinker
        self._units = np.array(judge.best)
        self._protected = len(judge.program.protected)
        # A plan that must be kept whole is cheap to build, in a long program, only from whole branches.
        self._in_blocks = (
            belief.needs_whole_plan and judge.program.constrained and len(judge.best) > 4 * BLOCKS
        )

    def guesses(self) -> list[Kept]:
        """Valid candidates that have not been tried, the most worthwhile first."""
        wanted, least = self._judge.budget.batch_size, self._belief.least_worth
        plans = self._plans()
        hopes = self._worth(plans)
        found: list[Guess] = []
        for count, plan in enumerate(np.argsort(-hopes)[: 4 * PLANS_BUILT * wanted]):
            if hopes[plan] < least:
                break
            if len(found) == wanted and (
                count >= PLANS_BUILT * wanted or found[-1].worth >= GOOD_ENOUGH * hopes[plan]
            ):
                break
            worthy = [guess for guess in self._build(plans[plan], hopes[plan]) if guess.worth >= least]
            found = sorted({*found, *worthy}, reverse=True)[:wanted]
        return [guess.kept for guess in found]

    def _plans(self) -> Flags:
        best, values = self._judge.best, self._belief.rank()
        if self._in_blocks:
            lengths = self._shrinker.root.blocks(best, len(best) // BLOCKS)
            values = np.repeat(np.add.reduceat(values, np.cumsum(lengths) - lengths) / lengths, lengths)
        values[self._places(self._judge.program.protected)] = np.inf
        ranks = np.argsort(np.argsort(-values, kind="stable")) - self._protected
        tops, extras = _shapes(len(best) - self._protected)
        plans: Flags = (ranks < tops) | (ranks == extras)
        return plans

    def _worth(self, rows: Flags) -> Floats:
        gain = (len(self._units) - self._protected) / np.maximum(rows.sum(axis=1) - self._protected, 0.5)
        worth: Floats = self._belief.promise(rows) * np.log(gain)
        return worth

    def _build(self, plan: Flags, hope: float) -> Iterator[Guess]:
        best, planned, shrinker = self._judge.best, tuple(self._units[plan].tolist()), self._shrinker
        for kept in [shrinker.around(planned, best)] if self._in_blocks else shrinker.attempts(planned, best):
            if len(kept) < len(best) and self._judge.known(kept) is None:
                row = np.zeros((1, len(best)), dtype=bool)
                row[0, self._places(kept)] = True
                worth = hope if kept == planned else self._worth(row)[0]
                yield Guess(worth, kept)
                if worth >= GOOD_ENOUGH * hope:
                    return

    def _places(self, units: Iterable[int]) -> Indexes:
        return np.searchsorted(self._units, list(units))


@lru_cache(256)
def _shapes(count: int) -> tuple[Indexes, Indexes]:
    """Two columns: how many of the top units a plan keeps, and the rank of one more.

    The sizes thin out away from both ends. The smallest plans also come with a runner-up for their last.
    """
    steps = {round(1.4**power) for power in range(3 * count.bit_length())}
    shapes = {(size - 1, size - 1) for step in steps for size in (step, count - step) if 0 < size < count}
    shapes |= {(top, top + skip) for top in (0, 1) for skip in (1, 2, 3) if top + skip < count}
    columns = np.array(sorted(shapes))
    return columns[:, :1], columns[:, 1:]
