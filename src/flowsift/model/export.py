"""Turn a torch network into the 8-bit ONNX file that the base install runs."""

import copy
import inspect
import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import onnx_ir.passes.common as passes
import torch
from onnxscript.optimizer import fold_constants_ir, remove_unused_nodes
from torch import Tensor, nn

from flowsift.model.inputs import Arrays, Window
from flowsift.model.locate import EXPORTED
from flowsift.model.network import Attention, Network
from flowsift.model.quantised import CompactLinear, FusedAttention, QuantisedEmbedding, QuantisedLinear
from flowsift.model.reading import Reader
from flowsift.model.vocabulary import Vocabulary
from flowsift.syntax import functions, parse

_SMALL_TABLE = 1024  # rows; positions and the like stay exact


def export_folder(network: Network, vocabulary: Vocabulary, folder: Path) -> None:
    """Write what `Encoder` loads. Each file arrives whole and the network last, so a kill leaves no wreck."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        staging = Path(name)
        network.config.save(staging)
        vocabulary.save(staging)
        _export(network, vocabulary, staging / EXPORTED)
        for file in sorted(staging.iterdir(), key=lambda file: file.name == EXPORTED):
            file.replace(folder / file.name)


def _export(network: Network, vocabulary: Vocabulary, path: Path) -> None:
    """The file takes one input at a time: there is no padding, and a vector depends on nothing else."""
    samples = [_tensors(window) for window in _sample_windows(Reader(network.config, vocabulary))]
    slots = {1: "slots"}
    axes = dict(zip(Arrays._fields, (slots, slots, slots, slots | {2: "slots"}), strict=True))
    export_module(network, samples, axes, path, integer_kernels=True)


@torch.no_grad()
def export_module(
    module: nn.Module,
    samples: Sequence[tuple[Tensor, ...]],
    inputs: Mapping[str, Mapping[int, str]],
    path: Path,
    *,
    integer_kernels: bool = False,
    exact: bool = False,
) -> None:
    """Write a module with its linear and embedding weights in 8 bits.

    `inputs` names the arguments, and of each the axes whose size varies; in the first sample those must be
    2 or longer. `integer_kernels` computes in 8 bits too, with ranges measured on all the samples. That is
    quicker for wide layers, but makes a row's result depend on the other rows of its batch. `exact`
    leaves the weights as they are.
    """
    module = copy.deepcopy(module).cpu().eval()
    peaks = _input_peaks(module, samples) if integer_kernels else {}
    for name, part in [] if exact else list(module.named_modules()):
        if type(part) is nn.Linear:
            module.set_submodule(name, QuantisedLinear(part, peaks[name]) if peaks else CompactLinear(part))
        elif isinstance(part, nn.Embedding) and part.num_embeddings > _SMALL_TABLE:
            module.set_submodule(name, QuantisedEmbedding(part))
        elif type(part) is Attention and integer_kernels:
            module.set_submodule(name, FusedAttention(part.heads))

    sizes = {size: torch.export.Dim(size) for axes in inputs.values() for size in axes.values()}
    shapes = tuple({axis: sizes[size] for axis, size in axes.items()} for axes in inputs.values())
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            samples[0],
            input_names=list(inputs),
            dynamic_shapes=(shapes,) if inspect.getfullargspec(module.forward).varargs else shapes,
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


def _input_peaks(network: nn.Module, samples: Sequence[tuple[Tensor, ...]]) -> dict[str, Tensor]:
    names = {module: name for name, module in network.named_modules() if isinstance(module, nn.Linear)}
    peaks = {name: torch.zeros(module.in_features) for module, name in names.items()}

    def record(module: nn.Linear, arguments: tuple[Tensor]) -> None:
        peaks[names[module]].clamp_(min=arguments[0].abs().reshape(-1, module.in_features).amax(0))

    for module in names:
        module.register_forward_pre_hook(record)
    for sample in samples:
        network(*sample)
    return peaks
