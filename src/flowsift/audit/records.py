"""An audit's folder: a header says what is audited, and two files grow by a line a program or a trial."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from filelock import FileLock, Timeout

from flowsift.errors import FlowsiftError

T = TypeVar("T")

FORMAT = 1
HEADER, RECORDS, TRIALS = "audit.json", "records.jsonl", "trials.jsonl"

_LOCK = ".lock"


@dataclass(frozen=True)
class Record:
    """One program. What a `Reduction` has too means the same here."""

    number: int
    id: str
    language: str | None
    status: Literal["reduced", "skipped", "failed"]  # skipped: no input for this model, or below the floor
    original: str  # as the model sees it
    reason: str = ""
    label: str | None = None
    outcome: str | None = None  # what the label means in any program: "bug" for a position
    truth: str | None = None
    right: bool | None = None
    threshold: float | None = None
    score_before: float | None = None
    score: float | None = None
    code: str = ""
    kept: list[list[int]] = field(default_factory=list)  # spans in the original
    attended: list[list[int]] = field(default_factory=list)  # as many tokens, those with most attention
    removable: list[str] = field(default_factory=list)  # the texts of the unprotected tokens, each once
    needed: list[str] = field(default_factory=list)  # those of them that were kept
    tokens_before: int = 0
    tokens_after: int = 0
    tokens_protected: int = 0
    reduction: float | None = None
    reduction_of_removable: float | None = None
    overlap: float | None = None
    overlap_by_chance: float | None = None  # if the attention were shuffled among the tokens that get any
    overlap_at_most: float | None = None  # the share of the kept tokens that get any
    overlap_of_removable: float | None = None  # with protected tokens left out of both sides
    overlap_of_removable_by_chance: float | None = None
    overlap_of_removable_at_most: float | None = None
    calls: int = 0
    tried: int = 0
    valid: int = 0
    preserving: int = 0
    seconds: float = 0
    cpu_seconds: float = 0  # of the model's process; not those of a command that it runs
    trace: list[tuple[int, float | None]] = field(default_factory=list)  # tokens and score at each step
    minimal: bool = False
    must_parse: bool = False
    syntax_errors: bool = False
    empty_suffices: bool = False
    deterministic: bool | None = None
    cut: bool = False  # the model read only the start of the original


class Journal:
    """The records so far, by the number of their program, and the results of trials, by their key."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._header: dict[str, Any] = {}
        self.records: dict[int, Record] = {}
        self.trials: dict[str, Any] = {}
        if (folder / HEADER).exists():
            self._header = _read_header(folder)
            self.records = {record.number: record for record in read_records(folder)}
            self.trials = dict(_read_lines(folder / TRIALS, lambda row: (row["key"], row["result"])))

    def begin(self, settings: dict[str, Any], retry_failed: bool) -> None:
        """Refuses to add to the records of another audit."""
        header = json.loads(json.dumps({"format": FORMAT} | settings))
        if changed := [name for name, value in header.items() if self._header.get(name) != value]:
            if any(record.status == "reduced" for record in self.records.values()):
                name = changed[0]
                raise FlowsiftError(
                    f"{self._folder} holds an audit that differs in its {name.replace('_', ' ')} "
                    f"({self._header.get(name)}, now {header[name]}): repeat its command to resume it, "
                    "or write to another folder"
                )
            self.records, self.trials = {}, {}  # a false start, in which nothing is worth keeping
        elif retry_failed:
            self.records = {number: one for number, one in self.records.items() if one.status != "failed"}
            self.trials = {key: result for key, result in self.trials.items() if result is not None}
        # Written anew, so that no line is appended to the part of one that a kill left.
        write_whole(self._folder / RECORDS, "".join(_line(vars(one)) for one in self.records.values()))
        trials = (_line({"key": key, "result": result}) for key, result in self.trials.items())
        write_whole(self._folder / TRIALS, "".join(trials))
        write_whole(self._folder / HEADER, json.dumps(header, indent=1) + "\n")

    def add_record(self, record: Record) -> None:
        self.records[record.number] = Record(**self._append(RECORDS, vars(record)))

    def add_trial(self, key: str, result: object) -> None:
        self.trials[key] = self._append(TRIALS, {"key": key, "result": result})["result"]

    def _append(self, name: str, row: dict[str, Any]) -> Any:
        """Gives the row back just as a later run will read it."""
        with (self._folder / name).open("ab") as stream:
            stream.write((line := _line(row)).encode())
        return json.loads(line)


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    if folder.exists() and not (folder / HEADER).exists() and not _is_unused(folder):
        raise FlowsiftError(f"{folder} is in use and holds no audit: name a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise FlowsiftError(f"another audit is writing to {folder}") from None
    with lock:
        yield Journal(folder)


def read_records(folder: str | Path) -> Iterator[Record]:
    """In the order in which they were finished."""
    _read_header(Path(folder))
    return _read_lines(Path(folder) / RECORDS, lambda row: Record(**row))


def write_whole(path: Path, text: str) -> None:
    """The file appears complete or not at all."""
    unfinished = path.with_name(f".{path.name}.part")
    with unfinished.open("wb") as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())
    unfinished.replace(path)


def _is_unused(folder: Path) -> bool:
    """A kill can come between the empty files and the header."""
    return folder.is_dir() and all(
        file.name.startswith(".") or (file.name in (RECORDS, TRIALS) and not file.stat().st_size)
        for file in folder.iterdir()
    )


def _line(row: dict[str, Any]) -> str:
    return json.dumps(row) + "\n"


def _read_lines(path: Path, read: Callable[[Any], T]) -> Iterator[T]:
    """A last line without its end is what a kill left, and does not count."""
    if not path.exists():
        return
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            try:
                if line.endswith(b"\n") and line.strip():
                    yield read(json.loads(line))
            except (ValueError, TypeError, KeyError) as error:
                raise FlowsiftError(
                    f"{path}:{number} is damaged: delete that line to have it done again"
                ) from error


def _read_header(folder: Path) -> dict[str, Any]:
    try:
        header = dict(json.loads((folder / HEADER).read_bytes()))
        version = header["format"]
    except (ValueError, TypeError, KeyError) as error:
        raise FlowsiftError(f"{folder / HEADER} does not describe an audit") from error
    if version != FORMAT:
        raise FlowsiftError(f"{folder} has format {version} and this flowsift reads {FORMAT}")
    return header
