"""Lay code and its data flow out for the network: `<s>`, sub-words, `</s>`, then one slot per node."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.flow import Graph

START, PADDING, END, NODE = 0, 1, 2, 3  # RoBERTa's ids; a node's slot holds <unk>
NODE_POSITION, FIRST_POSITION = 0, 2


class Node(NamedTuple):
    """One occurrence of a variable: sub-words `start` up to `end`."""

    start: int
    end: int
    sources: Sequence[int]  # the nodes that its value comes from


class Reading(NamedTuple):
    """A text of any length as sub-words, with its nodes in source order."""

    ids: list[int]
    nodes: Sequence[Node] = ()


class Arrays(NamedTuple):
    """The network's arguments. Their shapes are given for one input of L slots; a batch adds an axis."""

    ids: NDArray[np.int64]  # L
    positions: NDArray[np.int64]  # L
    spans: NDArray[np.int64]  # L x 2: a slot's embedding is the mean over these slots' words
    visible: NDArray[np.bool_]  # L x L: whether the row may attend to the column


@dataclass(frozen=True)
class Window:
    """As much of a reading as the network takes at once. Nodes index `ids`, which begins with <s>."""

    ids: list[int]
    nodes: Sequence[Node] = ()

    def __len__(self) -> int:
        return len(self.ids) + len(self.nodes)

    def arrays(self) -> Arrays:
        words, slots = len(self.ids), len(self)
        ids = np.array(self.ids + [NODE] * len(self.nodes), dtype=np.int64)
        positions = np.arange(FIRST_POSITION, FIRST_POSITION + slots, dtype=np.int64)
        positions[words:] = NODE_POSITION
        spans = np.add.outer(np.arange(slots, dtype=np.int64), (0, 1))
        visible = np.zeros((slots, slots), dtype=np.bool_)
        visible[:words, :words] = True
        visible[(ids == START) | (ids == END)] = True
        for slot, (start, end, sources) in enumerate(self.nodes, words):
            spans[slot] = start, end
            visible[slot, start:end] = visible[start:end, slot] = True
            for source in sources:
                visible[slot, words + source] = True
            if start == end and not sources:
                visible[slot, slot] = True  # softmax needs something to look at
        return Arrays(ids, positions, spans, visible)


def place_nodes(graph: Graph, piece_ends: Sequence[int], sub_words: Sequence[Sequence[int]]) -> list[Node]:
    """Tie each node that has an edge to the sub-words of the piece in which its name ends."""
    linked = sorted({end for edge in graph.edges for end in edge})
    sources: dict[int, list[int]] = {index: [] for index in linked}
    renumbered = {index: number for number, index in enumerate(linked)}
    for source, target in graph.edges:
        sources[target].append(renumbered[source])
    bounds = list(accumulate(map(len, sub_words), initial=0))
    last = len(sub_words) - 1
    pieces = (min(bisect_left(piece_ends, graph.nodes[index].end), last) for index in linked)
    return [
        Node(bounds[at], bounds[at + 1], sources[index]) for index, at in zip(linked, pieces, strict=True)
    ]


def windows(reading: Reading, token_slots: int, node_slots: int) -> Iterator[Window]:
    """Cover a reading from the front. The first window is the one input that the original would build."""
    ids, nodes = reading
    slots = token_slots + node_slots
    first_word = first_node = 0
    while True:
        room = slots - 2 - min(len(nodes) - first_node, node_slots)
        last_word = min(first_word + room, len(ids))
        last_node = min(first_node + slots - 2 - (last_word - first_word), len(nodes))
        shift = 1 - first_word
        placed = [
            Node(
                *((start + shift, end + shift) if first_word <= start and end <= last_word else (0, 0)),
                [source - first_node for source in sources if first_node <= source < last_node],
            )
            for start, end, sources in nodes[first_node:last_node]
        ]
        yield Window([START, *ids[first_word:last_word], END], placed)
        if last_word == len(ids):
            return
        first_word = last_word
        while first_node < len(nodes) and nodes[first_node].start < first_word:
            first_node += 1


def pad(inputs: Sequence[Arrays], slots: int) -> Arrays:
    """Stack inputs into a batch. Padding sees only itself, and nothing else sees it."""
    size = len(inputs)
    batch = Arrays(
        np.full((size, slots), PADDING, dtype=np.int64),
        np.full((size, slots), PADDING, dtype=np.int64),
        np.zeros((size, slots, 2), dtype=np.int64),
        np.tile(np.eye(slots, dtype=np.bool_), (size, 1, 1)),
    )
    for row, one in enumerate(inputs):
        used = len(one.ids)
        batch.ids[row, :used] = one.ids
        batch.positions[row, :used] = one.positions
        batch.spans[row, :used] = one.spans
        batch.visible[row, :used, :used] = one.visible
    return batch


def rounded_up(size: int, step: int) -> int:
    """For few distinct shapes, since torch compiles a kernel for each."""
    return -(-size // step) * step
