"""What pre-training hides from the network: words, data-flow edges, and the ties between nodes and code.

Each function changes an input's arrays in place, and returns the answers.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from flowsift.model.inputs import END, NODE, START, Arrays, Window

Flags = NDArray[np.bool_]
Slots = NDArray[np.intp]

WORD_SHARE, NODE_SHARE = 0.15, 0.2


class HiddenWords(NamedTuple):
    slots: Slots
    ids: NDArray[np.int64]


class HiddenLinks(NamedTuple):
    """Each table has a row for each drawn node and a column for each slot."""

    drawn: Slots
    linked: Flags
    candidate: Flags
    rival: Flags  # the candidates that are spelled like the node, where the name cannot give the answer


def hide_words(window: Window, arrays: Arrays, mask_id: int, random: Generator) -> HiddenWords:
    """A node takes its embedding from its slots' ids, so it cannot give away a hidden word."""
    words = np.flatnonzero(arrays.ids[: len(window.ids)] > END)
    slots = random.permutation(words)[: max(round(WORD_SHARE * len(words)), 1)]
    ids = arrays.ids[slots]
    noise = random.integers(NODE + 1, mask_id, len(slots))
    arrays.ids[slots] = np.choose(random.choice(3, len(slots), p=[0.8, 0.1, 0.1]), [mask_id, noise, ids])
    return HiddenWords(slots, ids)


def hide_edges(window: Window, arrays: Arrays, random: Generator) -> HiddenLinks:
    drawn, alike = _draw(window, random)
    is_node = np.arange(len(window)) >= len(window.ids)
    candidate = is_node & (np.arange(len(window)) != drawn[:, None])
    linked = _cut(arrays.visible, drawn, candidate)
    return HiddenLinks(drawn, linked, candidate, alike & candidate)


def hide_alignment(window: Window, arrays: Arrays, random: Generator) -> HiddenLinks:
    """A drawn node keeps its name, so the task is to tell which occurrence of that name it is."""
    drawn, alike = _draw(window, random)
    is_word = (np.arange(len(window)) < len(window.ids)) & ~np.isin(arrays.ids, (START, END))
    candidate = np.tile(is_word, (len(drawn), 1))
    rival = (alike @ arrays.visible) & candidate
    return HiddenLinks(drawn, _cut(arrays.visible, drawn, candidate), candidate, rival)


def without_bystanders(links: HiddenLinks) -> HiddenLinks:
    """Only rivals whose own link is hidden too. An occurrence that still has its node can be ruled out by
    the mask alone, without reading any code."""
    return links._replace(rival=links.rival & links.linked.any(axis=0))


def sample_pairs(links: HiddenLinks, random: Generator) -> tuple[Slots, Flags]:
    """All hidden links and as many other pairs, rivals first up to half, as (node, slot) and label."""
    positives = np.argwhere(links.linked)
    hard = random.permutation(np.argwhere(links.rival & ~links.linked))[: (len(positives) + 1) // 2]
    easy = random.permutation(np.argwhere(links.candidate & ~links.rival & ~links.linked))
    pairs = np.concatenate([positives, hard, easy[: len(positives) - len(hard)]])
    pairs[:, 0] = links.drawn[pairs[:, 0]]
    return pairs, np.arange(len(pairs)) < len(positives)


def _draw(window: Window, random: Generator) -> tuple[Slots, Flags]:
    """The drawn nodes' slots, and for each the slots of the nodes with the very same sub-words."""
    spellings: dict[tuple[int, ...], int] = {}
    names = np.full(len(window), -1)
    for slot, (start, end, _) in enumerate(window.nodes, len(window.ids)):
        if start < end:
            names[slot] = spellings.setdefault(tuple(window.ids[start:end]), len(spellings))
    named = np.flatnonzero(names >= 0)
    drawn = random.permutation(named)[: math.ceil(NODE_SHARE * len(named))]
    return drawn, names == names[drawn, None]


def _cut(visible: Flags, drawn: Slots, candidate: Flags) -> Flags:
    """Hide, in both directions, what joins the drawn nodes to their candidates; return what did."""
    linked: Flags = (visible[drawn] | visible[:, drawn].T) & candidate
    visible[drawn] &= ~candidate
    visible[:, drawn] &= ~candidate.T
    blind = np.flatnonzero(~visible.any(axis=1))
    visible[blind, blind] = True
    return linked
