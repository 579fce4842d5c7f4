"""The paper's pair classifier, as the base install runs it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from flowsift.model.clones import HEAD
from flowsift.model.encoder import Encoder
from flowsift.model.inputs import Reading, Window, windows
from flowsift.model.reading import Reader
from flowsift.model.runtime import in_streams
from flowsift.tasks.clones.matcher import Floats, Matcher, Pairs, Snippet, read_arrays, sigmoid
from flowsift.tasks.clones.settings import OTHER, CloneSettings

_PAIRS_AT_ONCE = 4096


def pair_window(reader: Reader, snippet: Snippet, settings: CloneSettings) -> Window:
    """The front of a function, cut as the original's clone script cuts it."""
    ids, nodes = reader.code(*snippet)
    room = settings.token_slots + settings.node_slots - min(len(nodes), settings.node_slots)
    kept = min(room, reader.config.positions - 2) - 3
    return next(windows(Reading(ids[:kept], nodes), settings.token_slots, settings.node_slots))


class PairClassifier(Matcher[Floats]):
    def __init__(self, folder: Path) -> None:
        self.settings = CloneSettings.load(folder)
        self._encoder = Encoder.load(folder)
        self._head = read_arrays(folder / HEAD)

    def read(self, snippets: Sequence[Snippet]) -> list[Floats]:
        """A function's share in the head's first layer: as the first of a pair, and as the second."""
        encoder, halves = self._encoder, np.stack(np.hsplit(self._head["dense.weight"], 2))

        def read_one(snippet: Snippet) -> Floats:
            shares: Floats = halves @ encoder.encode_window(
                pair_window(encoder.reader, snippet, self.settings)
            )
            return shares

        # The first alone, since it loads what the streams share.
        return [*map(read_one, snippets[:1]), *in_streams(read_one, snippets[1:])]

    def probabilities(self, read: Sequence[Floats], pairs: Pairs) -> NDArray[np.float64]:
        """The head's answer depends on the order, so this is the mean over both."""
        return (self.in_order(read, pairs) + self.in_order(read, [pair[::-1] for pair in pairs])) / 2

    def in_order(self, read: Sequence[Floats], pairs: Pairs) -> NDArray[np.float64]:
        head, log_odds = self._head, np.empty(len(pairs))
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = pairs[start : start + _PAIRS_AT_ONCE]
            hidden = np.tanh(
                [read[first][0] + read[second][1] + head["dense.bias"] for first, second in some]
            )
            logits = hidden.astype(np.float64) @ head["out_proj.weight"].T + head["out_proj.bias"]
            log_odds[start : start + len(some)] = logits[:, 1] - logits[:, 0]
        return sigmoid(self.settings.scale * log_odds + self.settings.offsets[OTHER])
