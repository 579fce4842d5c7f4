"""The batches of a generation task. Each follows from its number and the seed alone."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.model.generation.jobs import Job
from flowsift.model.generation.notation import (
    FIRST_STAND_IN,
    FIRST_WORD,
    Action,
    EditNotation,
    Notation,
    Source,
    stack,
)
from flowsift.model.inputs import PADDING, rounded_up
from flowsift.tasks.generation.fidelity import differences
from flowsift.training.generation.pairs import Pair

_GROUP = 16  # pairs of like size in one pass through the network; a batch mixes several such groups
_POOL, _BAND = 2048, 128  # pairs sorted together by the length of the source, then by that of the target
_SLOTS = 2048  # in one pass, beyond which a group of long pairs is mostly padding
_LENGTH_STEP = 4  # few distinct shapes, since torch compiles a kernel for each
_FAITHFUL_SHARE = 0.35  # of the draws of a faithful pair that are marked so
_ALWAYS_KNOWN = 300  # the commonest words
_FORGOTTEN_SHARES = (0, 0, 0.15, 0.5)  # of the other words, so that unfamiliar code is nothing new

Group = list[NDArray[Any]]  # the arguments of a network: actions, then the source


class Example(NamedTuple):
    pair: Pair
    source: Source
    actions: list[int]
    faithful: bool

    @classmethod
    def of(cls, pair: Pair, notation: Notation) -> "Example":
        source = notation.read(pair.source, pair.job)
        faithful = pair.job is not Job.REFINE and not differences(pair.source, pair.target, pair.job)
        return cls(pair, source, notation.actions(source, pair.target, pair.job), faithful)


class Batches:
    def __init__(
        self, examples: Sequence[Example], notation: Notation, size: int, count: int, seed: int
    ) -> None:
        self._examples, self._notation, self._seed = examples, notation, seed
        self._per_batch = -(-size // _GROUP)
        groups = self._groups(size // self._per_batch, np.random.default_rng(seed))
        self._plan = [next(groups) for _ in range(count * self._per_batch)]

    def __getitem__(self, number: int) -> list[Group]:
        random = np.random.default_rng([self._seed, number])
        groups = self._plan[number * self._per_batch : (number + 1) * self._per_batch]
        passes = []
        for rows in groups:
            parts = -(-len(rows) * max(len(self._examples[row].source.window) for row in rows) // _SLOTS)
            passes += _runs(rows, -(-len(rows) // parts))
        return [self._group([self._examples[row] for row in rows], random) for rows in passes]

    def _groups(self, size: int, random: np.random.Generator) -> Iterator[list[int]]:
        weights = np.array([one.pair.weight for one in self._examples])
        while True:
            drawn = random.permutation(np.flatnonzero(random.random(len(weights)) < weights / weights.max()))
            groups: list[list[int]] = []
            for pool in _runs(drawn.tolist(), _POOL):
                for band in _runs(
                    sorted(pool, key=lambda row: len(self._examples[row].source.window)), _BAND
                ):
                    groups += _runs(sorted(band, key=lambda row: len(self._examples[row].actions)), size)
            yield from (groups[at] for at in random.permutation(len(groups)))

    def _group(self, examples: Sequence[Example], random: np.random.Generator) -> Group:
        sources = [
            one.source.faithfully()
            if one.faithful and (one.pair.made or random.random() < _FAITHFUL_SHARE)
            else one.source
            for one in examples
        ]
        ids, *rest = stack(sources, _rounded(max(len(source.window) for source in sources)))
        steps = _rounded(max(len(one.actions) for one in examples) - 1) + 1
        actions = np.array([one.actions + [PADDING] * (steps - len(one.actions)) for one in examples])
        if isinstance(self._notation, EditNotation):
            size = self._notation.config.vocabulary_size
            for row, one in enumerate(examples):
                if one.pair.job is not Job.REFINE:
                    renamed, action = _renaming(ids[row], size, random), Action.unpack(actions[row], size)
                    ids[row], actions[row] = (
                        renamed[ids[row]],
                        action._replace(word=renamed[action.word]).pack(size),
                    )
        return [actions, ids, *rest]


def _renaming(ids: NDArray[np.int64], size: int, random: np.random.Generator) -> NDArray[np.int64]:
    """A new id for each: stand-ins are dealt afresh, and some rarer words of the source get one too."""
    present = np.unique(ids)
    rare = present[present >= FIRST_WORD + _ALWAYS_KNOWN]
    forgotten = rare[random.random(len(rare)) < random.choice(_FORGOTTEN_SHARES)]
    stand_ins = random.permutation(np.arange(FIRST_STAND_IN, FIRST_WORD))
    unknown = np.concatenate([present[(present >= FIRST_STAND_IN) & (present < FIRST_WORD)], forgotten])[
        : len(stand_ins)
    ]
    renamed = np.arange(size)
    renamed[unknown] = stand_ins[: len(unknown)]
    return renamed


def _runs(rows: list[int], size: int) -> list[list[int]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _rounded(length: int) -> int:
    return rounded_up(length, _LENGTH_STEP)
