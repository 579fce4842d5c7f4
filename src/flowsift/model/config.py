"""A model's shape and how it reads code, stored as a config.json that transformers reads too."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from flowsift.errors import FlowsiftError

FORMAT = 1
HEAD_WIDTH = 64  # in RoBERTa of every size

# Our name for each field that transformers knows as well.
_TRANSFORMERS_NAMES = {
    "vocabulary_size": "vocab_size",
    "width": "hidden_size",
    "layers": "num_hidden_layers",
    "heads": "num_attention_heads",
    "feed_forward": "intermediate_size",
    "positions": "max_position_embeddings",
    "token_types": "type_vocab_size",
    "norm_epsilon": "layer_norm_eps",
}


@dataclass(frozen=True)
class Config:
    """The defaults describe the original GraphCodeBERT, as it is before fine-tuning."""

    vocabulary_size: int = 50265
    width: int = 768
    layers: int = 12
    heads: int = 12
    feed_forward: int = 3072
    positions: int = 514
    token_types: int = 1
    norm_epsilon: float = 1e-5
    reading: Literal["flowsift", "original"] = "original"  # see reading.py and original_reading.py
    token_slots: int = 256  # of one window, with <s> and </s>
    node_slots: int = 64  # 0 switches data flow off
    # The <s> state: at length 1, through dense and tanh, or as it is.
    pooling: Literal["unit", "pooler", "state"] = "unit"
    tuned_for: str = ""
    export_of: str = ""  # a check on the weights that the ONNX file beside them was made from

    def __post_init__(self) -> None:
        if self.reading not in ("flowsift", "original") or self.pooling not in ("unit", "pooler", "state"):
            raise FlowsiftError(f"unknown reading or pooling: {self.reading!r}, {self.pooling!r}")
        if min(self.layers, self.width, self.token_slots - 2) < 1 or self.node_slots < 0:
            raise FlowsiftError("a model needs a layer, a width, three token slots, and no negative size")
        # Code with few nodes fills their slots with sub-words, each of which needs a position.
        if (slots := self.token_slots + self.node_slots) > self.positions - 2:
            raise FlowsiftError(
                f"a window of {slots} slots is past this model's {self.positions - 2} positions"
            )

    @classmethod
    def load(cls, folder: Path) -> "Config":
        path = folder / "config.json"
        try:
            stored = json.loads(path.read_bytes())
            if stored["model_type"] != "roberta":
                raise FlowsiftError(
                    f"{path} describes a {stored['model_type']} model; flowsift needs RoBERTa"
                )
            if (activation := stored.get("hidden_act", "gelu")) != "gelu":
                raise FlowsiftError(f"{path} names the activation {activation}; flowsift needs gelu")
            ours = stored.get("flowsift", {})
            if (version := ours.pop("format", FORMAT)) > FORMAT:
                raise FlowsiftError(
                    f"{path} has format {version} and this flowsift reads {FORMAT}: upgrade it"
                )
            return cls(**{name: stored[theirs] for name, theirs in _TRANSFORMERS_NAMES.items()}, **ours)
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
            raise FlowsiftError(f"{path} is not a model's configuration: {error!r}") from error

    def save(self, folder: Path) -> None:
        ours = asdict(self)
        stored: dict[str, Any] = {theirs: ours.pop(name) for name, theirs in _TRANSFORMERS_NAMES.items()}
        stored |= {"model_type": "roberta", "architectures": ["RobertaModel"], "hidden_act": "gelu"}
        stored |= {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
        stored["flowsift"] = {"format": FORMAT, **ours}
        (folder / "config.json").write_text(json.dumps(stored, indent=2) + "\n")
