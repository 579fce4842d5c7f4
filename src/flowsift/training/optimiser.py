"""AdamW, and Muon for the hidden matrices of a model that asks for it."""

from typing import Any

import torch
from torch import nn

_SMALLEST_SIDE = 32  # below it a matrix is a head or a gate
_MOST_OBLONG = 8  # above it a matrix is a table of words


class Optimiser:
    def __init__(self, model: nn.Module, decay: float, muon: bool) -> None:
        weights = {id(weight): weight for weight in model.parameters() if weight.requires_grad}
        hidden = [weights.pop(id(weight)) for weight in _hidden_matrices(model)] if muon else []
        groups = [
            {"params": [weight for weight in weights.values() if weight.dim() > 1], "weight_decay": decay},
            {"params": [weight for weight in weights.values() if weight.dim() <= 1], "weight_decay": 0},
        ]
        self._parts: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, fused=True)]
        if hidden:  # scaled so that one rate suits both
            self._parts.append(torch.optim.Muon(hidden, weight_decay=decay, adjust_lr_fn="match_rms_adamw"))

    def step(self, rate: float) -> None:
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = rate
            part.step()
            part.zero_grad()

    def state_dict(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)


def _hidden_matrices(model: nn.Module) -> list[torch.Tensor]:
    tables = {id(part.weight) for part in model.modules() if isinstance(part, nn.Embedding)}
    matrices = {id(part.weight): part.weight for part in model.modules() if isinstance(part, nn.Linear)}
    return [
        weight
        for key, weight in matrices.items()
        if weight.requires_grad
        and key not in tables
        and min(weight.shape) >= max(_SMALLEST_SIDE, max(weight.shape) / _MOST_OBLONG)
    ]
