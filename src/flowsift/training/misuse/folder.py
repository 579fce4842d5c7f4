"""Make, save, export and load a misuse network."""

from pathlib import Path

import torch
from safetensors.torch import load_file

from flowsift.errors import FlowsiftError
from flowsift.model.checkpoints import write_tensors
from flowsift.model.export import export_module
from flowsift.model.locate import EXPORTED
from flowsift.model.misuse.network import MisuseNetwork, Recurrent, Transformer
from flowsift.model.quantised import dequantised_weights
from flowsift.tasks.misuse.inputs import FACTS, FLOW_FACTS, FLOW_RELATIONS, RELATIONS, inputs
from flowsift.tasks.misuse.reading import BUCKETS, read
from flowsift.tasks.misuse.settings import Settings

_CHECKPOINT = "model.safetensors"  # until the export, which is then the only copy
_SAMPLE = "def scale(low, high, value):\n    return (value - low) / (high - low) if high else None"
_AXES = {
    "buckets": {1: "slots"},
    "relations": {2: "slots", 3: "slots"},
    "members": {1: "variables", 2: "slots"},
    "facts": {0: "pairs"},
    "slots": {0: "pairs"},
    "variables": {0: "pairs"},
    "written": {0: "pairs"},
    "own_facts": {1: "slots"},
}


def new_network(settings: Settings) -> MisuseNetwork:
    width, layers, flow = settings.width, settings.layers, settings.data_flow
    encoder = (
        Recurrent(width, layers)
        if settings.architecture == "rnn"
        else Transformer(width, layers, RELATIONS + flow * FLOW_RELATIONS)
    )
    return MisuseNetwork(encoder, width, BUCKETS, FACTS + flow * FLOW_FACTS)


def load_network(folder: Path) -> MisuseNetwork:
    network = new_network(Settings.load(folder))
    checkpoint = folder / _CHECKPOINT
    try:
        weights = load_file(checkpoint) if checkpoint.exists() else dequantised_weights(folder / EXPORTED)
        network.load_state_dict({name: weights[name] for name in network.state_dict()})
    except Exception as error:  # three libraries, whose errors share no base class
        raise FlowsiftError(f"the weights in {folder} are missing or damaged: {error!r}") from error
    return network


def save_weights(network: MisuseNetwork, settings: Settings, folder: Path) -> None:
    settings.save(folder)
    write_tensors(network.state_dict(), folder / _CHECKPOINT)


def export(folder: Path) -> None:
    """The file takes one function at a time."""
    sample = tuple(map(torch.from_numpy, inputs([read(_SAMPLE)], Settings.load(folder).data_flow)))
    export_module(load_network(folder), [sample], _AXES, folder / f"{EXPORTED}.part")
    (folder / f"{EXPORTED}.part").replace(folder / EXPORTED)
    (folder / _CHECKPOINT).unlink(missing_ok=True)
