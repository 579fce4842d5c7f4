"""A generation model in torch: made anew, read from a folder or a checkpoint, saved and exported."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from flowsift.errors import FlowsiftError
from flowsift.model.checkpoints import load_network, read_tensors, write_tensors
from flowsift.model.config import Config
from flowsift.model.export import export_module
from flowsift.model.generation.beam import Array
from flowsift.model.generation.decoder import Decoder
from flowsift.model.generation.edit_network import EditNetwork
from flowsift.model.generation.generator import Generator
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.notation import (
    FIRST_WORD,
    MAX_ACTIONS,
    EditNotation,
    Notation,
    TextNotation,
    stack,
)
from flowsift.model.generation.settings import ENCODE, STEP, GenerationSettings
from flowsift.model.generation.text_network import TextNetwork
from flowsift.model.inputs import FIRST_POSITION, Arrays
from flowsift.model.locate import weights_file
from flowsift.model.network import Network
from flowsift.model.quantised import dequantised_weights
from flowsift.model.task_folder import task_of
from flowsift.model.vocabulary import vocabulary_of

WEIGHTS = "generation.safetensors"

_ORIGINAL_NAMES = {
    "self_attn.out_proj": "own_mix",
    "multihead_attn.out_proj": "source_mix",
    "linear1": "up",
    "linear2": "down",
    "norm1": "own_norm",
    "norm2": "source_norm",
    "norm3": "output_norm",
}
_FIRST_OF_DECODER = "decoder.layers.0.linear1.weight"


@dataclass(frozen=True)
class Model:
    network: EditNetwork | TextNetwork
    settings: GenerationSettings
    notation: Notation

    @classmethod
    def around(cls, encoder: Network, settings: GenerationSettings, notation: Notation) -> Self:
        """With a new decoder."""
        config = encoder.config
        if not settings.words and config.positions < MAX_ACTIONS + FIRST_POSITION:
            raise FlowsiftError(f"{config.positions} positions are too few to write {MAX_ACTIONS} sub-words")
        decoder = Decoder(settings.decoder_layers, config.width, config.heads, settings.decoder_feed_forward)
        return cls((EditNetwork if settings.words else TextNetwork)(encoder, decoder), settings, notation)

    @classmethod
    def scratch(cls, words: list[str], layers: int, width: int) -> Self:
        """A model that edits."""
        if width % 16:
            raise FlowsiftError(f"the width must be a multiple of 16, and {width} is not")
        shape = {"width": width, "layers": layers, "heads": 4, "feed_forward": width * 8 // 3}
        config = Config(FIRST_WORD + len(words), **shape, positions=578, reading="flowsift", token_slots=512)  # type: ignore[arg-type]
        settings = GenerationSettings(max(layers // 2, 1), config.feed_forward, words=words)
        model = cls.around(Network(config), settings, EditNotation(config, words))
        assert isinstance(model.network, EditNetwork)
        model.network.initialise()
        return model

    @classmethod
    def load(cls, location: Path) -> Self:
        """A generation model, an original checkpoint, or an encoder, which gets the original's decoder."""
        if task_of(location) is None:
            weights = weights_file(location)
            if weights.suffix != ".onnx" and _FIRST_OF_DECODER in read_tensors(weights):
                return cls.from_original(weights)
            encoder = load_network(weights)
            encoder.config, encoder.pooler = replace(encoder.config, reading="flowsift", pooling="unit"), None
            settings = GenerationSettings(max(encoder.config.layers // 2, 1), encoder.config.width * 8 // 3)
            return cls.around(encoder, settings, _text_notation(encoder, weights))
        settings = GenerationSettings.load(location)
        notation = settings.notation(location)
        model = cls.around(Network(notation.config), settings, notation)
        if (location / WEIGHTS).exists():
            stored = read_tensors(location / WEIGHTS)
        else:  # the bundled model keeps its weights once, in the files that run
            exported = dequantised_weights(location / ENCODE) | dequantised_weights(location / STEP)
            stored = {name.removeprefix("network."): weight for name, weight in exported.items()}
        return model._holding(stored, location)

    @classmethod
    def from_original(cls, weights: Path) -> Self:
        stored = {} if weights.suffix == ".onnx" else read_tensors(weights)
        if _FIRST_OF_DECODER not in stored:
            raise FlowsiftError(
                f"{weights} has no decoder; add one with `flowsift train translate` or `train refine`"
            )
        encoder = load_network(weights)
        ours = {f"encoder.{name}": weight for name, weight in encoder.state_dict().items()}
        for name, weight in stored.items():
            ours |= _renamed(name, weight)
        layers = sum(name.endswith("linear1.weight") for name in stored)
        settings = GenerationSettings(layers, len(stored[_FIRST_OF_DECODER]))
        return cls.around(encoder, settings, _text_notation(encoder, weights))._holding(ours, weights)

    def generator(self) -> Generator:
        """Runs the weights as they are now, in torch."""
        return Generator(
            self.settings,
            self.notation,
            *(_Stage(self.network, name).on_arrays for name in ("encode", "step")),
        )

    def save(self, folder: Path) -> None:
        self._describe(folder)
        weights = {name: weight.cpu().contiguous() for name, weight in self.network.state_dict().items()}
        write_tensors(weights, folder / WEIGHTS)

    @torch.no_grad()
    def export(self, folder: Path) -> None:
        """Write what `Generator` loads. The step arrives last, so a kill leaves no wreck."""
        self.network.eval()
        sample = self.notation.read("int f(int a) { return a; }", Job.TO_CSHARP)
        source = tuple(map(torch.from_numpy, stack([sample] * 2, len(sample.window))))
        slots = {0: "inputs", 1: "slots"}
        axes = dict.fromkeys([*Arrays._fields, "traits"], slots) | {"visible": slots | {2: "slots"}}
        context = self.network.encode(*source)
        actions, sees = torch.zeros(2, 3, dtype=torch.int64), torch.ones(2, 3, 7, dtype=torch.bool)
        past = torch.zeros(2, 4, self.settings.decoder_layers, 2 * self.notation.config.width)
        step_axes = {
            "actions": {0: "inputs", 1: "beam"},
            "sees": {0: "inputs", 1: "beam", 2: "seen"},
            "past": {0: "inputs", 1: "cached"},
        } | {f"context{number}": slots for number in range(len(context))}
        exact = not self.settings.words  # a model that writes sub-words must decode as the original does
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as name:
            staging = Path(name)
            self._describe(staging)
            export_module(_Stage(self.network, "encode"), [source], axes, staging / ENCODE, exact=exact)
            arguments = (actions, sees, past, *context)
            export_module(_Stage(self.network, "step"), [arguments], step_axes, staging / STEP, exact=exact)
            for file in sorted(staging.iterdir(), key=lambda file: file.name == STEP):
                file.replace(folder / file.name)

    def _describe(self, folder: Path) -> None:
        self.notation.config.save(folder)
        self.settings.save(folder)
        if isinstance(self.notation, TextNotation):
            self.notation.vocabulary.save(folder)

    def _holding(self, weights: dict[str, Tensor], origin: Path) -> Self:
        try:
            self.network.load_state_dict({name: weights[name] for name in self.network.state_dict()})
        except (KeyError, RuntimeError) as error:
            raise FlowsiftError(
                f"the weights in {origin} do not fit an encoder and its decoder: {error}"
            ) from error
        return self


class _Stage(nn.Module):
    """One method of a network, as a module of its own."""

    def __init__(self, network: nn.Module, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, *arguments: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self.network, self.method)(*arguments))

    @torch.no_grad()
    def on_arrays(self, *arrays: Array) -> list[Array]:
        device = next(self.network.parameters()).device
        with torch.autocast(device.type, enabled=False):
            return [one.cpu().numpy() for one in self(*(torch.from_numpy(one).to(device) for one in arrays))]


def _text_notation(encoder: Network, weights: Path) -> TextNotation:
    return TextNotation(encoder.config, vocabulary_of(weights.parent, encoder.config.vocabulary_size))


def _renamed(name: str, weight: Tensor) -> dict[str, Tensor]:
    """Our tensors for one of the original's decoder or head."""
    match = re.fullmatch(r"(decoder\.layers\.\d+\.)(.+)[._](weight|bias)", name)
    if not match:
        return {name: weight} if name.startswith("dense.") else {}
    layer, module, kind = match.groups()
    if not module.endswith(".in_proj"):
        return {f"{layer}{_ORIGINAL_NAMES.get(module)}.{kind}": weight}
    side, width = "own" if module.startswith("self_attn") else "source", len(weight) // 3
    return {f"{layer}{side}_query.{kind}": weight[:width], f"{layer}{side}_entry.{kind}": weight[width:]}
