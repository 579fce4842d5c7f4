"""A method as the networks take it: leaves, and paths through the tree between pairs of them.

Paths join each leaf to the hidden name and to the two leaves after it. So none is drawn at random, no leaf is
missed, and their number grows with the method and not with its square.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.model.inputs import rounded_up
from flowsift.model.naming.methods import HEIGHT, Leaf, Method
from flowsift.model.naming.settings import END, NAME, RESERVED, UNKNOWN, NamerSettings
from flowsift.syntax.words import split_words

MAX_LEAVES, LAST_LEAVES = 128, 32  # of a longer method the start and the end are read
LEAF_WORDS, NAME_WORDS = 5, 7
PADDING = -1

Ids = NDArray[np.int16]


class Paths(NamedTuple):
    """One method. A slot is one piece of one leaf."""

    slots: Ids  # [slots, 3]: input id, output id, leaf
    ancestries: Ids  # [leaves, HEIGHT]
    paths: Ids  # [paths, 4]: the leaves at both ends, and the steps from each up to the top


class Batch(NamedTuple):
    slots: NDArray[np.int64]  # [methods, slots, 3]
    paths: NDArray[np.int64]  # [methods, paths, 4]
    leaves: NDArray[np.int64]  # [methods, leaves]: rows of `ancestries`
    ancestries: NDArray[np.int64]  # [distinct, HEIGHT]


class Reading(NamedTuple):
    paths: Paths
    leaves: list[Leaf]
    copyable: dict[str, int]  # output ids beyond the vocabulary, for the method's own rare words


@lru_cache(maxsize=2**16)
def pieces(text: str, spells: bool) -> tuple[str, ...]:
    words = split_words(text)
    return tuple(words) if spells or not words else (" ".join(words),)


class PathReader:
    def __init__(self, settings: NamerSettings) -> None:
        self.settings = settings
        self._symbols, self._inputs, self._outputs = (
            {text: number for number, text in enumerate(known)}
            for known in (settings.symbols, settings.inputs, settings.outputs)
        )

    def read(self, method: Method) -> Reading:
        leaves = _shortened(method.leaves)
        slots: list[tuple[int, int, int]] = []
        copyable: dict[str, int] = {}
        for number, leaf in enumerate(leaves):
            own = () if leaf.hidden else pieces(leaf.text, self.settings.spells)[:LEAF_WORDS]
            for piece in own:
                output = self._outputs.get(piece) or copyable.setdefault(
                    piece, len(self._outputs) + len(copyable)
                )
                slots.append((self._inputs.get(piece, UNKNOWN), output, number))
            if not own:
                slots.append((NAME if leaf.hidden else UNKNOWN, NAME, number))
        ancestries = [
            [self._symbols.get(symbol, UNKNOWN) for symbol in leaf.ancestry]
            + [END] * (HEIGHT - len(leaf.ancestry))
            for leaf in leaves
        ]
        arrays = (np.array(rows, np.int16) for rows in (slots, ancestries, _paths(leaves)))
        return Reading(Paths(*arrays), leaves, copyable)

    def can_give(self, name: str) -> bool:
        return self.settings.spells or " ".join(split_words(name)) in self._outputs

    def name_ids(self, name: str, reading: Reading) -> list[int]:
        if not self.settings.spells:
            return [self._outputs.get(pieces(name, False)[0], UNKNOWN)]
        ids = [self._outputs.get(word) or reading.copyable.get(word, UNKNOWN) for word in pieces(name, True)]
        return [*ids, END][:NAME_WORDS]

    def name_words(self, ids: Sequence[int], copyable: Sequence[str]) -> list[str]:
        known = self.settings.outputs
        chosen = (
            known[at] if at < len(known) else copyable[at - len(known)] for at in ids if at >= len(RESERVED)
        )
        return " ".join(chosen).split()


def batch_of(methods: Sequence[Paths], step: int = 1) -> Batch:
    """Sizes are rounded up to a multiple of `step`, since torch compiles a kernel for each shape."""
    slots, ancestries, paths = (_padded(arrays, step) for arrays in zip(*methods, strict=True))
    rows = ancestries.clip(min=END).reshape(-1, HEIGHT)
    _, firsts, leaves = np.unique(
        rows.view(f"V{HEIGHT * rows.itemsize}"), return_index=True, return_inverse=True
    )
    distinct = np.resize(rows[firsts], (rounded_up(len(firsts), step * step), HEIGHT))
    arrays = (slots, paths, leaves.reshape(len(methods), -1), distinct)
    return Batch(*(array.astype(np.int64) for array in arrays))


def _shortened(leaves: list[Leaf]) -> list[Leaf]:
    if len(leaves) <= MAX_LEAVES:
        return leaves
    name = next(at for at, leaf in enumerate(leaves) if leaf.hidden)
    start = max(name + 1 - (MAX_LEAVES - LAST_LEAVES), 0)  # the name may follow long annotations
    end = start + MAX_LEAVES - LAST_LEAVES
    head, rest = leaves[start:end], leaves[end:]
    if len(rest) <= LAST_LEAVES:
        return head + rest
    fork = min(leaf.fork for leaf in rest[: 1 - LAST_LEAVES])
    return [*head, rest[-LAST_LEAVES]._replace(fork=fork), *rest[1 - LAST_LEAVES :]]


def _paths(leaves: list[Leaf]) -> NDArray[np.int64]:
    """Two leaves meet at the highest of the forks between them."""
    depths, forks = np.array([(leaf.depth, leaf.fork) for leaf in leaves]).T
    name = next(at for at, leaf in enumerate(leaves) if leaf.hidden)
    every = np.arange(len(leaves))
    before = np.minimum.accumulate(forks[name:0:-1])[::-1]
    after = np.minimum.accumulate(forks[name + 1 :])
    left = np.concatenate([np.full_like(every, name), every[:-1], every[:-2]])
    right = np.concatenate([every, every[1:], every[2:]])
    top = np.concatenate([before, depths[[name]], after, forks[1:], np.minimum(forks[1:-1], forks[2:])])
    steps = np.minimum([depths[left] - top, depths[right] - top], HEIGHT - 1)
    new = (left != name) & (right != name)
    new[: len(leaves)] = True
    paths: NDArray[np.int64] = np.stack([left, right, *steps], 1)[new]
    return paths


def _padded(arrays: Sequence[Ids], step: int) -> Ids:
    longest = rounded_up(max(map(len, arrays)), step)
    padded = np.full((len(arrays), longest, arrays[0].shape[1]), PADDING, np.int16)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded
