"""Functions to train on and samples to score, from a corpus or from GREAT's files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from flowsift.errors import FlowsiftError
from flowsift.records import Record, records
from flowsift.tasks.misuse.detector import LANGUAGE
from flowsift.tasks.misuse.pointers import Bug
from flowsift.tasks.misuse.reading import read
from flowsift.training.datasets import part_files, sample
from flowsift.training.misuse.great import GreatSample, great_sample, is_great
from flowsift.training.misuse.planting import UNREACHABLE, Host, Sample, hosts, paired

_GREAT_PARTS = {"train": ("train",), "valid": ("dev",), "test": ("eval", "dev")}  # the first that is there


def files_of(data: Path, part: str) -> list[Path]:
    for name in _GREAT_PARTS[part] if data.is_dir() else ():
        if shards := sorted(data.rglob(f"{name}__VARIABLE_MISUSE__*")):
            return shards
    return part_files(data, part)


def read_hosts(files: Sequence[Path], most: int) -> list[Host]:
    """From a draw of `most` functions. GREAT's are repaired, to have bugs planted afresh."""
    functions = [
        great_sample(record).repaired if is_great(record) else record.get("code", str)
        for record in _rows(files)
    ]
    return _hosts_among(list(dict.fromkeys(functions)), most, files)


def read_samples(files: Sequence[Path], most: int) -> list[Sample]:
    """GREAT's samples as they are. A corpus's functions each with a bug and without."""
    great, functions = [], []
    for record in _rows(files):
        if is_great(record):
            great.append(great_sample(record))
        else:
            functions.append(record.get("code", str))
    planted = paired(_hosts_among(functions, most, files)) if functions or not great else []
    return [*map(_as_read, sample(great, most)), *planted]


def _rows(files: Sequence[Path]) -> Iterator[Record]:
    for file in files:
        yield from (row for row in records(file) if row.get("language", str, LANGUAGE) == LANGUAGE)


def _hosts_among(functions: Sequence[str], most: int, files: Sequence[Path]) -> list[Host]:
    if found := list(hosts(sample(functions, most))):
        return found
    raise FlowsiftError(f"{files[0]} holds no Python function with two variables and a use to plant a bug in")


def _as_read(great: GreatSample) -> Sample:
    """What cannot be read or pointed at stays among the samples, and counts as missed."""
    reading, bug = read(""), UNREACHABLE if great.misuse else None
    with suppress(FlowsiftError, ValueError):
        reading = read(great.code)
        if great.misuse:
            use = reading.starts[reading.uses].tolist().index(great.misuse.offset)
            bug = Bug(use, reading.variables.index(great.misuse.suggested))
    return Sample(reading, bug)
