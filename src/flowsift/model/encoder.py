"""Vectors for code and text, on ONNX Runtime."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from flowsift.errors import FlowsiftError
from flowsift.model.config import Config
from flowsift.model.conversion import exported_folder, fingerprint
from flowsift.model.inputs import Reading, Window
from flowsift.model.locate import EXPORTED, locate
from flowsift.model.reading import Reader
from flowsift.model.vocabulary import vocabulary_of
from flowsift.syntax import get_language

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Vectors = NDArray[np.float32]

_WITH_VNNI = frozenset({"AVX512_CLX", "AVX512_ICL"})  # processor families, as numpy names them


class Encoder:
    """A query's score for a piece of code is the dot product of their vectors."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name
        self.config = Config.load(folder)
        self.dimension = self.config.width
        self.identity = fingerprint(folder / EXPORTED)

    @classmethod
    def load(cls, model: str | Path | None = None) -> Self:
        """The bundled model, or a hub name, a folder, or a checkpoint of the original scripts."""
        return cls(exported_folder(locate(model)), str(model or "bundled"))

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
        reader = self.reader
        return self._encode(lambda row: reader.code(functions[row], languages[row]), len(functions))

    def encode_text(self, queries: Sequence[str]) -> Vectors:
        return self.encode_code(queries, None)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Load the weights on another core while the block runs. It must not encode."""
        _import_runtime()  # here, since an import on the other thread would wait for this one at every step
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

    def _encode(self, read: Callable[[int], Reading], count: int) -> Vectors:
        vectors = np.empty((count, self.dimension), dtype=np.float32)
        rows = iter(range(count))
        _ = self._session  # built here, or each thread would build its own

        def stream() -> None:
            for row in rows:
                vectors[row] = self._encode_reading(read(row))

        # One single-threaded stream a core is 1.5x as fast as spreading each input over the cores.
        helpers = min(cores(), count) - 1
        with ThreadPoolExecutor(max(helpers, 1)) as pool:
            others = [pool.submit(stream) for _ in range(helpers)]
            try:
                stream()
            finally:
                for _ in rows:  # after an error or Ctrl-C, leave the others nothing to do
                    pass
            for other in others:
                other.result()
        return vectors

    def _encode_reading(self, reading: Reading) -> Vectors:
        windows = list(self.reader.windows(reading))
        vectors = [self.encode_window(window) for window in windows]
        if len(vectors) == 1:
            return vectors[0]
        mean: Vectors = np.average(vectors, axis=0, weights=[len(window.ids) for window in windows])
        return mean / np.linalg.norm(mean) if self.config.pooling == "unit" else mean

    @cached_property
    def _session(self) -> "InferenceSession":
        onnxruntime = _import_runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # a failure is raised; it need not be printed as well
        # On x86 without VNNI the quickest 8-bit kernels saturate. The exact ones take 1.4 times as long.
        if _WITH_VNNI.isdisjoint(np.show_config("dicts")["SIMD Extensions"].get("found", ())):
            options.add_session_config_entry("session.x64quantprecision", "1")
        try:
            return onnxruntime.InferenceSession(
                self.folder / EXPORTED,
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is the slower one
            )
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise FlowsiftError(
                f"{self.folder / EXPORTED} is damaged: restore it, or delete it to have it rebuilt"
            ) from error


def _import_runtime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = import_module("onnxruntime")
    runtime.disable_telemetry_events()
    return runtime


def _check_texts(texts: Sequence[str]) -> None:
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise FlowsiftError("pass a list of strings, even for one")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
