"""`audit`: reduce each program, test the shortcuts, and write the tables and the report."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar
from uuid import uuid4

from flowsift.audit import hosts
from flowsift.audit.examine import examine
from flowsift.audit.programs import Data, Sample, read_programs
from flowsift.audit.records import Record, open_journal, write_whole
from flowsift.audit.report import page
from flowsift.audit.result import REPORT, Audit
from flowsift.audit.settings import Rules
from flowsift.audit.shortcuts import Shortcut, Suspect, suspects, trials_of
from flowsift.audit.tables import tables
from flowsift.audit.trials import run_trial
from flowsift.cluster import Crash, outcomes
from flowsift.errors import FlowsiftError
from flowsift.tasks.choice import ModelChoice

T = TypeVar("T")
R = TypeVar("R")


class Progress(NamedTuple):
    stage: Literal["programs", "trials"]
    done: int
    total: int


def audit(
    data: Data | str | Path,
    model: ModelChoice | str,
    out: str | Path,
    rules: Rules | None = None,
    *,
    shortcuts: int = 20,
    trials: int = 20,
    timeout: float = 60,
    retry_failed: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Audit:
    """Audit into the folder `out`. Call again to resume.

    Up to `shortcuts` tokens are tested, each renamed in up to `trials` programs and planted in as many.
    `timeout` is the seconds that the model may take for one call.
    """
    data = data if isinstance(data, Data) else Data(data)
    model = model if isinstance(model, ModelChoice) else ModelChoice(model)
    out, rules = Path(out), rules or Rules()
    if not timeout > 0:
        raise FlowsiftError(f"the time limit is {timeout:g} s; it must be above 0")
    samples, left_out = read_programs(data, out)
    crew = _Crew(model, timeout, workers or (None if model.device == "cpu" else 1), scheduler)
    with closing(crew):
        settings = vars(model) | vars(rules) | {"data": _digest(samples), "model_files": crew.load()}
        with open_journal(out) as journal:
            journal.begin(settings, retry_failed)
            resumed = len(journal.records)
            waiting = [sample for sample in samples if sample.number not in journal.records]
            on_progress(Progress("programs", resumed, len(samples)))
            with journal.appending() as append:
                for sample, outcome in crew.map(partial(examine, rules), waiting):
                    append(_failure(sample, outcome) if isinstance(outcome, Crash) else outcome)
                    on_progress(Progress("programs", len(journal.records), len(samples)))
            records = [journal.records[sample.number] for sample in samples]
            named = suspects(records)
            tested = _test(named[:shortcuts], records, trials, rules, crew, on_progress)
            untested = len(named) - len(tested)
            result = Audit(
                out, str(data.path), str(model), rules, records, tested, untested, left_out, resumed
            )
            for name, text in (tables(result) | {REPORT: page(result)}).items():
                write_whole(out / name, text)
    return result


class _Crew:
    """Those who do the jobs, here or on a cluster, each with the model in a process of its own."""

    def __init__(
        self, model: ModelChoice, timeout: float, workers: int | None, scheduler: str | None
    ) -> None:
        self._setup = hosts.Setup(uuid4().hex, model, timeout, str(Path.cwd()))
        self._outcomes = partial(outcomes, workers=workers, scheduler=scheduler, threads=True)

    def load(self) -> str:
        """Once before all do, so that a model is downloaded and converted once. Gives its fingerprint."""
        [(_, fingerprint)] = self._outcomes(hosts.fingerprint, [self._setup])
        if isinstance(fingerprint, Crash):
            raise FlowsiftError(f"the model could not be loaded: {fingerprint.reason}")
        self._setup = replace(self._setup, fingerprint=fingerprint)
        return str(fingerprint)

    def map(self, job: Callable[[T, Any], R], items: Iterable[T]) -> Iterator[tuple[T, R | Crash]]:
        return self._outcomes(partial(_do, self._setup, job), items)

    def close(self) -> None:
        hosts.end_run(self._setup)


def _do(setup: hosts.Setup, job: Callable[[T, Any], R], item: T) -> R | Crash:
    return hosts.hosted(setup, partial(job, item))


def _test(
    named: list[Suspect],
    records: list[Record],
    count: int,
    rules: Rules,
    crew: _Crew,
    on_progress: Callable[[Progress], None],
) -> list[Shortcut]:
    shortcuts = {(suspect.outcome, suspect.token): Shortcut(suspect) for suspect in named}
    trials = [trial for suspect in named for trial in trials_of(suspect, records, count)]
    for done, (trial, result) in enumerate(crew.map(partial(run_trial, rules), trials), 1):
        shortcuts[trial.outcome, trial.token].count(trial, result)
        on_progress(Progress("trials", done, len(trials)))
    return sorted(shortcuts.values(), key=lambda shortcut: -shortcut.least_effect)


def _failure(sample: Sample, crash: Crash) -> Record:
    return Record(
        sample.number, sample.id, sample.language, "failed", sample.code, crash.reason, truth=sample.truth
    )


def _digest(samples: list[Sample]) -> str:
    digest = hashlib.sha256()
    for sample in samples:
        digest.update(json.dumps(sample).encode())
    return f"{len(samples):,} programs with checksum {digest.hexdigest()[:16]}"
