"""The network's weights on disk, under the names that transformers and the original scripts give them."""

import pickle
import re
from dataclasses import replace
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from flowsift.errors import FlowsiftError
from flowsift.model.config import HEAD_WIDTH, Config
from flowsift.model.locate import EXPORTED, weights_file
from flowsift.model.network import Network
from flowsift.model.quantised import dequantised_weights
from flowsift.model.vocabulary import Vocabulary

_ROBERTA_NAMES = {
    "embeddings.words": "embeddings.word_embeddings",
    "embeddings.positions": "embeddings.position_embeddings",
    "embeddings.types": "embeddings.token_type_embeddings",
    "embeddings.norm": "embeddings.LayerNorm",
    "project": "attention.self.query attention.self.key attention.self.value",
    "mix": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "output_norm": "output.LayerNorm",
    "pooler": "pooler.dense",
}
_WORDS = "embeddings.word_embeddings.weight"


def load_network(location: Path) -> Network:
    """The network in a model folder or a checkpoint file, in fp32."""
    path = weights_file(location)
    if path.name == EXPORTED:
        return _build(Config.load(path.parent), dequantised_weights(path))
    stored = read_tensors(path)
    prefix = next((name.removesuffix(_WORDS) for name in stored if name.endswith(_WORDS)), None)
    if prefix is None:
        raise FlowsiftError(f"{path} holds no RoBERTa encoder")
    roberta = {
        name.removeprefix(prefix): weight for name, weight in stored.items() if name.startswith(prefix)
    }
    try:
        config = (
            Config.load(path.parent) if path.with_name("config.json").exists() else _infer_config(roberta)
        )
        # Only the original search script saves an encoder, its pooler and nothing else under "encoder.".
        if prefix == "encoder." and len(roberta) == len(stored):
            config = replace(config, pooling="pooler", tuned_for="search")
        with torch.device("meta"):
            names = Network(config).state_dict()
        return _build(
            config, {name: torch.cat([roberta[part] for part in _roberta_names(name)]) for name in names}
        )
    except (KeyError, RuntimeError) as error:
        raise FlowsiftError(f"the weights in {path} do not fit a RoBERTa encoder: {error}") from error


def save_network(network: Network, vocabulary: Vocabulary, folder: Path) -> None:
    weights: dict[str, Tensor] = {}
    for name, weight in network.state_dict().items():
        parts = _roberta_names(name)
        weights |= {
            part: rows.cpu().clone() for part, rows in zip(parts, weight.chunk(len(parts)), strict=True)
        }
    network.config.save(folder)
    vocabulary.save(folder)
    write_tensors(weights, folder / "model.safetensors")


def write_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    """Whole or not at all. safetensors' own writer would make the file readable by its owner alone."""
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.write_bytes(save(tensors, metadata={"format": "pt"}))
    unfinished.replace(path)


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    except (
        SafetensorError,
        pickle.UnpicklingError,
        RuntimeError,
        EOFError,
        OSError,
        KeyError,
        IndexError,
        TypeError,
    ) as error:
        raise FlowsiftError(
            f"{path} is unreadable or damaged, or holds something other than plain weights"
        ) from error


def _build(config: Config, weights: dict[str, Tensor]) -> Network:
    with torch.device("meta"):
        network = Network(config)
    network.load_state_dict(
        {name: weights[name].float().contiguous() for name in network.state_dict()}, assign=True
    )
    return network


def _roberta_names(name: str) -> list[str]:
    """The tensors of a checkpoint that, stacked, make one of ours."""
    match = re.fullmatch(r"(?:layers\.(\d+)\.)?(.+)\.(weight|bias)", name)
    assert match
    layer, module, kind = match.groups()
    prefix = f"encoder.layer.{layer}." if layer else ""
    return [f"{prefix}{part}.{kind}" for part in _ROBERTA_NAMES[module].split()]


def _infer_config(roberta: dict[str, Tensor]) -> Config:
    """The original scripts save weights alone. The number of heads leaves no trace in them."""
    vocabulary_size, width = roberta[_WORDS].shape
    return Config(
        vocabulary_size=vocabulary_size,
        width=width,
        layers=sum(name.endswith("attention.self.query.weight") for name in roberta),
        heads=max(width // HEAD_WIDTH, 1),
        feed_forward=len(roberta["encoder.layer.0.intermediate.dense.weight"]),
        positions=len(roberta["embeddings.position_embeddings.weight"]),
        token_types=len(roberta["embeddings.token_type_embeddings.weight"]),
    )
