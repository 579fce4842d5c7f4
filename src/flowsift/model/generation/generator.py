"""Methods in, candidates out, on ONNX Runtime."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from flowsift.errors import FlowsiftError, require_extra
from flowsift.model.conversion import fingerprint
from flowsift.model.generation.beam import WIDEST_BEAM, Array, Step, search
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.notation import MAX_ACTIONS, Notation, Source, stack
from flowsift.model.generation.settings import ENCODE, STEP, GenerationSettings
from flowsift.model.locate import weights_file
from flowsift.model.runtime import in_streams, open_session
from flowsift.model.task_folder import task_of
from flowsift.paths import cache_folder

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

BEAM = 10
_SLOTS_IN_A_BATCH = 1024


class Candidate(NamedTuple):
    text: str
    probability: float


@dataclass(frozen=True)
class Generator:
    settings: GenerationSettings
    notation: Notation
    encode: Step
    step: Step

    @classmethod
    def load(cls, model: str | Path | None = None) -> Self:
        """The bundled model, a folder from `flowsift train`, or a checkpoint of the original scripts."""
        folder = GenerationSettings.locate(model)
        if task_of(folder) is None:
            folder = _converted(weights_file(folder))
        settings = GenerationSettings.load(folder)
        if not (folder / STEP).exists():
            raise FlowsiftError(f"{folder} has no {STEP}: if its training was cut short, run that again")
        encode, step = (partial(_run, open_session(folder / name)) for name in (ENCODE, STEP))
        return cls(settings, settings.notation(folder), encode, step)

    def require(self, job: Job) -> None:
        if self.settings.jobs and job not in self.settings.jobs:
            raise FlowsiftError(
                f"the model was trained for {' and '.join(self.settings.jobs)}, not for {job}"
            )

    def generate(self, sources: Sequence[Source], beam: int = BEAM) -> list[list[Candidate]]:
        """For each source, the outputs that came to an end, the likeliest first."""
        if not 1 <= beam <= WIDEST_BEAM:
            raise FlowsiftError(f"the beam must be between 1 and {WIDEST_BEAM}, not {beam}")
        batches = list(_batches(sources))
        outputs = in_streams(lambda rows: self._batch([sources[row] for row in rows], beam), batches)
        by_row = {
            row: one
            for rows, many in zip(batches, outputs, strict=True)
            for row, one in zip(rows, many, strict=True)
        }
        return [by_row[row] for row in range(len(sources))]

    def _batch(self, sources: Sequence[Source], beam: int) -> list[list[Candidate]]:
        context = self.encode(*stack(sources, max(len(source.window) for source in sources)))
        shape = len(sources), 0, self.settings.decoder_layers, 2 * self.notation.config.width
        found = search(self.step, context, np.zeros(shape, dtype=np.float32), beam, MAX_ACTIONS)
        outputs = []
        for source, hypotheses in zip(sources, found, strict=True):
            shares = defaultdict[str, float](float)
            for actions, score in hypotheses:  # several scripts can make one text
                shares[self.notation.text(source, actions).strip()] += math.exp(score)
            candidates = (Candidate(text, min(share, 1)) for text, share in shares.items())
            outputs.append(sorted(candidates, key=lambda one: -one.probability))
        return outputs


def _batches(sources: Sequence[Source]) -> Iterator[list[int]]:
    waiting = sorted(range(len(sources)), key=lambda row: len(sources[row].window))
    while waiting:
        size = max(_SLOTS_IN_A_BATCH // len(sources[waiting[-1]].window), 1)
        yield waiting[-size:]
        del waiting[-size:]


def _run(session: "InferenceSession", *arguments: Array) -> list[Array]:
    names = (one.name for one in session.get_inputs())
    return list(session.run(None, dict(zip(names, arguments, strict=True))))


def _converted(weights: Path) -> Path:
    folder = cache_folder() / "models" / f"generation-{fingerprint(weights)}"
    if not (folder / STEP).exists():
        require_extra("torch", f"converting {weights}")
        from flowsift.model.generation.storage import Model

        Model.from_original(weights).export(folder)
    return folder
