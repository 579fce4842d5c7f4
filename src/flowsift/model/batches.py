"""Run inputs of unequal length through the network with next to no padding."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from flowsift.model.inputs import Arrays, pad, rounded_up
from flowsift.model.network import Network

# Slots in one pass: what stays in a processor's cache, and what keeps a GPU busy.
_SLOTS = {"cpu": 1536, "cuda": 32768}
_LENGTH_STEP = 8  # few distinct shapes, since torch compiles a kernel for each


def groups(inputs: Sequence[Arrays], device: torch.device) -> Iterator[tuple[list[int], list[Tensor]]]:
    """Inputs of like length, as their indices and the network's arguments."""
    waiting = sorted(range(len(inputs)), key=lambda row: -len(inputs[row].ids))
    while waiting:
        slots = rounded_up(len(inputs[waiting[0]].ids), _LENGTH_STEP)
        size = max(_SLOTS[device.type] // slots, 1)
        rows, waiting = waiting[:size], waiting[size:]
        yield (
            rows,
            [torch.from_numpy(array).to(device) for array in pad([inputs[row] for row in rows], slots)],
        )


def device_of(network: Network) -> torch.device:
    return network.embeddings.words.weight.device


def vectors(network: Network, inputs: Sequence[Arrays]) -> Tensor:
    order, parts = [], []
    for rows, arguments in groups(inputs, device_of(network)):
        order += rows
        parts.append(network(*arguments))
    return torch.cat(parts).float()[torch.tensor(order).argsort()]
