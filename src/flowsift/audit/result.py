"""What an audit gives back, and its summary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from flowsift.audit.records import Record
from flowsift.audit.settings import Rules
from flowsift.audit.shortcuts import Shortcut
from flowsift.index.walk import Skipped

REPORT = "report.html"


class Measure(NamedTuple):
    title: str
    format: str
    of: Callable[[Record], float | None]


def _beyond(record: Record) -> int:
    return record.tokens_after - record.tokens_protected


def _field(name: str, title: str, format: str) -> dict[str, Measure]:
    return {name: Measure(title, format, attrgetter(name))}


MEASURES = {
    **_field("tokens_before", "Tokens before", ",.1f"),
    **_field("tokens_after", "Tokens after", ",.1f"),
    "tokens_beyond_protected": Measure("Kept beyond the protected", ",.1f", _beyond),
    **_field("reduction", "Reduction", ".1%"),
    **_field("reduction_of_removable", "Reduction, of the removable", ".1%"),
    **_field("score_before", "Probability or score before", ".3f"),
    **_field("score", "Probability or score after", ".3f"),
    **_field("tried", "Candidates tried", ",.1f"),
    **_field("valid", "Candidates valid", ",.1f"),
    **_field("preserving", "Candidates preserving", ",.1f"),
    **_field("calls", "Model calls", ",.1f"),
    **_field("seconds", "Seconds", ",.3f"),
    **_field("cpu_seconds", "CPU seconds", ",.3f"),
    **_field("overlap", "Attention overlap", ".1%"),
    **_field("overlap_by_chance", "Overlap by chance", ".1%"),
    **_field("overlap_at_most", "Overlap at most", ".1%"),
    **_field("overlap_of_removable", "Attention overlap, of the removable", ".1%"),
    **_field("overlap_of_removable_by_chance", "Of the removable, by chance", ".1%"),
    **_field("overlap_of_removable_at_most", "Of the removable, at most", ".1%"),
    **_field("minimal", "1-minimal", ".1%"),
    **_field("empty_suffices", "The empty program suffices", ".1%"),
}


@dataclass(frozen=True)
class Audit:
    folder: Path
    data: str
    model: str
    rules: Rules
    records: list[Record] = field(repr=False)  # in the order of the data
    shortcuts: list[Shortcut] = field(repr=False)  # the strongest first
    untested: int  # suspects beyond those
    left_out: list[Skipped] = field(repr=False)  # files and rows that gave no program
    resumed: int  # records that an earlier run had made

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    @cached_property
    def groups(self) -> dict[str, list[Record]]:
        """The reduced programs: "all" and, where true labels are known, "right" and "wrong"."""
        reduced = [record for record in self.records if record.status == "reduced"]
        if all(record.right is None for record in reduced):
            return {"all": reduced}
        return {
            "all": reduced,
            "right": [record for record in reduced if record.right],
            "wrong": [record for record in reduced if record.right is False],
        }

    @cached_property
    def summary(self) -> dict[str, dict[str, float | None]]:
        """For each group the number of its programs, and the mean of each measure that applies."""
        return {
            name: {"programs": len(group)} | {key: _mean(one, group) for key, one in MEASURES.items()}
            for name, group in self.groups.items()
        }


def _mean(measure: Measure, records: Sequence[Record]) -> float | None:
    values = [value for value in map(measure.of, records) if value is not None]
    return fmean(values) if values else None
