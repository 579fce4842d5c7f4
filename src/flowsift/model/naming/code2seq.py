"""code2seq (Alon et al., 2019): sums of words and an LSTM along each path; a decoder spells the name.

Two departures let it learn from little data on a processor. The LSTM reads a path from each end up to its
top, so that one pass serves all the paths from leaves with the same ancestry. And the decoder can copy a word
of the method as well as pick one from its vocabulary.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad

from flowsift.model.naming.layers import (
    NEVER,
    SUGGESTIONS,
    Names,
    dropout,
    forget_some,
    halves,
    padding_bias,
    table,
)
from flowsift.model.naming.paths import NAME_WORDS, PADDING
from flowsift.model.naming.settings import END, NAME, RESERVED, UNKNOWN, NamerSettings

HEADS = 2


class Encoded(NamedTuple):
    contexts: Tensor  # [methods, paths, width]
    path_bias: Tensor  # [methods, 1, paths]
    keys: Tensor  # [methods, slots, width / 2]
    slot_bias: Tensor  # [methods, 1, slots]
    words: Tensor  # [methods, 1, slots]: the output id that copying a slot gives
    before: Tensor  # the same for the slot before it, within its leaf


class Lstm(nn.Module):
    """The recurrent half of an LSTM. The caller projects the inputs, all steps in one product."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.recur = nn.Linear(width, 4 * width, bias=False)

    def forward(self, projected: Tensor, state: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        write, keep, show, new = (projected + self.recur(state)).sigmoid().chunk(4, -1)
        cell = keep * cell + write * (2 * new - 1)
        return show * cell.tanh(), cell

    def unroll(self, projected: Tensor, state: Tensor) -> Tensor:
        """[steps, rows, 4 * width] to [rows, steps, width]."""
        states, cell = [], state
        for step in projected.unbind():
            state, cell = self(step, state, cell)
            states.append(state)
        return torch.stack(states, 1)


class PathEncoder(nn.Module):
    def __init__(self, settings: NamerSettings) -> None:
        super().__init__()
        width, half, quarter = settings.width, settings.width // 2, settings.width // 4
        self.words = table(len(settings.inputs), half)
        self.symbols = table(len(settings.symbols), 4 * quarter, spread=1)
        self.climb = Lstm(quarter)
        self.combine = nn.Linear(2 * (half + quarter), width)
        self.norm = nn.LayerNorm(width)
        self.around = nn.Linear(width, half)
        self.key = nn.Linear(2 * half, half)
        self.places = nn.Linear(2, half)

    def forward(self, slots: Tensor, paths: Tensor, leaves: Tensor, ancestries: Tensor) -> Encoded:
        inputs, outputs, owners = slots.unbind(2)
        inputs = inputs.clamp(min=0)
        words = self.words(forget_some(inputs) if self.training else inputs)
        # Products with these two masks gather and sum, at a fraction of the cost of indexing.
        numbers = torch.arange(leaves.shape[1], device=leaves.device)
        tokens = (owners[:, None] == numbers[:, None]).float() @ words  # [methods, leaves, half]
        dtype = tokens.dtype
        in_leaf = (owners[..., None] == numbers).to(dtype)  # [methods, slots, leaves]
        at_end = (paths[..., :2, None] == numbers).to(dtype)  # [methods, paths, 2, leaves]

        symbols = self.symbols(ancestries.T).to(dtype)
        climbed = self.climb.unroll(symbols, symbols.new_zeros(symbols.shape[1], symbols.shape[2] // 4))
        ends = torch.unflatten(at_end.flatten(1, 2) @ dropout(tokens, self.training), 1, (-1, 2))
        joined = torch.cat([ends, halves(climbed, paths, leaves)], 3).flatten(2)
        contexts = gelu(self.norm(self.combine(joined)))

        touches = at_end.sum(2).mT
        around = self.around(touches @ contexts) / touches.sum(2, keepdim=True).clamp(min=1)
        inner = owners == pad(owners, (1, 0), value=PADDING)[:, :-1]  # not the first word of its leaf
        places = torch.stack([inner, pad(inner, (0, 1))[:, 1:]], 2).to(dtype)
        words = words.to(dtype)
        pairs = torch.cat([words, pad(words, (0, 0, 1, 0))[:, :-1] * places[..., :1]], 2)
        keys = gelu(self.key(pairs) + self.places(places) + in_leaf @ around)
        before = pad(outputs, (1, 0))[:, :-1].masked_fill(~inner, PADDING)
        slot_bias = (outputs[:, None] < len(RESERVED)) * NEVER
        return Encoded(contexts, padding_bias(paths), keys, slot_bias, outputs[:, None], before[:, None])


class Code2Seq(nn.Module):
    def __init__(self, settings: NamerSettings) -> None:
        super().__init__()
        width, half = settings.width, settings.width // 2
        self.known = len(settings.outputs)
        self.encoder = PathEncoder(settings)
        self.begin = nn.Linear(width, width)
        self.said = table(self.known, half)
        self.hear = nn.Linear(2 * half, 4 * width)
        self.spell = Lstm(width)
        self.ask = nn.Linear(width, HEADS * width)
        self.mix = nn.Linear((HEADS + 1) * width, width)
        self.norm = nn.LayerNorm(width)
        self.decide = nn.Linear(width, 2 * half)
        self.habits = nn.Linear(width, 2)
        self.pick = nn.Linear(half, self.known)

    def forward(self, slots: Tensor, paths: Tensor, leaves: Tensor, ancestries: Tensor) -> Names:
        """A beam search. The beams of a method take the place that its steps have in training."""
        encoded = self.encoder(slots, paths, leaves, ancestries)
        state = cell = self._first_state(encoded)[:, None]
        ids = slots.new_full((slots.shape[0], 1, 1), NAME)  # [methods, beams, steps so far]
        totals, seen = torch.zeros_like(ids[..., 0], dtype=torch.float32), torch.zeros_like(encoded.path_bias)
        for step in range(NAME_WORDS):
            last = ids[..., -1]
            state, cell = self.spell(self._heard(encoded, last), state, cell)
            used = (ids[..., None] == encoded.words[:, None]).any(2)
            scores, attention = self._scores(encoded, state, last, used)
            ended = (last == END)[..., None]
            options = totals[..., None] + self._next_words(encoded, scores, ended, may_end=step > 0)
            totals, best = options.flatten(1).topk(SUGGESTIONS)
            beams = best // options.shape[2]
            words = (best - beams * options.shape[2])[..., None]
            state, cell, ids, seen, attention = (
                part.gather(1, beams[..., None].expand(-1, -1, part.shape[2]))
                for part in (state, cell, ids, seen, attention)
            )
            ids, seen = torch.cat([ids, words], 2), seen + attention * (words != END)
        return Names(ids[..., 1:], totals, seen[:, 0] / seen[:, 0].sum(1, keepdim=True))

    def loss(self, slots: Tensor, paths: Tensor, leaves: Tensor, ancestries: Tensor, names: Tensor) -> Tensor:
        encoded = self.encoder(slots, paths, leaves, ancestries)
        wanted = names.clamp(min=END)[..., None]
        last = pad(wanted[:, :-1, 0], (1, 0), value=NAME)
        states = self.spell.unroll(self._heard(encoded, last).transpose(0, 1), self._first_state(encoded))
        scores, _ = self._scores(encoded, states, last, (last[..., None] == encoded.words).cumsum(1) > 0)
        chances = scores.softmax(2)
        picked = chances.gather(2, wanted.clamp(max=self.known - 1)) * (wanted < self.known)
        copied = (chances[..., self.known :] * (wanted == encoded.words)).sum(2)
        return -torch.log(picked[..., 0] + copied + 1e-9).masked_fill(names == PADDING, 0).sum(1).mean()

    def _first_state(self, encoded: Encoded) -> Tensor:
        state: Tensor = self.begin(encoded.path_bias.softmax(2) @ encoded.contexts)[:, 0].tanh()
        return state

    def _heard(self, encoded: Encoded, last: Tensor) -> Tensor:
        """The last word, and the places where the method has it."""
        places = (last[..., None] == encoded.words).float()
        found = (places / places.sum(2, keepdim=True).clamp(min=1)) @ encoded.keys
        word = self.said(last.masked_fill(last >= self.known, UNKNOWN))
        heard: Tensor = self.hear(torch.cat([word.to(found.dtype), found], 2))
        return heard

    def _scores(self, encoded: Encoded, states: Tensor, last: Tensor, used: Tensor) -> tuple[Tensor, Tensor]:
        """For each known word and then each slot; and the attention to each path."""
        methods, steps, width = states.shape
        questions = self.ask(states).view(methods, steps * HEADS, width) * width**-0.25
        attention = (questions @ encoded.contexts.mT + encoded.path_bias).softmax(2)
        answers = (attention @ encoded.contexts).view(methods, steps, HEADS * width)
        thought = gelu(self.norm(self.mix(dropout(torch.cat([states, answers], 2), self.training))))
        to_pick, to_copy = self.decide(thought).chunk(2, 2)
        go_on, repeat = (4 * self.habits(thought)).chunk(2, 2)
        copies = to_copy @ encoded.keys.mT + go_on * (last[..., None] == encoded.before) + repeat * used
        scores = torch.cat([self.pick(to_pick).float(), copies + encoded.slot_bias], 2)
        return scores, attention.view(methods, steps, HEADS, -1).mean(2)

    def _next_words(self, encoded: Encoded, scores: Tensor, ended: Tensor, may_end: bool) -> Tensor:
        """Log probabilities by output id. A word's chances of being picked and being copied add up."""
        chances = scores.softmax(2)
        ids = torch.arange(chances.shape[2], device=chances.device)
        copied = encoded.words.clamp(min=NAME).expand(-1, chances.shape[1], -1)
        chances = (chances * (ids < self.known)).scatter_add(2, copied, chances[..., self.known :])
        banned = (ids < len(RESERVED)) & (ids != END) if may_end else ids < len(RESERVED)
        return torch.where(ended, (ids != END) * NEVER, chances.log().clamp(min=NEVER) + banned * NEVER)
