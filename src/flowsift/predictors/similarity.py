"""A flowsift encoder predicts nothing by itself. Against a query it scores, and among labels it chooses."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from flowsift.errors import FlowsiftError
from flowsift.syntax.words import split_words

if TYPE_CHECKING:
    from flowsift.model.encoder import Encoder

SCALE = 50  # from cosines to logits, as in the encoder's contrastive training


class QueryScore:
    """How well each program answers a query. Reduce with a `threshold`, and the query as `hint`."""

    def __init__(self, encoder: "Encoder", query: str, language: str | None) -> None:
        if not query.strip():
            raise FlowsiftError("the query is empty")
        self._encoder, self._language = encoder, language
        self._query = encoder.encode_text([query])[0]

    def __call__(self, programs: list[str]) -> list[float]:
        return [float(score) for score in self._encoder.encode_code(programs, self._language) @ self._query]

    def threshold_for(self, code: str, share: float = 0.9) -> float:
        """The score that keeps a share of the code's lead over the empty program. Costs two calls."""
        whole, empty = self([code, ""])
        return min(whole, empty + share * (whole - empty))


class LabelChoice:
    """The probability of each label. Labels are read as words: `hashCode` as "hash code"."""

    def __init__(self, encoder: "Encoder", labels: Sequence[str], language: str | None) -> None:
        self._labels = list(dict.fromkeys(labels))
        if len(self._labels) < 2:
            raise FlowsiftError(f"a choice needs at least 2 different labels, not {len(self._labels)}")
        self._encoder, self._language = encoder, language
        self._scale = SCALE if encoder.config.pooling == "unit" else 1
        self._vectors = encoder.encode_text([" ".join(split_words(label)) or label for label in self._labels])

    def __call__(self, programs: list[str]) -> list[dict[str, float]]:
        logits = self._scale * (self._encoder.encode_code(programs, self._language) @ self._vectors.T).astype(
            float
        )
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return [dict(zip(self._labels, (row / row.sum()).tolist(), strict=True)) for row in odds]
