"""Vectors for code and text, on ONNX Runtime."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from flowsift.errors import FlowsiftError, require_extra
from flowsift.model.config import Config
from flowsift.model.conversion import exported_folder, fingerprint
from flowsift.model.inputs import Window
from flowsift.model.locate import EXPORTED, locate
from flowsift.model.reading import Reader
from flowsift.model.runtime import import_runtime, in_streams, open_session
from flowsift.model.vocabulary import vocabulary_of
from flowsift.syntax import get_language

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Vectors = NDArray[np.float32]


class Encoder:
    """A query's score for a piece of code is the dot product of their vectors."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name
        self.config = Config.load(folder)
        self.dimension = self.config.width
        self.identity = fingerprint(folder / EXPORTED)

    @classmethod
    def load(cls, model: str | Path | None = None, device: str = "cpu") -> "Encoder":
        """The bundled model, or a hub name, a folder, or a checkpoint of the original scripts.

        `device` is "cpu", or "cuda" or "cuda:N" for a GPU.
        """
        name = str(model or "bundled")
        if device == "cpu":
            return cls(exported_folder(locate(model)), name)
        require_extra("torch", f"the device {device}")
        from flowsift.model.gpu import TorchEncoder, gpu

        return TorchEncoder(locate(model), name, gpu(device))

    def require_search(self) -> None:
        if self.config.tuned_for != "search":
            raise FlowsiftError(
                f"{self.name} was never tuned for search, so its ranking would mean nothing. Tune it with: "
                f"flowsift corpus DIR -o corpus && flowsift train search corpus --model {self.name} -o tuned"
            )

    def encode_code(
        self, functions: Sequence[str], language: str | Sequence[str | None] | None = "python"
    ) -> Vectors:
        """`language` is one for all, one for each, or None for code that is to be read as plain text."""
        _check_texts(functions)
        languages = [language] * len(functions) if language is None or isinstance(language, str) else language
        if len(languages) != len(functions):
            raise FlowsiftError(f"there are {len(functions)} functions but {len(languages)} languages")
        for name in filter(None, {language} if isinstance(language, str) else set(languages)):
            get_language(name)
        return self._encode(functions, languages)

    def encode_text(self, queries: Sequence[str]) -> Vectors:
        return self.encode_code(queries, None)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Load the weights on another core while the block runs. It must not encode."""
        import_runtime()  # here, since an import on the other thread would wait for this one at every step
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: self._session)
            yield

    def encode_window(self, window: Window) -> Vectors:
        feed = {name: array[None] for name, array in window.arrays()._asdict().items()}
        vector: Vectors = self._session.run(None, feed)[0][0]
        return vector

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.config, vocabulary_of(self.folder, self.config.vocabulary_size))

    def _encode(self, functions: Sequence[str], languages: Sequence[str | None]) -> Vectors:
        reader, _ = self.reader, self._session  # built here, or each thread would build its own
        vectors = np.empty((len(functions), self.dimension), dtype=np.float32)

        def encode(row: int) -> None:
            windows = list(reader.windows(reader.code(functions[row], languages[row])))
            vectors[row] = self._joined(windows, [self.encode_window(window) for window in windows])

        in_streams(encode, range(len(functions)))
        return vectors

    def _joined(self, windows: Sequence[Window], vectors: Sequence[Vectors]) -> Vectors:
        if len(vectors) == 1:
            return vectors[0]
        mean: Vectors = np.average(vectors, axis=0, weights=[len(window.ids) for window in windows])
        return mean / np.linalg.norm(mean) if self.config.pooling == "unit" else mean

    @cached_property
    def _session(self) -> "InferenceSession":
        return open_session(self.folder / EXPORTED)


def _check_texts(texts: Sequence[str]) -> None:
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise FlowsiftError("pass a list of strings, even for one")
