"""The graph-guided encoder: RoBERTa, whose input may hold data-flow nodes and whose attention is masked.

Shapes: B inputs, L slots, W the width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from flowsift.model.config import Config


class Embeddings(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        # A dense gradient for every pass would be the whole table, nearly all of it zeros.
        self.words = nn.Embedding(config.vocabulary_size, config.width, sparse=True)
        self.positions = nn.Embedding(config.positions, config.width)
        self.types = nn.Embedding(config.token_types, config.width)
        self.norm = nn.LayerNorm(config.width, config.norm_epsilon)

    def forward(self, ids: Tensor, positions: Tensor, spans: Tensor) -> Tensor:
        # A sub-word's span is its own slot, and a node's is its variable's sub-words.
        slots = torch.arange(ids.shape[1], device=ids.device)
        inside = ((slots >= spans[..., :1]) & (slots < spans[..., 1:])).float()  # B x L x L
        words = inside @ self.words(ids) / inside.sum(-1, keepdim=True).clamp(min=1)
        states: Tensor = self.norm(words + self.positions(positions) + self.types.weight[0])
        return states


class Attention(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (
            torch.unflatten(part, -1, (self.heads, -1)).transpose(1, 2) for part in (query, key, value)
        )
        # Written out, since on a CPU torch's fused kernel makes a training step 1.5x as long.
        scores = (query * query.shape[-1] ** -0.5) @ key.mT + bias.to(query.dtype)  # B x heads x L x L
        mixed: Tensor = scores.softmax(-1) @ value
        return mixed.transpose(1, 2).flatten(2)


class Layer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.project = nn.Linear(config.width, 3 * config.width)  # queries, keys and values
        self.attention = Attention(config.heads)
        self.mix = nn.Linear(config.width, config.width)
        self.attention_norm = nn.LayerNorm(config.width, config.norm_epsilon)
        self.up = nn.Linear(config.width, config.feed_forward)
        self.down = nn.Linear(config.feed_forward, config.width)
        self.output_norm = nn.LayerNorm(config.width, config.norm_epsilon)

    def forward(self, states: Tensor, bias: Tensor, first_only: bool) -> Tensor:
        query, key, value = self.project(states).chunk(3, dim=-1)
        if first_only:
            states, query, bias = states[:, :1], query[:, :1], bias[:, :, :1]
        states = self.attention_norm(states + self.mix(self.attention(query, key, value, bias)))
        output: Tensor = self.output_norm(states + self.down(functional.gelu(self.up(states))))
        return output


class Network(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.embeddings = Embeddings(config)
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.layers))
        self.pooler = nn.Linear(config.width, config.width) if config.pooling == "pooler" else None

    def states(
        self, ids: Tensor, positions: Tensor, spans: Tensor, visible: Tensor, first_only: bool = False
    ) -> Tensor:
        """The last layer's states, B x L x W. `first_only` computes that layer for <s> alone."""
        states: Tensor = self.embeddings(ids, positions, spans)
        bias = torch.where(visible, 0.0, -1e4)[:, None]  # B x 1 x L x L, the same for every head
        for number, layer in enumerate(self.layers, 1):
            states = layer(states, bias, first_only and number == len(self.layers))
        return states

    def forward(self, ids: Tensor, positions: Tensor, spans: Tensor, visible: Tensor) -> Tensor:
        """One vector for each input, B x W."""
        first = self.states(ids, positions, spans, visible, first_only=True)
        if self.config.pooling == "state":
            return first[:, 0]
        pooled = self.pooler(first).tanh() if self.pooler else functional.normalize(first, dim=-1)
        return pooled[:, 0]
