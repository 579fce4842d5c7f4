"""Where the encoder looks.

Its exported attention is one fused kernel that keeps the weights to itself. So a copy of the network also
gives out each layer's queries and keys, and the weights are worked out from those.
"""

import numpy as np
import onnx
from numpy.typing import NDArray

from flowsift.model.encoder import Encoder
from flowsift.model.inputs import Window
from flowsift.model.locate import EXPORTED
from flowsift.model.runtime import open_session
from flowsift.syntax import Span


class AttentionProbe:
    def __init__(self, encoder: Encoder) -> None:
        self._reader, self._heads = encoder.reader, encoder.config.heads
        network = onnx.load(encoder.folder / EXPORTED)
        layers = (node for node in network.graph.node if node.op_type == "MultiHeadAttention")
        self._outputs = [name for layer in layers for name in layer.input[:2]]
        network.graph.output.extend(onnx.ValueInfoProto(name=name) for name in self._outputs)
        self._session = open_session(encoder.folder / EXPORTED, network.SerializeToString())

    def __call__(self, code: str, language: str | None) -> list[tuple[Span, float]]:
        """The attention of <s>, which gives the vector, to each sub-word; the mean over layers and heads."""
        weights: list[float] = []
        for window in self._reader.windows(self._reader.code(code, language)):
            slots = self._of_slots(window) * len(window.ids)  # as windows are weighed in the vector
            for weight, node in zip(slots[len(window.ids) :], window.nodes, strict=True):
                slots[node.start : node.end] += weight / max(node.end - node.start, 1)
            weights += slots[1 : len(window.ids) - 1].tolist()
        return list(zip(self._reader.sources(code, language), weights, strict=True))

    def _of_slots(self, window: Window) -> NDArray[np.float32]:
        feed = {name: array[None] for name, array in window.arrays()._asdict().items()}
        found = self._session.run(self._outputs, feed)
        queries = np.stack([one[0, 0].reshape(self._heads, -1) for one in found[::2]])
        keys = np.stack([one[0].reshape(len(window), self._heads, -1) for one in found[1::2]])
        scores = np.einsum("lhw,lshw->lhs", queries, keys) * queries.shape[-1] ** -0.5  # <s> sees every slot
        odds = np.exp(scores - scores.max(-1, keepdims=True))
        mean: NDArray[np.float32] = (odds / odds.sum(-1, keepdims=True)).mean((0, 1))
        return mean
