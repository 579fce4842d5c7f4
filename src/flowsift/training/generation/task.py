"""Train a model to write each pair's target from its source."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from flowsift.errors import FlowsiftError
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.notation import Notation, UnfitError, choose_words
from flowsift.model.generation.settings import GenerationSettings
from flowsift.model.generation.storage import Model
from flowsift.model.inputs import PADDING
from flowsift.training.encoder_task import checksum
from flowsift.training.generation.batches import Batches, Example, Group
from flowsift.training.generation.evaluation import outputs_for
from flowsift.training.generation.pairs import Pair
from flowsift.training.generation.scores import bleu, exact_match

_VALIDATION_BEAM = 2


@dataclass(frozen=True)
class Start:
    """A model to train, and how it learns best."""

    name: str
    model: Model
    rate: float
    decay: float = 0
    muon: bool = False

    @classmethod
    def scratch(cls, pairs: Sequence[Pair], layers: int, width: int, seed: int) -> "Start":
        words = choose_words(pair[:3] for pair in pairs if not pair.made)
        torch.manual_seed(seed)
        name = f"scratch, {layers} layers of width {width}"
        return cls(name, Model.scratch(words, layers, width), 2.5e-3, 0.1, muon=True)

    @classmethod
    def load(cls, model: str | None, seed: int) -> "Start":
        torch.manual_seed(seed)  # for a new decoder
        loaded = Model.load(GenerationSettings.locate(model))
        name = Path(model).name if model else "the bundled model"
        return cls(name, loaded, 5e-4, 0.1, muon=True) if loaded.settings.words else cls(name, loaded, 1e-4)


class GenerationTask:
    def __init__(
        self, start: Start, pairs: Sequence[Pair], valid: Sequence[Pair], size: int, count: int, seed: int
    ) -> None:
        """`count` batches of `size` pairs."""
        notation = start.model.notation
        if not (examples := _examples(pairs, notation)):
            raise FlowsiftError(
                f"none of the {len(pairs):,} training pairs fits the model: they are too long"
            )
        jobs = [job.value for job in Job if any(pair.job is job for pair in pairs)]
        self._start = replace(start.model, settings=replace(start.model.settings, jobs=jobs))
        self.model, self._valid = start.model.network, valid
        self._batches = Batches(examples, notation, size, count, seed)
        self._valid_batch = Batches(_examples(valid, notation) or examples, notation, size, 1, seed)[0]
        self.left_out = len(pairs) - len(examples)
        self.facts: dict[str, Any] = {
            "task": ", ".join(jobs),
            "started from": start.name,
            "batch": size,
            "seed": seed,
            "pairs": len(examples),
            "pairs made by rule": sum(one.pair.made for one in examples),
            "pairs that did not fit": self.left_out,
            "checksum of the pairs": checksum(pair.source + pair.target for pair in pairs),
            "checksum of the validation data": checksum(pair.source + pair.target for pair in valid),
        }

    def __getitem__(self, number: int) -> list[Group]:
        return self._batches[number]

    def losses(self, batch: list[Group]) -> dict[str, Tensor]:
        device = next(self.model.parameters()).device
        scores = []
        for group in batch:
            actions, *source = (torch.from_numpy(array).to(device) for array in group)
            scores.append(self.model(actions, *source)[actions[:, 1:] != PADDING])
        return {"cross-entropy": -torch.cat(scores).mean()}

    def validate(self) -> dict[str, float]:
        scores: dict[str, float] = {}
        for job in Job:
            if pairs := [pair for pair in self._valid if pair.job is job]:
                outputs = outputs_for(self._start.generator(), pairs, _VALIDATION_BEAM)
                targets = [pair.target for pair in pairs]
                scores |= {
                    f"{job} BLEU": bleu(outputs, targets),
                    f"{job} exact": exact_match(outputs, targets),
                }
        # The loss decides while a new decoder still scores nothing.
        loss = self.losses(self._valid_batch)["cross-entropy"].item()
        return {"mean score less loss": fmean(scores.values()) - loss, **scores}

    def save(self, folder: Path, step: int) -> None:
        self._start.save(folder)

    def finish(self, folder: Path) -> None:
        Model.load(folder).export(folder)


def _examples(pairs: Sequence[Pair], notation: Notation) -> list[Example]:
    examples = []
    for pair in pairs:
        with suppress(UnfitError):
            examples.append(Example.of(pair, notation))
    return examples
