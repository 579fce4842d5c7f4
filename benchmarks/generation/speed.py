"""Seconds a method at beam 10, against decoding the same weights one input at a time with no cache.

Usage: python benchmarks/generation/speed.py TRANSLATION_DATA bundled
       python benchmarks/generation/speed.py TRANSLATION_DATA full-size FOLDER

No fine-tuned checkpoint of the original's size is at hand, so `full-size` writes one with random weights
into FOLDER. Those never stop, and both sides take as many steps as the references have sub-words on average.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median

import numpy as np
import torch
from original import Original, uncached_search
from transformers import RobertaConfig

from flowsift import Translator
from flowsift.cores import cores
from flowsift.model.generation.beam import search
from flowsift.model.generation.decoder import causal
from flowsift.model.generation.generator import BEAM, Generator
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.notation import MAX_ACTIONS, Source, stack
from flowsift.model.generation.settings import GenerationSettings
from flowsift.model.generation.storage import Model
from flowsift.training.generation.pairs import Pair, hold_out, read_pairs


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@torch.no_grad()
def bundled(pairs: list[Pair]) -> None:
    translator, network = Translator.load(), Model.load(GenerationSettings.locate(None)).network.eval()
    generator = translator.generator
    sources = [generator.notation.read(pair.source, pair.job) for pair in pairs]

    def uncached(source: Source) -> list[int]:
        *inputs, memory = network.encode(*map(torch.from_numpy, stack([source], len(source.window))))[:4]
        inputs = [one.repeat_interleave(BEAM, 0) for one in (*inputs, memory)]

        def successors(paths: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            context = *inputs, *network.decoder.source_entries(inputs[-1])
            scores, actions, _ = network.step(paths, causal(paths), network.decoder.no_past(paths), *context)
            return scores[:, -1], actions[:, -1]

        return (uncached_search(successors, BEAM, MAX_ACTIONS) or [[]])[0]

    slow = seconds(lambda: [uncached(source) for source in sources]) / len(pairs)
    quick = seconds(lambda: generator.generate(sources)) / len(pairs)
    alone = [seconds(lambda code=pair.source: translator.translate(code, "csharp")) for pair in pairs]
    print(f"uncached {slow:.3f} s, batched with a cache {quick:.4f} s: {slow / quick:.1f}x")
    print(f"`translate`, one method at a time: median {median(alone):.3f} s, slowest {max(alone):.3f} s")


def full_size(pairs: list[Pair], folder: Path) -> None:
    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=50265, max_position_embeddings=514, type_vocab_size=1, layer_norm_eps=1e-5
    )
    original, checkpoint = Original(config).eval(), folder / "pytorch_model.bin"
    if not checkpoint.exists():
        torch.save(original.state_dict(), checkpoint)
    generator = Generator.load(checkpoint)
    steps = round(fmean(len(generator.notation.vocabulary.sub_words(pair.target)) for pair in pairs))
    sources = [generator.notation.read(pair.source, pair.job) for pair in pairs]
    sources = sorted(sources, key=lambda source: len(source.window))[len(pairs) // 2 :][:8]

    def never_hopeless(*arguments: np.ndarray) -> tuple[np.ndarray, ...]:
        odds, successors, entries = generator.step(*arguments)
        return odds - odds.max(), successors, entries

    def cached() -> None:
        context = generator.encode(*stack(sources, len(sources[-1].window)))
        search(never_hopeless, context, np.zeros((len(sources), 0, 6, 1536), np.float32), BEAM, steps)

    torch.set_num_threads(1)  # as one batch is on ONNX Runtime
    slow, quick = (
        seconds(lambda: original.generate(sources[4].window, BEAM, steps)),
        seconds(cached) / len(sources),
    )
    print(f"{steps} steps: uncached {slow:.2f} s, ours {quick:.2f} s: {slow / quick:.1f}x")


if __name__ == "__main__":
    torch.set_num_threads(cores())
    drawn = hold_out(read_pairs(sys.argv[1], "valid", Job.TO_CSHARP), 60)[1]
    bundled(drawn) if sys.argv[2] == "bundled" else full_size(drawn, Path(sys.argv[3]))
