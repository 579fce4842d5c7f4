"""Code models that show their evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from flowsift.errors import FlowsiftError

if TYPE_CHECKING:
    from flowsift.flow import data_flow
    from flowsift.model.encoder import Encoder
    from flowsift.reduction import reduce
    from flowsift.tasks.clones import compare, find_clones
    from flowsift.tasks.embed import embed
    from flowsift.tasks.generation.refine import Refiner
    from flowsift.tasks.generation.translate import Translator
    from flowsift.tasks.misuse import find_misuse
    from flowsift.tasks.naming import Namer
    from flowsift.tasks.search import Index

__all__ = [
    "Encoder",
    "FlowsiftError",
    "Index",
    "Namer",
    "Refiner",
    "Translator",
    "compare",
    "data_flow",
    "embed",
    "find_clones",
    "find_misuse",
    "reduce",
]

# Imported on first use, so that `--help` does not wait for numpy and ONNX Runtime.
_HOMES = {
    "Encoder": "flowsift.model.encoder",
    "Index": "flowsift.tasks.search",
    "Namer": "flowsift.tasks.naming",
    "Refiner": "flowsift.tasks.generation.refine",
    "Translator": "flowsift.tasks.generation.translate",
    "compare": "flowsift.tasks.clones",
    "data_flow": "flowsift.flow",
    "find_clones": "flowsift.tasks.clones",
    "find_misuse": "flowsift.tasks.misuse",
    "embed": "flowsift.tasks.embed",
    "reduce": "flowsift.reduction",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'flowsift' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
