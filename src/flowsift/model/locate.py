"""Find the model that a name stands for: the bundled one, a folder, a checkpoint file or a hub model."""

import os
import re
from pathlib import Path

from flowsift.errors import FlowsiftError, require_extra
from flowsift.model.vocabulary import BUNDLED

EXPORTED = "flowsift.onnx"

# In order of preference. The last is where the original scripts leave their best checkpoint.
_WEIGHTS = ("model.safetensors", "pytorch_model.bin", "model.bin", EXPORTED, "checkpoint-best-*/*model.bin")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def locate(model: str | Path | None) -> Path:
    """A local folder or file. A hub model is downloaded once; after that it needs no network."""
    if model is None:
        return BUNDLED
    path = Path(model).expanduser()
    if path.exists():
        return path.absolute()
    # A mistyped path must not be sent to the hub.
    if isinstance(model, Path) or not _HUB_NAME.fullmatch(model) or path.parent.is_dir():
        raise FlowsiftError(
            f"no model at {model}: give a folder, a checkpoint file or a hub name (owner/name)"
        )
    return _download(model)


def weights_file(location: Path) -> Path:
    if location.is_file():
        return location
    for pattern in _WEIGHTS:
        if found := sorted(location.glob(pattern)):
            return found[0]
    raise FlowsiftError(f"{location} holds no model: expected {' or '.join(_WEIGHTS[:3])}")


def _download(name: str) -> Path:
    require_extra("torch", f"the hub model {name}")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    for weights in _WEIGHTS[:2]:
        cached = [try_to_load_from_cache(name, file) for file in ("config.json", weights)]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent

    def fetch(file: str) -> bool:
        try:
            return bool(hf_hub_download(name, file))
        except RemoteEntryNotFoundError:
            return False

    try:
        config = Path(hf_hub_download(name, "config.json"))
        for file in ("tokenizer.json", "vocab.json", "merges.txt"):
            fetch(file)
        any(fetch(weights) for weights in _WEIGHTS[:2])
    except Exception as error:  # the client's errors share no base class
        reason = str(error).strip().partition("\n")[0]
        raise FlowsiftError(f"{name} is no local path and could not be had from the hub: {reason}") from error
    return config.parent
