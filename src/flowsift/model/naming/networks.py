"""Build a namer's network, and move its weights to and from the file that the base install runs."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from flowsift.errors import FlowsiftError
from flowsift.model.export import export_module
from flowsift.model.naming.code2seq import Code2Seq
from flowsift.model.naming.code2vec import Code2Vec
from flowsift.model.naming.methods import first_method
from flowsift.model.naming.paths import Batch, PathReader, batch_of
from flowsift.model.naming.settings import NETWORK, NamerSettings
from flowsift.model.quantised import dequantised_weights
from flowsift.model.runtime import open_session

Network = Code2Vec | Code2Seq

WEIGHTS = "model.safetensors"  # in full precision; the bundled namer has only its 8-bit file

_SAMPLE = "int sum(int firstTerm, int secondTerm) { return firstTerm + secondTerm; }"


def new_network(settings: NamerSettings) -> Network:
    return Code2Seq(settings) if settings.spells else Code2Vec(settings)


def load_network(settings: NamerSettings, folder: Path) -> Network:
    open_session(folder / NETWORK)  # to refuse a damaged file
    network, exact = new_network(settings), folder / WEIGHTS
    try:
        stored = load_file(exact) if exact.exists() else dequantised_weights(folder / NETWORK)
        network.load_state_dict({name: stored[name] for name in network.state_dict()})
    except (KeyError, RuntimeError, SafetensorError) as error:
        raise FlowsiftError(f"the files in {folder} are damaged, or not of one model") from error
    return network


def export_network(network: Network, settings: NamerSettings, folder: Path) -> None:
    """The file takes one method at a time, so that its names depend on nothing else."""
    method = first_method(_SAMPLE, "java")
    assert method
    sample = batch_of([PathReader(settings).read(method).paths], step=2)
    axes = {name: {0 if name == "ancestries" else 1: name} for name in Batch._fields}
    part = folder / f"{NETWORK}.part"
    export_module(network, [tuple(map(torch.from_numpy, sample))], axes, part)
    part.replace(folder / NETWORK)
