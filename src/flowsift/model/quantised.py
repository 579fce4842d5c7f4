"""8-bit stand-ins for the network's modules, which export to ONNX Runtime's integer kernels.

Those kernels give all activations one scale, and a few channels of a trained Transformer are a hundred
times the rest: quantised as they are, vectors keep a cosine of only 0.96. So the largest channels stay in
floating point, and the others hand a part of their range over to the weights, where each row has a scale.
"""

from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn
from torch.onnx.ops import symbolic

OUTLIERS = 16
SMOOTHING = 0.3


def quantise_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scales = matrix.abs().amax(1).clamp(min=1e-12) / 127
    return (matrix / scales[:, None]).round().to(torch.int8), scales


class QuantisedEmbedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        integers, scales = quantise_rows(embedding.weight)
        self.integers, self.scales = nn.Buffer(integers), nn.Buffer(scales[:, None])

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.integers).float() * nn.functional.embedding(ids, self.scales)


class CompactLinear(nn.Module):
    """8 bits on disk only: ONNX Runtime multiplies the weights out once, as it loads them."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        integers, scales = quantise_rows(linear.weight)
        self.integers, self.scales = nn.Buffer(integers), nn.Buffer(scales[:, None])
        self.bias = linear.bias

    def forward(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.integers.float() * self.scales, self.bias)


class QuantisedLinear(nn.Module):
    def __init__(self, linear: nn.Linear, peaks: Tensor) -> None:
        """`peaks` holds the largest magnitude that each input channel reached on sample code."""
        super().__init__()
        outliers = peaks.topk(min(OUTLIERS, len(peaks) // 2)).indices
        ranges = peaks.clamp(min=0.1) ** SMOOTHING
        integers, scales = quantise_rows(linear.weight * ranges.index_fill(0, outliers, 0))
        self.damping = nn.Buffer((1 / ranges).index_fill(0, outliers, 0))
        self.integers, self.scales = nn.Buffer(integers.T.contiguous()), nn.Buffer(scales)
        self.outliers, self.exact = nn.Buffer(outliers), nn.Buffer(linear.weight[:, outliers].T.contiguous())
        self.bias = linear.bias

    def forward(self, states: Tensor) -> Tensor:
        bulk = symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (states * self.damping, self.integers, self.scales, None, self.bias),
            dtype=torch.float32,
            shape=(*states.shape[:-1], len(self.scales)),
            version=1,
        )
        return bulk + states.index_select(-1, self.outliers) @ self.exact


class FusedAttention(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        return symbolic(
            "com.microsoft::MultiHeadAttention",
            (query, key, value, None, None, bias),
            {"num_heads": self.heads},
            dtype=torch.float32,
            shape=query.shape,
            version=1,
        )


def dequantised_weights(path: Path) -> dict[str, Tensor]:
    """The fp32 weights that an exported network stands for, among its constants, to train it further."""
    stored = {one.name: torch.tensor(to_array(one)) for one in onnx.load(path).graph.initializer}
    weights = dict(stored)
    for module in (name.removesuffix(".integers") for name in stored if name.endswith(".integers")):
        integers, scales = stored[f"{module}.integers"], stored[f"{module}.scales"]
        if f"{module}.outliers" in stored:
            weight = integers.T * scales[:, None] * stored[f"{module}.damping"]
            weight[:, stored[f"{module}.outliers"]] = stored[f"{module}.exact"].T
        else:
            weight = integers * scales
        weights[f"{module}.weight"] = weight
    return weights
