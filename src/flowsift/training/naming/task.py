"""Teach code2vec or code2seq to give back each method's hidden name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor

from flowsift.errors import FlowsiftError
from flowsift.model.naming.networks import WEIGHTS, Network, export_network, load_network, new_network
from flowsift.model.naming.paths import PADDING, PathReader, Paths, batch_of
from flowsift.model.naming.settings import NamerSettings
from flowsift.training.encoder_task import checksum
from flowsift.training.examples import Example
from flowsift.training.naming.data import methods_of, rows_in, settings_for
from flowsift.training.naming.scores import Guess, score_names
from flowsift.training.sampling import Indices

GROUPS = 3  # in a batch. Each holds methods of like size, which keeps padding low and the batch varied
PATH_SHARE, MAX_PATHS = 0.8, 160  # drawn of a method in one step
_POOL = 48  # groups that are sorted by size together
_SHAPE_STEP = 8


class Lesson(NamedTuple):
    paths: Paths
    ids: list[int]
    name: str
    copyable: tuple[str, ...]


@dataclass(frozen=True)
class Start:
    name: str
    settings: NamerSettings
    network: Network

    @classmethod
    def scratch(cls, rows: Sequence[Example], architecture: str, width: int, seed: int) -> "Start":
        settings = settings_for(rows, architecture, width)
        torch.manual_seed(seed)
        return cls("scratch", settings, new_network(settings))

    @classmethod
    def load(cls, model: str | None) -> "Start":
        folder = NamerSettings.locate(model)
        settings = NamerSettings.load(folder)
        return cls(folder.name if model else "the bundled model", settings, load_network(settings, folder))


@dataclass(frozen=True)
class Course:
    """The data, read once."""

    lessons: list[Lesson]
    valid: list[Lesson]
    left_out: Counter[str]  # of the training data
    checksum: str

    @classmethod
    def of(cls, settings: NamerSettings, rows: Sequence[Example], valid: Sequence[Example]) -> "Course":
        reader, left_out = PathReader(settings), Counter[str]()
        known = rows_in(settings.languages, rows, left_out)
        nameable = [row for row in known if reader.can_give(row.name)]
        left_out += Counter({"a name outside the vocabulary": len(known) - len(nameable)})
        lessons = list(_lessons(reader, nameable, left_out))
        held_out = list(_lessons(reader, rows_in(settings.languages, valid, Counter()), Counter()))
        if not lessons:
            causes = "; ".join(f"{count:,} left out: {reason}" for reason, count in left_out.items())
            raise FlowsiftError(
                f"no method is left to train on ({causes}); --scratch learns any language and names"
            )
        if not held_out:
            raise FlowsiftError("no method is left to validate on; name a file with some with --valid")
        held_out.sort(key=lambda lesson: len(lesson.paths.paths))
        return cls(lessons, held_out, left_out, checksum(row.code for row in (*rows, *valid)))


class NamingTask:
    def __init__(self, start: Start, course: Course, batches: int, batch: int, seed: int) -> None:
        self.model, self.reader, self.seed = start.network, PathReader(start.settings), seed
        self.lessons, self.valid = course.lessons, course.valid
        self.plan = list(islice(self._groups(-(-batch // GROUPS)), batches * GROUPS))
        self.facts: dict[str, Any] = {
            "task": "naming",
            "architecture": start.settings.architecture,
            "width": start.settings.width,
            "started from": start.name,
            "languages": ", ".join(start.settings.languages),
            "methods": len(self.lessons),
            "checksum of the data": course.checksum,
            "batch": batch,
            "seed": seed,
        }

    def __getitem__(self, number: int) -> list[list[Tensor]]:
        random = np.random.default_rng([self.seed, number])
        groups = []
        for members in self.plan[number * GROUPS : (number + 1) * GROUPS]:
            lessons = [self.lessons[at] for at in members]
            inputs = batch_of([_thinned(lesson.paths, random) for lesson in lessons], _SHAPE_STEP)
            longest = max(len(lesson.ids) for lesson in lessons)
            names = [lesson.ids + [PADDING] * (longest - len(lesson.ids)) for lesson in lessons]
            groups.append([*map(torch.from_numpy, inputs), torch.tensor(names)])
        return groups

    def losses(self, batch: list[list[Tensor]]) -> dict[str, Tensor]:
        return {"name": torch.stack([self.model.loss(*map(self._placed, group)) for group in batch]).mean()}

    def validate(self) -> dict[str, float]:
        guesses = []
        for start in range(0, len(self.valid), 64):
            lessons = self.valid[start : start + 64]
            inputs = batch_of([lesson.paths for lesson in lessons], _SHAPE_STEP)
            found = self.model(*(self._placed(torch.from_numpy(array)) for array in inputs)).ids[:, 0]
            for lesson, ids in zip(lessons, found.tolist(), strict=True):
                guesses.append(Guess(lesson.name, [" ".join(self.reader.name_words(ids, lesson.copyable))]))
        scores = score_names(guesses)
        return {"F1": scores.f1, "accuracy": scores.accuracy}

    def save(self, folder: Path, step: int) -> None:
        save_model(self.model, str(folder / f"{WEIGHTS}.part"))
        (folder / f"{WEIGHTS}.part").replace(folder / WEIGHTS)

    def finish(self, folder: Path) -> None:
        load_model(self.model, folder / WEIGHTS)
        export_network(self.model, self.reader.settings, folder)
        self.reader.settings.save(folder)

    def _groups(self, size: int) -> Iterator[Indices]:
        random = np.random.default_rng(self.seed)
        sizes = np.array([len(lesson.paths.slots) + len(lesson.paths.paths) for lesson in self.lessons])
        while True:
            order, groups = random.permutation(len(sizes)), []
            for pool in np.split(order, range(size * _POOL, len(order), size * _POOL)):
                groups += np.split(pool[sizes[pool].argsort(kind="stable")], range(size, len(pool), size))
            yield from (groups[at] for at in random.permutation(len(groups)))

    def _placed(self, tensor: Tensor) -> Tensor:
        return tensor.to(next(self.model.parameters()).device)


def _lessons(reader: PathReader, rows: Sequence[Example], left_out: Counter[str]) -> Iterator[Lesson]:
    for _, method in methods_of(rows, left_out):
        reading = reader.read(method)
        ids = reader.name_ids(method.name, reading)
        yield Lesson(reading.paths, ids, method.name, tuple(reading.copyable))


def _thinned(method: Paths, random: np.random.Generator) -> Paths:
    kept = min(round(len(method.paths) * PATH_SHARE), MAX_PATHS)
    return method._replace(paths=method.paths[random.permutation(len(method.paths))[:kept]])
