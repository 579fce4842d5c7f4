"""Beam search over a batch of inputs, with a key-value cache.

The best hypothesis is the one that the original finds: log-probabilities are summed with no length penalty,
and a hypothesis that ends takes up its place in the beam for that step.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.model.inputs import END, START

WIDEST_BEAM = 16  # a network's step gives so many successors of each hypothesis
MARGIN = 7.0  # a hypothesis a thousand times less likely than a complete one is given up
_HOPELESS = -150.0  # so is one below this, which spares an untrained network its endless babble
_STEPS_BETWEEN_SWEEPS = 4

Array = NDArray[Any]
Step = Callable[..., Sequence[Array]]  # as the networks' `step`


class Hypothesis(NamedTuple):
    actions: list[int]  # without START and END
    score: float  # log-probability


def search(
    step: Step, context: Sequence[Array], past: Array, beam: int, steps: int
) -> list[list[Hypothesis]]:
    """For each input, the complete hypotheses, best first. `past` is an empty cache, B x 0 x layers x 2W."""
    size = len(past)
    found: list[list[Hypothesis]] = [[] for _ in range(size)]
    inputs, best = np.arange(size), np.full(size, -np.inf)
    scores = np.zeros((size, 1), dtype=np.float32)
    paths = np.full((size, 1, 1), START, dtype=np.int64)  # input x hypothesis x step
    sees = np.zeros((size, 1, 0), dtype=np.bool_)  # input x hypothesis x entry of the cache
    for number in range(1, steps + 1):
        rows, width = np.arange(len(inputs))[:, None], scores.shape[1]
        sees = np.concatenate([sees, np.tile(np.eye(width, dtype=np.bool_), (len(inputs), 1, 1))], -1)
        odds, successors, entries = step(np.ascontiguousarray(paths[..., -1]), sees, past, *context)
        totals = (scores[..., None] + odds).reshape(len(inputs), -1)
        chosen = np.argsort(-totals, axis=1, kind="stable")[:, :beam]
        scores, actions = totals[rows, chosen], successors.reshape(totals.shape)[rows, chosen]
        parents = chosen // WIDEST_BEAM
        paths = np.concatenate([paths[rows, parents], actions[..., None]], -1)
        sees, past = sees[rows, parents], np.concatenate([past, entries], 1)

        ended = (actions == END) & (scores > _HOPELESS)
        for row, place in np.argwhere(ended):
            found[inputs[row]].append(Hypothesis(paths[row, place, 1:-1].tolist(), float(scores[row, place])))
        best = np.maximum(best, np.where(ended, scores, -np.inf).max(1))
        alive = ~ended & (scores > np.maximum(best - MARGIN, _HOPELESS)[:, None])
        if not alive.any():
            break
        # The living go to the front. What is left of the others only fills the array.
        order = np.argsort(~alive, axis=1, kind="stable")[:, : alive.sum(1).max()]
        scores, paths, sees = (
            np.where(alive, scores, -np.inf)[rows, order],
            paths[rows, order],
            sees[rows, order],
        )
        alive = alive[rows, order]
        paths[~alive] = START
        sees[~alive] = False
        if not (going := alive.any(1)).all():
            inputs, best, scores, paths, sees, past, *context = (
                array[going] for array in (inputs, best, scores, paths, sees, past, *context)
            )
        if number % _STEPS_BETWEEN_SWEEPS == 0:
            sees, past = _sweep(sees, past)
    return [sorted(hypotheses, key=lambda one: -one.score) for hypotheses in found]


def _sweep(sees: Array, past: Array) -> tuple[Array, Array]:
    """Drop the entries that no hypothesis descends from. The others keep their order."""
    used = sees.any(1)
    order = np.argsort(~used, axis=1, kind="stable")[:, : used.sum(1).max()]
    return np.take_along_axis(sees, order[:, None], -1), past[np.arange(len(past))[:, None], order]
