"""The encoder on torch, in fp32 and in batches, for GPUs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch

from flowsift.errors import FlowsiftError
from flowsift.model.batches import vectors
from flowsift.model.checkpoints import load_network
from flowsift.model.conversion import fingerprint
from flowsift.model.encoder import Encoder, Vectors
from flowsift.model.inputs import Window
from flowsift.model.locate import weights_file

_WINDOWS_AT_ONCE = 1024  # each has a mask of up to 0.4 MB


def gpu(name: str) -> torch.device:
    if not (match := re.fullmatch(r"cuda(?::([0-9]{1,4}))?", name)):
        raise FlowsiftError(f"unknown device {name!r}; choose cpu, cuda or cuda:N")
    if (number := int(match[1] or 0)) >= (count := torch.cuda.device_count()):
        raise FlowsiftError(f"there is no device {name}: torch {torch.__version__} sees {count} GPUs here")
    return torch.device("cuda", number)


class TorchEncoder(Encoder):
    def __init__(self, location: Path, name: str, device: torch.device) -> None:
        weights = weights_file(location)
        self._network = load_network(weights).to(device).eval()
        self.folder, self.name, self.config = weights.parent, name, self._network.config
        self.dimension = self.config.width
        self.identity = f"{fingerprint(weights)}-torch"

    @contextmanager
    def loading(self) -> Iterator[None]:
        yield

    def encode_window(self, window: Window) -> Vectors:
        return next(self._encode_windows(iter([window])))

    def _encode(self, functions: Sequence[str], languages: Sequence[str | None]) -> Vectors:
        covers = [
            list(self.reader.windows(reading)) for reading in map(self.reader.code, functions, languages)
        ]
        encoded = self._encode_windows(chain.from_iterable(covers))
        joined = [self._joined(windows, list(islice(encoded, len(windows)))) for windows in covers]
        return np.array(joined, dtype=np.float32).reshape(len(functions), self.dimension)

    def _encode_windows(self, windows: Iterator[Window]) -> Iterator[Vectors]:
        while inputs := [window.arrays() for window in islice(windows, _WINDOWS_AT_ONCE)]:
            with torch.inference_mode():
                batch = vectors(self._network, inputs)
            yield from batch.cpu().numpy()
