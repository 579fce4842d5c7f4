"""Run exported networks on ONNX Runtime: one single-threaded stream for each core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from flowsift.cores import cores
from flowsift.errors import FlowsiftError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

T = TypeVar("T")
R = TypeVar("R")

_WITH_VNNI = frozenset({"AVX512_CLX", "AVX512_ICL"})  # processor families, as numpy names them


def import_runtime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    runtime = import_module("onnxruntime")
    runtime.disable_telemetry_events()
    return runtime


def open_session(path: Path, edited: bytes | None = None) -> "InferenceSession":
    """Threads may share it. `edited` is a changed copy of the file, to be run in its place."""
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # a failure is raised; it need not be printed as well
    # On x86 without VNNI the quickest 8-bit kernels saturate. The exact ones take 1.4 times as long.
    if _WITH_VNNI.isdisjoint(np.show_config("dicts")["SIMD Extensions"].get("found", ())):
        options.add_session_config_entry("session.x64quantprecision", "1")
    try:
        return onnxruntime.InferenceSession(
            edited or path,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused kernel is the slower one
        )
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise FlowsiftError(f"{path} is missing or damaged: restore it") from error


def in_streams(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`map` on a thread for each core, which is 1.5x as fast as spreading each input over the cores."""
    results: dict[int, R] = {}
    rows = iter(range(len(items)))

    def stream() -> None:
        try:
            for row in rows:
                results[row] = work(items[row])
        finally:
            for _ in rows:  # after an error or Ctrl-C, leave the others nothing to do
                pass

    helpers = min(cores(), len(items)) - 1
    with ThreadPoolExecutor(max(helpers, 1)) as pool:
        others = [pool.submit(stream) for _ in range(helpers)]
        stream()
        for other in others:
            other.result()
    return [results[row] for row in range(len(items))]
