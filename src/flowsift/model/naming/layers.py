"""What code2vec and code2seq share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from flowsift.model.naming.paths import PADDING
from flowsift.model.naming.settings import RESERVED, UNKNOWN

SUGGESTIONS = 5
NEVER = -1e4  # a score that loses every softmax, in any precision
INPUT_DROPOUT, DROPOUT = 0.1, 0.1


class Names(NamedTuple):
    ids: Tensor  # [methods, suggestions, pieces], the likeliest first
    log_probabilities: Tensor  # [methods, suggestions]
    attention: Tensor  # [methods, paths], for the first suggestion


def table(rows: int, width: int, spread: float = 0.3) -> nn.Embedding:
    embedding = nn.Embedding(rows, width)
    nn.init.normal_(embedding.weight, std=spread)
    return embedding


def forget_some(ids: Tensor) -> Tensor:
    """Make some pieces unknown throughout a method, as they will be in a project that is new to the model."""
    lots = torch.rand(len(ids), 64, device=ids.device).gather(1, ids % 64)
    return ids.masked_fill((lots < INPUT_DROPOUT) & (ids >= len(RESERVED)), UNKNOWN)


def dropout(states: Tensor, training: bool) -> Tensor:
    """One mask for all the rows of a method: drawing one for each row takes longer than the layer itself."""
    return states * nn.functional.dropout(torch.ones_like(states[:, :1]), DROPOUT) if training else states


def padding_bias(rows: Tensor) -> Tensor:
    """[methods, rows, fields] to [methods, 1, rows], to add to scores."""
    return (rows[:, None, :, 0] == PADDING) * NEVER


def halves(by_step: Tensor, paths: Tensor, leaves: Tensor) -> Tensor:
    """What [ancestries, steps, width] holds for the two halves of each path: [methods, paths, 2, width]."""
    paths = paths.clamp(min=0)
    ancestries = leaves.gather(1, paths[..., :2].flatten(1)).flatten()
    rows = ancestries * by_step.shape[1] + paths[..., 2:].flatten()
    return by_step.flatten(0, 1).index_select(0, rows).view(paths.shape[0], -1, 2, by_step.shape[2])
