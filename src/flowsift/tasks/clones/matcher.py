"""What every clone model offers: it reads each function once, and then scores any pairs of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from flowsift.errors import FlowsiftError
from flowsift.tasks.clones.settings import CloneSettings

Floats = NDArray[np.float32]
Pairs = Sequence[tuple[int, int]]
Read = TypeVar("Read")


class Snippet(NamedTuple):
    """A function, or a whole program."""

    code: str
    language: str


class Matcher(ABC, Generic[Read]):
    settings: CloneSettings

    @abstractmethod
    def read(self, snippets: Sequence[Snippet]) -> list[Read]: ...

    @abstractmethod
    def probabilities(self, read: Sequence[Read], pairs: Pairs) -> NDArray[np.float64]:
        """That each pair are clones, in whichever order they are given."""


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        return load_file(path)
    except (SafetensorError, OSError) as error:
        raise FlowsiftError(f"{path} is missing or damaged: restore it") from error


def unit(vector: NDArray[Any]) -> Floats:
    return np.asarray(vector / max(float(vector @ vector) ** 0.5, 1e-9), np.float32)


def sigmoid(log_odds: NDArray[Any]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -log_odds.astype(np.float64)))


def logit(probability: float) -> float:
    kept = min(max(probability, 1e-15), 1 - 1e-15)
    return float(np.log(kept / (1 - kept)))
