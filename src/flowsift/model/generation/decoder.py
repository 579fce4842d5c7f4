"""The Transformer decoder. Its weights have the shapes and the meaning of torch.nn.TransformerDecoder's.

Shapes: B inputs of L slots, Q steps decoded at once, S steps decoded before, W the width. The Q steps are
a whole target in training. In a search they are the latest step of each hypothesis, and all hypotheses of an
input share one cache, in which each sees its own ancestors: so nothing is copied when a beam forks.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from flowsift.model.network import Attention

HIDDEN = -1e4  # added to the score of what must get no attention, or no probability
DROPOUT = 0.1


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, feed_forward: int) -> None:
        super().__init__()
        self.attention = Attention(heads)
        self.own_query, self.own_entry = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.own_mix, self.own_norm = nn.Linear(width, width), nn.LayerNorm(width)
        self.source_query, self.source_entry = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.source_mix, self.source_norm = nn.Linear(width, width), nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, feed_forward), nn.Linear(feed_forward, width)
        self.output_norm = nn.LayerNorm(width)
        self.drop = nn.Dropout(DROPOUT)

    def forward(
        self, states: Tensor, past: Tensor, own_bias: Tensor, source: Tensor, source_bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        """An entry is a key and its value, side by side. Gives the new states and their entries."""
        entries = self.own_entry(states)
        own = torch.cat([past.to(entries.dtype), entries], 1)
        mixed = self.attention(self.own_query(states), *own.chunk(2, -1), own_bias)
        states = self.own_norm(states + self.drop(self.own_mix(mixed)))
        mixed = self.attention(self.source_query(states), *source.chunk(2, -1), source_bias)
        states = self.source_norm(states + self.drop(self.source_mix(mixed)))
        return self.output_norm(states + self.drop(self.down(functional.relu(self.up(states))))), entries


class Decoder(nn.Module):
    def __init__(self, layers: int, width: int, heads: int, feed_forward: int) -> None:
        super().__init__()
        self.width = width
        self.layers = nn.ModuleList(DecoderLayer(width, heads, feed_forward) for _ in range(layers))

    def source_entries(self, memory: Tensor) -> list[Tensor]:
        """For each layer, B x L x 2W."""
        return [layer.get_submodule("source_entry")(memory) for layer in self.layers]

    def no_past(self, actions: Tensor) -> Tensor:
        return torch.zeros(len(actions), 0, len(self.layers), 2 * self.width, device=actions.device)

    def forward(
        self, states: Tensor, past: Tensor, own_bias: Tensor, sources: tuple[Tensor, ...], filled: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`past` is B x S x layers x 2W, and so are the entries given back, with Q for S."""
        source_bias = torch.where(filled, 0.0, HIDDEN)[:, None, None]
        added = []
        for number, (layer, source) in enumerate(zip(self.layers, sources, strict=True)):
            states, entries = layer(states, past[:, :, number], own_bias, source, source_bias)
            added.append(entries)
        return states, torch.stack(added, 2)


def causal(actions: Tensor) -> Tensor:
    """What each step of whole targets sees, B x Q x Q."""
    size, steps = actions.shape
    return torch.ones(size, steps, steps, dtype=torch.bool, device=actions.device).tril()
