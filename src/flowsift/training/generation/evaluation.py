"""A model's output for each pair, and its scores. This needs no torch."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from flowsift.model.generation.generator import Generator
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.notation import Source, TextNotation, UnfitError
from flowsift.syntax import parse
from flowsift.training.generation.pairs import Pair


def outputs_for(generator: Generator, pairs: Sequence[Pair], beam: int) -> list[str]:
    """An empty output stands for a method that was too long, or for which no hypothesis came to an end.

    An original checkpoint is scored as the original scores it: a long input is cut, and the likeliest
    output counts. For ours, the likeliest that parses counts, and a fix must change something.
    """
    notation = generator.notation
    as_original = isinstance(notation, TextNotation) and notation.config.reading == "original"
    if isinstance(notation, TextNotation):
        notation = replace(notation, cuts=as_original)
    sources: dict[int, Source] = {}
    for row, pair in enumerate(pairs):
        with suppress(UnfitError):
            sources[row] = notation.read(pair.source, pair.job)
    outputs = [""] * len(pairs)
    for row, candidates in zip(sources, generator.generate(list(sources.values()), beam), strict=True):
        texts = [text for text, _ in candidates]
        sound = (text for text in texts if as_original or _could_be_right(text, pairs[row]))
        outputs[row] = next(sound, texts[0] if texts else "")
    return outputs


def _could_be_right(text: str, pair: Pair) -> bool:
    return (pair.job is not Job.REFINE or text != pair.source) and not parse(text, pair.job.writes).has_errors
