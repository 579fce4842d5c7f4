"""`audit`: reduce each program, test the shortcuts, and write the tables and the report."""

import hashlib
import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from flowsift.audit.crew import Crew
from flowsift.audit.examine import examine
from flowsift.audit.programs import Data, Sample, read_programs
from flowsift.audit.records import Journal, Record, open_journal, write_whole
from flowsift.audit.report import page
from flowsift.audit.result import REPORT, Audit
from flowsift.audit.settings import Rules
from flowsift.audit.shortcuts import Shortcut, Suspect, suspects, trials_of
from flowsift.audit.tables import tables
from flowsift.audit.trials import Result, run_trial
from flowsift.cluster import Crash
from flowsift.errors import FlowsiftError
from flowsift.tasks.choice import ModelChoice


class Progress(NamedTuple):
    stage: Literal["programs", "trials"]
    done: int
    total: int
    failure: Record | None = None  # of the program that was just done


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
    crew = Crew(model, timeout, workers or (None if model.device == "cpu" else 1), scheduler)
    with closing(crew):
        settings = vars(model) | vars(rules) | {"data": _digest(samples), "model_files": crew.load()}
        with open_journal(out) as journal:
            journal.begin(settings, retry_failed)
            resumed, run = len(journal.records), _Run(crew, journal, rules, on_progress)
            records = run.reduce(samples)
            named = suspects(records)
            tested = run.test(named[:shortcuts], records, trials)
            untested = len(named) - len(tested)
            result = Audit(
                out, str(data.path), str(model), rules, records, tested, untested, left_out, resumed
            )
            for name, text in (tables(result) | {REPORT: page(result)}).items():
                write_whole(out / name, text)
    return result


@dataclass(frozen=True)
class _Run:
    """The two stages. Each does only what the journal lacks."""

    crew: Crew
    journal: Journal
    rules: Rules
    on_progress: Callable[[Progress], None]

    def reduce(self, samples: list[Sample]) -> list[Record]:
        done = self.journal.records
        waiting = [sample for sample in samples if sample.number not in done]
        self.on_progress(Progress("programs", len(done), len(samples)))
        for sample, outcome in self.crew.map(partial(examine, self.rules), waiting):
            self.journal.add_record(_failure(sample, outcome) if isinstance(outcome, Crash) else outcome)
            failure = done[sample.number] if isinstance(outcome, Crash) else None
            self.on_progress(Progress("programs", len(done), len(samples), failure))
        return [done[sample.number] for sample in samples]

    def test(self, named: list[Suspect], records: list[Record], count: int) -> list[Shortcut]:
        trials = [trial for suspect in named for trial in trials_of(suspect, records, count)]
        waiting = [trial for trial in trials if trial.key not in self.journal.trials]
        finished = self.crew.map(partial(run_trial, self.rules), waiting)
        for done, (trial, outcome) in enumerate(finished, len(trials) - len(waiting) + 1):
            self.journal.add_trial(trial.key, None if isinstance(outcome, Crash) else outcome)
            self.on_progress(Progress("trials", done, len(trials)))
        shortcuts = {(suspect.outcome, suspect.token): Shortcut(suspect) for suspect in named}
        for trial in trials:
            stored = self.journal.trials[trial.key]
            shortcuts[trial.outcome, trial.token].count(trial, stored and Result(*stored))
        return sorted(shortcuts.values(), key=lambda shortcut: shortcut.strength, reverse=True)


def _failure(sample: Sample, crash: Crash) -> Record:
    return Record(
        sample.number, sample.id, sample.language, "failed", sample.code, crash.reason, truth=sample.truth
    )


def _digest(samples: list[Sample]) -> str:
    digest = hashlib.sha256()
    for sample in samples:
        digest.update(json.dumps(sample).encode())
    return f"{len(samples):,} programs with checksum {digest.hexdigest()[:16]}"
