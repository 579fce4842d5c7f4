"""The paper's clone classifier: two functions are encoded apart, and a small head reads both <s> states."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from flowsift.errors import FlowsiftError
from flowsift.model.checkpoints import read_tensors, write_tensors
from flowsift.model.clones import HEAD
from flowsift.model.network import Network

DROPOUT = 0.1


class PairHead(nn.Module):
    """Its weights have the names that the original gives them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dense = nn.Linear(2 * width, width)
        self.out_proj = nn.Linear(width, 2)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        hidden = self.dense(dropout(torch.cat([first, second], -1), DROPOUT, self.training)).tanh()
        logits: Tensor = self.out_proj(dropout(hidden, DROPOUT, self.training))
        return logits

    def save(self, folder: Path) -> None:
        weights = {
            f"{name}.{kind}": getattr(layer, kind).detach().cpu()
            for name, layer in self.named_children()
            for kind in ("weight", "bias")
        }
        write_tensors(weights, folder / HEAD)


def load_head(weights: Path) -> PairHead | None:
    """The head beside an encoder's weights or, in a checkpoint of the original scripts, among them."""
    if weights.with_name(HEAD).exists():
        stored = read_tensors(weights.with_name(HEAD))
    elif weights.suffix == ".onnx":
        return None
    else:
        whole = read_tensors(weights)
        stored = {
            name.removeprefix("classifier."): whole[name] for name in whole if name.startswith("classifier.")
        }
    if (dense := stored.get("dense.weight")) is None or dense.shape != (len(dense), 2 * len(dense)):
        return None
    head = PairHead(len(dense))
    try:
        head.load_state_dict(stored)
    except RuntimeError as error:
        raise FlowsiftError(f"the clone head of {weights} is incomplete: {error}") from error
    return head


def for_pairs(network: Network) -> Network:
    """The head reads the <s> state as it is."""
    network.pooler = None
    network.config = replace(network.config, pooling="state", tuned_for="clones")
    return network
