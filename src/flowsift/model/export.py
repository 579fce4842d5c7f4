"""Turn the torch network into the 8-bit ONNX file that the base install runs."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import onnx_ir.passes.common as passes
import torch
from onnxscript.optimizer import fold_constants_ir, remove_unused_nodes
from torch import Tensor, nn

from flowsift.model.inputs import Arrays, Window
from flowsift.model.locate import EXPORTED
from flowsift.model.network import Attention, Network
from flowsift.model.quantised import FusedAttention, QuantisedEmbedding, QuantisedLinear
from flowsift.model.reading import Reader
from flowsift.model.vocabulary import Vocabulary
from flowsift.syntax import functions, parse


def export_folder(network: Network, vocabulary: Vocabulary, folder: Path) -> None:
    """Write what `Encoder` loads. Each file arrives whole and the network last, so a kill leaves no wreck."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        staging = Path(name)
        network.config.save(staging)
        vocabulary.save(staging)
        _export(network, vocabulary, staging / EXPORTED)
        for file in sorted(staging.iterdir(), key=lambda file: file.name == EXPORTED):
            file.replace(folder / file.name)


@torch.no_grad()
def _export(network: Network, vocabulary: Vocabulary, path: Path) -> None:
    """The file takes one input at a time: there is no padding, and a vector depends on nothing else."""
    network = copy.deepcopy(network).cpu().eval()
    samples = [_tensors(window) for window in _sample_windows(Reader(network.config, vocabulary))]
    for name, peaks in _input_peaks(network, samples).items():
        network.set_submodule(name, QuantisedLinear(network.get_submodule(name), peaks))  # type: ignore[arg-type]
    for name, module in list(network.named_modules()):
        if isinstance(module, Attention):
            network.set_submodule(name, FusedAttention(module.heads))
    network.set_submodule("embeddings.words", QuantisedEmbedding(network.embeddings.words))

    slots = torch.export.Dim("slots")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            samples[0],
            input_names=Arrays._fields,
            dynamic_shapes=({1: slots}, {1: slots}, {1: slots}, {1: slots, 2: slots}),
            opset_version=21,
            optimize=False,  # it would merge equal weights, and training finds each by its name
            verbose=False,
        )
    assert program
    fold_constants_ir(program.model, input_size_limit=4)
    remove_unused_nodes(program.model)
    passes.ClearMetadataAndDocStringPass()(program.model)  # stack traces, with this machine's paths
    program.save(path, external_data=False)


def _sample_windows(reader: Reader) -> Iterator[Window]:
    """Code and prose to measure activations on. flowsift's own source is always at hand."""
    for file in ("inputs.py", "locate.py", "config.py", "quantised.py"):
        code = Path(__file__).with_name(file).read_text()
        for function in functions(parse(code, "python")):
            yield reader.first_window(reader.code(code[slice(*function.span)], "python"))
            if function.doc:
                yield reader.first_window(reader.text(code[slice(*function.doc)].strip('"')))


def _tensors(window: Window) -> tuple[Tensor, ...]:
    return tuple(torch.from_numpy(array)[None] for array in window.arrays())


def _input_peaks(network: Network, samples: list[tuple[Tensor, ...]]) -> dict[str, Tensor]:
    names = {module: name for name, module in network.named_modules() if isinstance(module, nn.Linear)}
    peaks = {name: torch.zeros(module.in_features) for module, name in names.items()}

    def record(module: nn.Linear, arguments: tuple[Tensor]) -> None:
        peaks[names[module]].clamp_(min=arguments[0].abs().amax((0, 1)))

    for module in names:
        module.register_forward_pre_hook(record)
    for sample in samples:
        network(*sample)
    return peaks
