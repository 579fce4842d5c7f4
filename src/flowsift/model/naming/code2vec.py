"""code2vec (Alon et al., 2019): attention over embedded (token, path, token) triples; a name is one class."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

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
from flowsift.model.naming.methods import HEIGHT
from flowsift.model.naming.settings import RESERVED, NamerSettings

PATH_ROWS = 16381  # paths are hashed into a table of this prime size


class Code2Vec(nn.Module):
    def __init__(self, settings: NamerSettings) -> None:
        super().__init__()
        width = settings.width
        self.tokens = table(len(settings.inputs), width // 2)
        self.paths = table(PATH_ROWS, width // 4)
        self.combine = nn.Linear(width + width // 4, width)
        self.attend = nn.Linear(width, 1, bias=False)
        self.names = nn.Linear(width, len(settings.outputs))

    def forward(self, slots: Tensor, paths: Tensor, leaves: Tensor, ancestries: Tensor) -> Names:
        scores, attention = self._scores(slots, paths, leaves, ancestries)
        scores = scores + (torch.arange(scores.shape[1], device=scores.device) < len(RESERVED)) * NEVER
        best = scores.log_softmax(1).topk(min(SUGGESTIONS, scores.shape[1]))
        return Names(best.indices[..., None], best.values, attention)

    def loss(self, slots: Tensor, paths: Tensor, leaves: Tensor, ancestries: Tensor, names: Tensor) -> Tensor:
        return cross_entropy(self._scores(slots, paths, leaves, ancestries)[0], names[:, 0])

    def _scores(
        self, slots: Tensor, paths: Tensor, leaves: Tensor, ancestries: Tensor
    ) -> tuple[Tensor, Tensor]:
        tokens = slots[..., 0].clamp(min=0)  # one slot for each leaf
        tokens = forget_some(tokens) if self.training else tokens
        ends = self.tokens(tokens.gather(1, paths[..., :2].clamp(min=0).flatten(1)))
        weights = ancestries.new_tensor([pow(1009, step + 1, PATH_ROWS) for step in range(HEIGHT)])
        hashes = halves((ancestries * weights).cumsum(1)[..., None], paths, leaves)
        between = self.paths((hashes[:, :, 0, 0] * 4099 + hashes[:, :, 1, 0]) % PATH_ROWS)
        triples = torch.cat([ends.view(*between.shape[:2], -1), between], 2)
        contexts = self.combine(dropout(triples, self.training)).tanh()  # [methods, paths, width]
        attention = (self.attend(contexts).mT + padding_bias(paths)).softmax(2)
        return self.names((attention @ contexts)[:, 0]).float(), attention[:, 0]
