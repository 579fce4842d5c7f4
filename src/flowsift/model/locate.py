"""Find the model that a name stands for: the bundled one, a folder, a checkpoint file or a hub model."""

import re
from pathlib import Path

from flowsift.errors import FlowsiftError, require_extra
from flowsift.model.config import Config
from flowsift.model.vocabulary import BUNDLED

EXPORTED = "flowsift.onnx"

# In order of preference. The last is where the original scripts leave their best checkpoint.
_WEIGHTS = ("model.safetensors", "pytorch_model.bin", "model.bin", EXPORTED, "checkpoint-best-*/*model.bin")
_VOCABULARY = ("tokenizer.json", "vocab.json", "merges.txt")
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
    from huggingface_hub import constants

    # Not by its environment variable, which the client has read already if transformers came first.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        return _cached(name) or _fetched(name)
    except FlowsiftError:
        raise
    except Exception as error:  # the client's errors share no base class
        reason = str(error).strip().partition("\n")[0]
        raise FlowsiftError(f"{name} is no local path and could not be had from the hub: {reason}") from error


def _cached(name: str) -> Path | None:
    """Other programs share the cache, and may have left weights there without their vocabulary."""
    from huggingface_hub import try_to_load_from_cache

    files = ("config.json", *_WEIGHTS[:2], *_VOCABULARY)
    found = {file: try_to_load_from_cache(name, file) for file in files}  # None if nobody has asked for it
    present = {file for file, path in found.items() if isinstance(path, str)}
    knows_vocabulary = _VOCABULARY[0] in present or all(found[file] is not None for file in _VOCABULARY)
    if "config.json" in present and present.intersection(_WEIGHTS) and knows_vocabulary:
        return Path(str(found["config.json"])).parent
    return None


def _fetched(name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    folder = Path(hf_hub_download(name, "config.json")).parent
    Config.load(folder)  # refuses another architecture before its gigabytes arrive

    def fetch(file: str) -> bool:
        try:  # The folder is named after its commit, which the other files must be of too.
            return bool(hf_hub_download(name, file, revision=folder.name))
        except RemoteEntryNotFoundError:
            return False

    for file in _VOCABULARY:
        fetch(file)
    any(map(fetch, _WEIGHTS[:2]))
    return folder
