"""Static vectors: a text is the weighted sum of its sub-words' rows in a table.

A sketch costs far less than an encoding and knows nothing of order or data flow. It only has to get the
right code onto the shortlist.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from flowsift.model.vocabulary import BUNDLED, bundled_vocabulary
from flowsift.syntax.words import split_words

SKETCH = "sketch.safetensors"


def bag(words: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The distinct sub-words of a text, and their weights: saying a word again adds less each time."""
    counts = Counter(chain.from_iterable(map(_sub_words, words)))
    ids = np.fromiter(counts, np.int64, len(counts))
    return ids, np.sqrt(np.fromiter(counts.values(), np.float32, len(counts)))


@lru_cache(maxsize=200_000)
def _sub_words(word: str) -> list[int]:
    return bundled_vocabulary().sub_words(" " + word[:40])


class Sketcher:
    def __init__(self, path: Path) -> None:
        stored = load_file(path)
        self._rows = stored[
            "rows"
        ]  # each sub-word's row; those that no lower-case word has share an empty one
        self._integers, self._scales = stored["integers"], stored["scales"]
        self.dimension: int = self._integers.shape[1]
        self.identity = f"{crc32(self._scales.tobytes()):08x}"

    @staticmethod
    @cache
    def load() -> "Sketcher":
        return Sketcher(BUNDLED / SKETCH)

    def sketch(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.sketch_words([split_words(text) for text in texts])

    def sketch_words(self, texts: Sequence[Sequence[str]]) -> NDArray[np.float32]:
        """Rows of length 1, or of zeros for a text with no words."""
        vectors = np.empty((len(texts), self.dimension), dtype=np.float32)
        for vector, words in zip(vectors, texts, strict=True):
            ids, weights = bag(words)
            rows = self._rows[ids]
            vector[:] = (weights * self._scales[rows]) @ self._integers[rows].astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
        return vectors
