"""The network that writes edits. It is small, and is told what a large one learns from its data.

Shapes are those of decoder.py; V is the vocabulary's size.
"""

from contextlib import nullcontext
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from flowsift.model.config import Config
from flowsift.model.generation.beam import WIDEST_BEAM
from flowsift.model.generation.decoder import DROPOUT, HIDDEN, Decoder, causal
from flowsift.model.generation.notation import FIRST_STAND_IN, FIRST_WORD, KEEP, SKIP, TAKE, Action
from flowsift.model.generation.pieces import FORMS
from flowsift.model.generation.roles import DEPTH, TRAIT_ROWS
from flowsift.model.inputs import END, FIRST_POSITION, PADDING
from flowsift.model.network import Attention, Network

_REACH = 24  # slots further apart than this are all just "far" to the encoder
_BEHIND, _AHEAD = 3, 12  # the same for a slot's distance from the cursor
_CUES = _BEHIND + _AHEAD + 3
_POINTERS = 3  # where keeping stops, where skipping stops, what to copy


class _Odds(NamedTuple):
    """Log-probabilities of what comes next."""

    words: Tensor  # B x Q x V, written or copied; TAKE and END too, but not KEEP and SKIP
    moves: Tensor  # B x Q x 2L: KEEP up to each slot, then SKIP up to each


class _FloatAttention(Attention):
    """On a CPU, torch compiles a bf16 kernel for each new shape, which costs more than it saves here."""

    def forward(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False) if torch.is_autocast_enabled("cpu") else nullcontext():
            return super().forward(query.float(), key.float(), value.float(), bias)


