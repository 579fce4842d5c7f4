"""The original's network and search, written from its description with torch's own decoder.

It decodes one input at a time and keeps no cache. The tests hold flowsift to its outputs, and speed.py to
its time.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from transformers import RobertaConfig, RobertaModel

from flowsift.model.inputs import END, START, Window


class Original(nn.Module):
    """Its state dict has the layout of the original's checkpoints."""

    def __init__(self, config: RobertaConfig, layers: int = 6, feed_forward: int = 2048) -> None:
        super().__init__()
        width = config.hidden_size
        self.encoder = RobertaModel(config)
        layer = nn.TransformerDecoderLayer(width, config.num_attention_heads, feed_forward)
        self.decoder = nn.TransformerDecoder(layer, layers)
        self.dense = nn.Linear(width, width)
        self.lm_head = nn.Linear(width, config.vocab_size, bias=False)
        self.lm_head.weight = self.encoder.embeddings.word_embeddings.weight
        self.register_buffer("bias", torch.ones(2048, 2048).tril())

    def memory(self, window: Window) -> Tensor:
        ids, positions, spans, visible = map(torch.from_numpy, window.arrays())
        words = self.encoder.embeddings.word_embeddings(ids)
        words = torch.stack([words[start:end].sum(0) / max(end - start, 1) for start, end in spans])
        mask = torch.where(visible, 0.0, -1e4)[None, None]
        return self.encoder(inputs_embeds=words[None], attention_mask=mask, position_ids=positions[None])[0][
            0
        ]

    def next_words(self, paths: Tensor, memory: Tensor, at: int | slice = -1) -> Tensor:
        """Log-probabilities for each hypothesis, from its whole path, after the steps `at`."""
        steps = paths.shape[1]
        states = self.decoder(
            self.encoder.embeddings(paths).transpose(0, 1),
            memory[:, None].repeat(1, len(paths), 1),
            tgt_mask=-1e4 * (1 - self.bias[:steps, :steps]),
        )
        return self.lm_head(self.dense(states)[at].tanh()).log_softmax(-1)

    @torch.no_grad()
    def generate(self, window: Window, beam: int = 10, steps: int = 256) -> tuple[list[int], float] | None:
        memory, every_word = self.memory(window), torch.arange(self.lm_head.out_features)
        return uncached_search(
            lambda paths: (self.next_words(paths, memory), every_word.expand(len(paths), -1)), beam, steps
        )


def uncached_search(
    successors: Callable[[Tensor], tuple[Tensor, Tensor]], beam: int, steps: int
) -> tuple[list[int], float] | None:
    """The best complete hypothesis and its score. `successors` gives each path's scores and their actions."""
    paths, scores = torch.full((beam, 1), START), torch.tensor([0] + [-1e20] * (beam - 1))
    complete, top_has_ended = [], False
    for _ in range(steps):
        odds, actions = successors(paths)
        totals = odds + scores[:, None]
        totals[paths[:, -1] == END] = -1e20
        scores, chosen = totals.flatten().topk(beam)
        paths = torch.cat([paths[chosen // odds.shape[1]], actions.flatten()[chosen, None]], 1)
        complete += [
            (path[1:-1].tolist(), float(score))
            for path, score in zip(paths, scores, strict=True)
            if path[-1] == END
        ]
        top_has_ended |= bool(paths[0, -1] == END)
        if top_has_ended and len(complete) >= beam:
            break
    return max(complete, key=lambda one: one[1], default=None)
