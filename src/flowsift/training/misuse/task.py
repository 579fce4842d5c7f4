"""Train the two pointers on bugs that are planted afresh in each pass over the functions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from math import log
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from flowsift.errors import FlowsiftError
from flowsift.model.inputs import rounded_up
from flowsift.model.misuse.network import MisuseNetwork
from flowsift.tasks.misuse import Detector
from flowsift.tasks.misuse.inputs import Inputs, inputs, padded_length
from flowsift.tasks.misuse.pointers import Pointers, prior
from flowsift.tasks.misuse.settings import Settings
from flowsift.training.misuse.folder import export, save_weights
from flowsift.training.misuse.planting import Host, Sample, paired
from flowsift.training.misuse.scores import Scores, threshold_for

T = TypeVar("T", Host, Sample)

LONGEST = 192  # slots; the few longer functions would take much of the time
GROUP = 32  # functions of one length in a pass through the network
BUGGY = 0.8  # a bug teaches more than its absence; the loss corrects the odds back to even
RECEIVERS = 0.1  # see `Host.planted`

_OF_PAIRS = ("facts", "slots", "variables", "written")
_PAIR_STEP = 512


@dataclass(frozen=True)
class MisuseOptions:
    batch: int = 128
    seed: int = 0
    valid_size: int = 3000
    start: str = "scratch"  # for the model card


class Group(NamedTuple):
    inputs: Inputs
    priors: list[Tensor]  # for each function, of its pairs
    answers: Tensor  # for each function, 0 for no bug or else 1 + its pair

    def by_function(self, of_pairs: Tensor) -> list[Tensor]:
        return list(torch.split(of_pairs, [len(one) for one in self.priors]))


class MisuseTask:
    def __init__(
        self,
        network: MisuseNetwork,
        settings: Settings,
        training: Sequence[Host],
        validation: Sequence[Host],
        batches: int,
        options: MisuseOptions,
    ) -> None:
        self.model, self._settings, self._options = network, settings, options
        self._held_out, self._validation = validation, paired(_short(validation)[: options.valid_size])
        self.facts: dict[str, Any] = {"task": "misuse", **asdict(settings), **asdict(options)}
        del self.facts["threshold"]  # `finish` sets it
        kept = _short(training)
        self.facts |= {"functions": len(kept), "functions left out as too long": len(training) - len(kept)}
        self._plan: list[list[list[Host]]] = [[]]  # the groups of each batch
        random, filled = Random(options.seed), 0
        while len(self._plan) <= batches:
            groups = list(_groups(random.sample(kept, len(kept)), min(GROUP, options.batch)))
            for group in random.sample(groups, len(groups)):
                self._plan[-1].append(group)
                if (filled := filled + len(group)) >= options.batch:
                    self._plan.append([])
                    filled = 0

    def __getitem__(self, number: int) -> list[Group]:
        random = Random(f"{self._options.seed} {number}")
        return [
            self._group(
                [
                    host.planted(random, RECEIVERS) if random.random() < BUGGY else Sample(host.reading, None)
                    for host in hosts
                ]
            )
            for hosts in self._plan[number]
        ]

    def losses(self, batch: list[Group]) -> dict[str, Tensor]:
        losses = []
        for group in batch:
            gains = self._gains(group.inputs)
            odds = gains + torch.cat(group.priors).to(gains.device) + log(BUGGY / (1 - BUGGY))
            rows = pad_sequence(group.by_function(odds), True, -torch.inf)
            answers = group.answers.to(gains.device)
            losses.append(functional.cross_entropy(functional.pad(rows, (1, 0)), answers, reduction="none"))
        return {"pointers": torch.cat(losses).mean()}

    def validate(self) -> dict[str, float]:
        asked, answers = [], []
        for samples in _groups(self._validation, GROUP):
            group = self._group(samples)
            gains = group.by_function(self._gains(group.inputs).cpu())
            asked += samples
            answers += [
                Pointers.of(one.reading, own.numpy()) for one, own in zip(samples, gains, strict=True)
            ]
        scores = Scores.of(asked, answers, self._settings.threshold)
        return {
            "right": (scores.located_and_repaired + scores.left_alone) / 2,
            "located and repaired": scores.located_and_repaired,
            "left alone": scores.left_alone,
        }

    def save(self, folder: Path, step: int) -> None:
        save_weights(self.model, self._settings, folder)

    def finish(self, folder: Path) -> None:
        export(folder)
        detector = Detector(folder)
        scores = [detector.point(host.reading).score for host in self._held_out]
        replace(self._settings, threshold=threshold_for(scores, self._settings.threshold)).save(folder)

    def _gains(self, arrays: Inputs) -> Tensor:
        device = self.model.fit.weight.device
        pairs = len(arrays.facts)
        rows = np.arange(rounded_up(pairs, _PAIR_STEP)) % pairs
        padded = arrays._replace(**{name: getattr(arrays, name)[rows] for name in _OF_PAIRS})
        gains: Tensor = self.model(*(torch.from_numpy(array).to(device) for array in padded))[0]
        return gains[:pairs]

    def _group(self, samples: Sequence[Sample]) -> Group:
        readings = [sample.reading for sample in samples]
        return Group(
            inputs(readings, self._settings.data_flow),
            [torch.from_numpy(prior(reading).ravel()) for reading in readings],
            torch.tensor(
                [1 + bug.use * len(one.variables) + bug.variable if bug else 0 for one, bug in samples]
            ),
        )


def _short(hosts: Sequence[Host]) -> list[Host]:
    if short := [host for host in hosts if len(host.reading.texts) <= LONGEST]:
        return short
    raise FlowsiftError(f"training takes functions of up to {LONGEST} names and literals, and all are longer")


def _groups(functions: Sequence[T], size: int) -> Iterator[list[T]]:
    by_length = defaultdict(list)
    for function in functions:
        by_length[padded_length(function.reading)].append(function)
    for alike in by_length.values():
        yield from (alike[at : at + size] for at in range(0, len(alike), size))
