"""What the tasks that train the encoder have in common: where they start, and what they leave behind."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zlib import crc32

import torch

from flowsift.errors import FlowsiftError
from flowsift.model.checkpoints import load_network, save_network
from flowsift.model.config import HEAD_WIDTH, Config
from flowsift.model.conversion import spot_check
from flowsift.model.export import export_folder
from flowsift.model.locate import locate, weights_file
from flowsift.model.network import Network
from flowsift.model.reading import Reader
from flowsift.model.vocabulary import Vocabulary, bundled_vocabulary, vocabulary_of
from flowsift.training.examples import Example


@dataclass(frozen=True)
class Start:
    name: str
    network: Network
    vocabulary: Vocabulary
    weights: Path | None = None

    @classmethod
    def load(cls, model: str | Path | None) -> "Start":
        weights = weights_file(locate(model))
        name = Path(model).name if model and Path(model).exists() else str(model or "the bundled model")
        network = load_network(weights)
        return cls(name, network, vocabulary_of(weights.parent, network.config.vocabulary_size), weights)

    @classmethod
    def scratch(cls, layers: int, width: int, seed: int) -> "Start":
        if width % HEAD_WIDTH:
            raise FlowsiftError(f"the width must be a multiple of {HEAD_WIDTH}, and {width} is not")
        torch.manual_seed(seed)
        config = Config(
            width=width, layers=layers, heads=width // HEAD_WIDTH, feed_forward=4 * width, reading="flowsift"
        )
        network = Network(config)
        for weight in network.parameters():
            if weight.dim() == 2:
                torch.nn.init.normal_(weight, std=0.02)  # as RoBERTa does
        return cls(f"scratch, {layers} layers of width {width}", network, bundled_vocabulary())

    def reading(self, reading: str | None, token_slots: int | None, node_slots: int | None) -> "Start":
        """Change how the model reads code. None leaves a setting as it is."""
        given: dict[str, Any] = {"reading": reading, "token_slots": token_slots, "node_slots": node_slots}
        config = replace(self.network.config, **{name: it for name, it in given.items() if it is not None})
        self.network.config = config
        return self


class EncoderTask:
    def __init__(
        self, start: Start, examples: Sequence[Example], valid: Iterable[str], tuned_for: str
    ) -> None:
        if not examples:
            raise FlowsiftError("the training data holds no functions")
        self.network = start.network
        self._tuned_for = tuned_for
        self.reader = Reader(self.network.config, start.vocabulary)
        self.examples = examples
        self.facts: dict[str, Any] = {
            "started from": start.name,
            "examples": len(examples),
            "checksum of the examples": checksum(one.query + one.code for one in examples),
            "checksum of the validation data": checksum(valid),
            "languages": ", ".join(sorted({example.language for example in examples})),
            "reading": self.network.config.reading,
            "token slots": self.network.config.token_slots,
            "node slots": self.network.config.node_slots,
        }

    def save(self, folder: Path, step: int) -> None:
        if step:  # the starting weights are tuned for what they were
            self.network.config = replace(self.network.config, tuned_for=self._tuned_for)
        save_network(self.network, self.reader.vocabulary, folder)

    def finish(self, folder: Path) -> None:
        best = load_network(folder)
        best.config = replace(best.config, export_of=spot_check(weights_file(folder)))
        export_folder(best, self.reader.vocabulary, folder)


def checksum(texts: Iterable[str]) -> str:
    total = 0
    for text in texts:
        total = crc32(text.encode(errors="replace"), total)
    return f"{total:08x}"
