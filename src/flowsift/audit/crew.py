"""Those who do an audit's jobs, here or on a cluster, each with the model in a process of its own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from flowsift.audit import hosts
from flowsift.cluster import Crash, outcomes
from flowsift.errors import FlowsiftError
from flowsift.predictors.subject import Subject
from flowsift.tasks.choice import ModelChoice

T = TypeVar("T")
R = TypeVar("R")


class Crew:
    def __init__(
        self, model: ModelChoice, timeout: float, workers: int | None, scheduler: str | None
    ) -> None:
        self._setup = hosts.Setup(uuid4().hex, model, timeout, str(Path.cwd()))
        self._workers, self._scheduler = workers, scheduler

    def load(self) -> str:
        """Once before all do, so that a model is downloaded and converted once. Gives its fingerprint."""
        [(_, fingerprint)] = self._outcomes(hosts.fingerprint, [self._setup])
        if isinstance(fingerprint, Crash):
            raise FlowsiftError(f"the model could not be loaded: {fingerprint.reason}")
        self._setup = replace(self._setup, fingerprint=fingerprint)
        return fingerprint

    def map(self, job: Callable[[T, Subject], R], items: list[T]) -> Iterator[tuple[T, R | Crash]]:
        return self._outcomes(partial(_do, self._setup, job), items) if items else iter(())

    def close(self) -> None:
        hosts.end_run(self._setup)

    def _outcomes(self, job: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R | Crash]]:
        return outcomes(job, items, workers=self._workers, scheduler=self._scheduler, threads=True)


def _do(setup: hosts.Setup, job: Callable[[T, Subject], R], item: T) -> R | Crash:
    return hosts.hosted(setup, partial(job, item))