class EditNetwork(nn.Module):
    def __init__(self, encoder: Network, decoder: Decoder) -> None:
        super().__init__()
        config: Config = encoder.config
        width, self.size = config.width, config.vocabulary_size
        self.encoder, self.decoder = encoder, decoder
        for layer in (*encoder.layers, *decoder.layers):
            layer.attention = _FloatAttention(config.heads)
        self.traits = nn.Embedding(TRAIT_ROWS, width)
        self.neighbours = nn.Linear(2 * width, width)
        slopes = 0.5 * 0.25 ** torch.arange(config.heads)[:, None]  # each head starts with its own reach
        self.nearness = nn.Parameter(-slopes * torch.arange(-_REACH, _REACH + 1).abs())
        self.sameness = nn.Parameter(torch.arange(config.heads)[:, None, None] / config.heads * 3)
        self.slopes = nn.Buffer(slopes[..., None], persistent=False)
        self.forms = nn.Embedding(FORMS, width)
        self.at_cursor, self.step_norm = nn.Linear(width, width), nn.LayerNorm(width)
        self.write = nn.Linear(width, self.size)
        self.point, self.cues = nn.Linear(width, _POINTERS * width), nn.Linear(width, _POINTERS * _CUES)
        self.form_of_step, self.form_of_word = nn.Linear(width, width), nn.Linear(width, FORMS)
        self.drop = nn.Dropout(DROPOUT)

    def encode(
        self, ids: Tensor, positions: Tensor, spans: Tensor, visible: Tensor, traits: Tensor
    ) -> tuple[Tensor, ...]:
        """The context that `step` takes."""
        is_code = (positions >= FIRST_POSITION)[..., None]
        states = self.encoder.embeddings(ids, positions, spans) + self.traits(traits).sum(2)
        beside = functional.pad(states * is_code, (0, 0, 1, 1))
        states = self.drop(states + self.neighbours(torch.cat([beside[:, :-2], beside[:, 2:]], -1)))
        slots = torch.arange(ids.shape[1], device=ids.device)
        apart = (slots - slots[:, None]).clamp(-_REACH, _REACH) + _REACH
        near = self.nearness.index_select(1, apart.flatten()).view(-1, *apart.shape)
        same = (ids[:, :, None] == ids[:, None])[:, None]
        bias = torch.where(
            visible[:, None], (near + same * self.sameness) * (is_code & is_code.mT)[:, None], HIDDEN
        )
        for layer in self.encoder.layers:
            states = layer(states, bias, False)
        return ids, positions, traits[..., DEPTH], states, *self.decoder.source_entries(states)

    def step(self, actions: Tensor, sees: Tensor, past: Tensor, *context: Tensor) -> tuple[Tensor, ...]:
        """The best successors of each action with their log-probabilities, and the entries for the cache."""
        states, odds, entries = self._decode(actions, sees, past, *context)
        scores, words = odds.words.topk(WIDEST_BEAM)
        forms = torch.arange(FORMS, device=actions.device)
        ends = (words == END)[..., None]
        formed = self._forms(states[:, :, None], words)
        formed = scores[..., None] + torch.where(ends, (forms > 0) * HIDDEN, formed)
        cursor = Action.unpack(actions, self.size).cursor[..., None] + (words == TAKE)
        written = torch.where(ends, END, Action(words[..., None], forms, cursor[..., None]).pack(self.size))
        stops = torch.arange(context[0].shape[1], device=actions.device) - 1
        moves = torch.cat([Action(move, 0, stops).pack(self.size) for move in (KEEP, SKIP)])
        scores, best = torch.cat([formed.flatten(2), odds.moves], -1).topk(WIDEST_BEAM)
        return (
            scores,
            torch.cat([written.flatten(2), moves.expand_as(odds.moves)], -1).gather(-1, best),
            entries,
        )

    def forward(self, actions: Tensor, *source: Tensor) -> Tensor:
        """The log-probability of each action but the first, B x Q."""
        given, wanted = actions[:, :-1], Action.unpack(actions[:, 1:], self.size)
        states, odds, _ = self._decode(
            given, causal(given), self.decoder.no_past(given), *self.encode(*source)
        )
        form = _pick(self._forms(states, wanted.word), wanted.form) * (wanted.word != END)
        move = _pick(odds.moves, wanted.cursor + 1 + (wanted.word == SKIP) * source[0].shape[1])
        moved = (wanted.word == KEEP) | (wanted.word == SKIP)
        return torch.where(moved, move, _pick(odds.words, wanted.word) + form)

    def _decode(
        self, actions: Tensor, sees: Tensor, past: Tensor, *context: Tensor
    ) -> tuple[Tensor, _Odds, Tensor]:
        ids, positions, depths, memory, *sources = context
        last = Action.unpack(actions, self.size)
        offsets = torch.arange(ids.shape[1], device=ids.device) - (last.cursor[..., None] + 1)  # B x Q x L
        states = self.encoder.embeddings.words(last.word) + self.forms(last.form)
        states = self.step_norm(states + self.at_cursor((offsets == 0).to(memory.dtype) @ memory))
        seen = sees.long().cumsum(-1)
        recency = torch.where(sees[:, None], (seen - seen[..., -1:])[:, None] * self.slopes, HIDDEN)
        states, entries = self.decoder(self.drop(states), past, recency, tuple(sources), positions != PADDING)

        queries = self.point(states).unflatten(-1, (_POINTERS, -1)).flatten(1, 2)
        pointed = (queries @ memory.mT).unflatten(1, (-1, _POINTERS)).float() * memory.shape[-1] ** -0.5
        cues = self.cues(states).unflatten(-1, (_POINTERS, -1)).float()
        distance = (offsets.clamp(-_BEHIND, _AHEAD) + _BEHIND)[:, :, None].expand_as(pointed)
        follows = functional.pad(ids[:, :-1], (1, 0))[:, None] == last.word[..., None]
        level = depths[:, None] == depths.gather(1, last.cursor + 1)[..., None]
        pointed = pointed + cues.gather(-1, distance)  # B x Q x pointers x L
        pointed = pointed + cues[..., -2:-1] * follows[:, :, None] + cues[..., -1:] * level[:, :, None]
        ahead = (offsets > 0) & (positions >= FIRST_POSITION)[:, None]
        return states, self._odds(self.write(states).float(), pointed, ids, ahead), entries

    def _odds(self, written: Tensor, pointed: Tensor, ids: Tensor, ahead: Tensor) -> _Odds:
        words = torch.arange(self.size, device=ids.device)
        unwritable = (words < KEEP) | ((words >= FIRST_STAND_IN) & (words < FIRST_WORD))
        exhausted = ahead.long().sum(-1, keepdim=True) == 0
        written = written + HIDDEN * (unwritable | (exhausted & (words == TAKE)))
        copied = pointed[:, :, 2] + HIDDEN * (ids < FIRST_STAND_IN)[:, None]
        shares = torch.cat([written, copied], -1).softmax(-1)
        shares = shares[..., : self.size].scatter_add(
            -1, ids[:, None].expand_as(copied), shares[..., self.size :]
        )
        chosen = shares.clamp(min=1e-30).log()
        # A move passes slot after slot until one stops it, so what is learnt on short code holds for long.
        stops, ahead = pointed[:, :, :2] - 3, ahead[:, :, None]
        passed = chosen[..., KEEP : SKIP + 1, None] - (functional.softplus(stops) * ahead).cumsum(-1)
        moves = torch.where(ahead, passed + stops, HIDDEN).flatten(2)
        chosen = torch.where((shares == 0) | (words == KEEP) | (words == SKIP), HIDDEN, chosen)
        return _Odds(torch.where(words == END, passed[:, :, 0, -1:], chosen), moves)

    def _forms(self, states: Tensor, words: Tensor) -> Tensor:
        both = functional.relu(self.form_of_step(states) + self.encoder.embeddings.words(words))
        forms: Tensor = self.form_of_word(both).float().log_softmax(-1)
        return forms

    def initialise(self) -> None:
        """For training from scratch. A position that no training input reaches adds nothing."""
        embeddings = self.encoder.embeddings
        for table, spread in ((embeddings.words, 0.3), (self.traits, 0.3), (self.forms, 0.3)):
            nn.init.normal_(table.weight, std=spread)
        for table in (embeddings.positions, embeddings.types):
            nn.init.zeros_(table.weight)


def _pick(scores: Tensor, index: Tensor) -> Tensor:
    return scores.gather(-1, index[..., None])[..., 0]
