"""The original's sequence-to-sequence network, which writes sub-words. Shapes are those of decoder.py."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from flowsift.model.generation.beam import WIDEST_BEAM
from flowsift.model.generation.decoder import HIDDEN, Decoder, causal
from flowsift.model.inputs import FIRST_POSITION, PADDING
from flowsift.model.network import Network


class TextNetwork(nn.Module):
    def __init__(self, encoder: Network, decoder: Decoder) -> None:
        super().__init__()
        self.encoder, self.decoder = encoder, decoder
        self.dense = nn.Linear(encoder.config.width, encoder.config.width)
        encoder.embeddings.words.sparse = False  # it is the output layer too

    def encode(
        self, ids: Tensor, positions: Tensor, spans: Tensor, visible: Tensor, traits: Tensor
    ) -> tuple[Tensor, ...]:
        """The context that `step` takes."""
        return positions, *self.decoder.source_entries(self.encoder.states(ids, positions, spans, visible))

    def step(self, actions: Tensor, sees: Tensor, past: Tensor, *context: Tensor) -> tuple[Tensor, ...]:
        """The best successors of each action with their log-probabilities, and the entries for the cache."""
        odds, entries = self._decode(actions, sees, past, *context)
        return *odds.topk(WIDEST_BEAM), entries

    def forward(self, actions: Tensor, *source: Tensor) -> Tensor:
        """The log-probability of each action but the first, B x Q."""
        given = actions[:, :-1]
        odds, _ = self._decode(given, causal(given), self.decoder.no_past(given), *self.encode(*source))
        return odds.gather(-1, actions[:, 1:, None])[..., 0]

    def _decode(self, actions: Tensor, sees: Tensor, past: Tensor, *context: Tensor) -> tuple[Tensor, Tensor]:
        table = self.encoder.embeddings
        places = sees.long().sum(-1) - 1 + FIRST_POSITION
        states = table.norm(table.words(actions) + table.positions(places) + table.types.weight[0])
        bias = torch.where(sees, 0.0, HIDDEN)[:, None]
        states, entries = self.decoder(states, past, bias, context[1:], context[0] != PADDING)
        return functional.linear(self.dense(states).tanh(), table.words.weight).float().log_softmax(
            -1
        ), entries
