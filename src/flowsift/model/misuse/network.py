"""An encoder of slots, and the head that scores every use with every variable.

The two pointers are read from those scores: their sums over variables point at the wrong use, and that
use's own scores at the variable that belongs there.

Shapes: B functions, L slots, V variables, P pairs of a use and a variable, W the width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.onnx.ops import symbolic

from flowsift.model.config import Config
from flowsift.model.network import Layer

HEAD_WIDTH = 32
PAIR_WIDTH = 96
_FARTHEST = 16  # slots; all longer distances are alike
_BIAS_GAIN = 8  # a bias has to reach several units, in steps that suit the other weights


class GuidedLayer(nn.Module):
    """The encoder's layer, with a bias on each head for each distance and each kind of relation."""

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        heads = width // HEAD_WIDTH
        self.layer = Layer(Config(width=width, heads=heads, feed_forward=2 * width))
        nearness = -torch.arange(-_FARTHEST, _FARTHEST + 1).abs() / 2.0 ** torch.arange(heads)[:, None] / 2
        self.by_distance = nn.Parameter(nearness / _BIAS_GAIN)
        self.by_relation = nn.Parameter(torch.randn(heads, relations) / _BIAS_GAIN)

    def bias(self, relations: Tensor, distances: Tensor, padding: Tensor) -> Tensor:
        """B x heads x L x L."""
        weights = (_BIAS_GAIN * self.by_relation).expand(relations.shape[0], -1, -1)
        related = torch.unflatten(weights @ relations.flatten(2), 2, distances.shape)
        near = (_BIAS_GAIN * self.by_distance).index_select(1, distances.flatten())
        near = torch.unflatten(near, 1, distances.shape)
        biased: Tensor = related + near.to(related.dtype) + padding.to(related.dtype)
        return biased

    def attention(self, states: Tensor, bias: Tensor) -> Tensor:
        """B x L x L, the mean of the heads."""
        query, key, _ = self.layer.project(states).unflatten(-1, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        weights: Tensor = (query @ key.mT * HEAD_WIDTH**-0.5 + bias).softmax(-1).mean(1)
        return weights


class Transformer(nn.Module):
    def __init__(self, width: int, layers: int, relations: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(GuidedLayer(width, relations) for _ in range(layers))

    def forward(self, states: Tensor, relations: Tensor, present: Tensor) -> tuple[Tensor, Tensor | None]:
        """The states, and outside training the last layer's attention."""
        at = torch.arange(states.shape[1], device=states.device)
        distances = (at - at[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        padding = torch.where(present, 0.0, -1e4)[:, None, None]
        relations, attention = relations.to(states.dtype), None
        for guided in self.layers:
            assert isinstance(guided, GuidedLayer)
            bias = guided.bias(relations, distances, padding)
            if guided is self.layers[-1] and not self.training:
                attention = guided.attention(states, bias)
            states = guided.layer(states, bias, False)
        return states, attention


class Recurrent(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.cells = nn.LSTM(width, width // 2, layers, batch_first=True, bidirectional=True)
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, relations: Tensor, present: Tensor) -> tuple[Tensor, None]:
        read = self._exported(states) if torch.onnx.is_in_onnx_export() else self.cells(states)[0]
        return self.norm(states + read), None

    def _exported(self, states: Tensor) -> Tensor:
        """ONNX's own operator, since the export of torch's is fixed to the length of the sample."""
        hidden = self.cells.hidden_size

        def both_ways(name: str) -> Tensor:
            weights = torch.stack([getattr(self.cells, name), getattr(self.cells, f"{name}_reverse")])
            entering, forgetting, cell, leaving = weights.chunk(4, 1)
            return torch.cat([entering, leaving, forgetting, cell], 1)

        states = states.transpose(0, 1)
        for layer in range(self.cells.num_layers):
            biases = torch.cat([both_ways(f"bias_ih_l{layer}"), both_ways(f"bias_hh_l{layer}")], 1)
            states = symbolic(
                "LSTM",
                (states, both_ways(f"weight_ih_l{layer}"), both_ways(f"weight_hh_l{layer}"), biases),
                {"hidden_size": hidden, "direction": "bidirectional"},
                dtype=states.dtype,
                shape=(states.shape[0], 2, states.shape[1], hidden),
            )
            states = states.transpose(1, 2).flatten(2)
        return states.transpose(0, 1)


class MisuseNetwork(nn.Module):
    def __init__(self, encoder: Transformer | Recurrent, width: int, buckets: int, facts: int) -> None:
        super().__init__()
        self.words = nn.Embedding(buckets, width)
        with torch.no_grad():
            self.words.weight.mul_(0.05)
        self.own_facts = nn.Linear(facts, width)
        self.norm = nn.LayerNorm(width)
        self.encoder = encoder
        self.as_use = nn.Linear(width, 2 * PAIR_WIDTH)
        self.as_variable = nn.Linear(width, 2 * PAIR_WIDTH)
        self.pair_facts = nn.Linear(facts, PAIR_WIDTH)
        self.hidden = nn.Linear(PAIR_WIDTH, PAIR_WIDTH)
        self.fit = nn.Linear(PAIR_WIDTH, 1, bias=False)

    def forward(
        self,
        buckets: Tensor,
        relations: Tensor,
        members: Tensor,
        facts: Tensor,
        slots: Tensor,
        variables: Tensor,
        written: Tensor,
        own_facts: Tensor,
    ) -> tuple[Tensor, ...]:
        """For each pair, the log of how much likelier the code is with that variable than as it is written.

        Outside training, a Transformer's attention follows.
        """
        known = self.own_facts(own_facts)
        states = self.norm(self._embed(buckets).to(known.dtype) + known)
        states, attention = self.encoder(states, relations, buckets[..., 0] > 0)

        use, use_gate = self.as_use(states).flatten(0, 1).index_select(0, slots).chunk(2, -1)
        pooled = self.as_variable(members @ states).flatten(0, 1)
        variable, variable_gate = pooled.index_select(0, variables).chunk(2, -1)
        pairs = self.pair_facts(facts) + use + variable + use_gate * variable_gate  # P x PAIR_WIDTH
        fit = self.fit(pairs + functional.relu(self.hidden(functional.relu(pairs))))[:, 0].float()
        gain = fit - fit.index_select(0, written)
        return (gain,) if attention is None else (gain, attention)

    def _embed(self, buckets: Tensor) -> Tensor:
        if not self.training:  # as the export needs it
            summed: Tensor = self.words(buckets).sum(2)
            return summed
        bags = functional.embedding_bag(buckets.flatten(0, 1), self.words.weight, mode="sum")
        return bags.view(*buckets.shape[:2], -1)
