"""The programs to audit: the rows of a data file, or the functions or files of a tree."""

import hashlib
import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.index.walk import Skipped, unreadable, walk
from flowsift.records import records
from flowsift.syntax import get_language, language_of, parse, tokens
from flowsift.tasks.embed.rows import PLAIN_TEXT, Row, RowOptions, is_data_file, read_rows
from flowsift.training.misuse.great import great_sample, is_great

_LABEL_FIELDS = ("label", "target", "method_name")


@dataclass(frozen=True)
class Data:
    path: str | Path
    language: str | None = None  # of every row; in a tree, the only one to take
    field: str | None = None
    label_field: str | None = None
    id_field: str | None = None
    whole_files: bool = False
    sample: int | None = None  # the same ones each time


class Sample(NamedTuple):
    number: int  # its place in the data, from 1, since ids may repeat
    id: str
    code: str
    language: str | None
    truth: str | None = None


def read_programs(data: Data, output: Path) -> tuple[list[Sample], list[Skipped]]:
    """`output` is left out of a tree that holds it."""
    skipped: list[Skipped] = []

    def samples() -> Iterator[Sample]:
        number = 0
        for row, truth in _labelled_rows(data, output):
            if isinstance(row, Skipped):
                skipped.append(row)
            else:
                number += 1
                yield Sample(number, str(row.columns["id"]), row.code, row.language, truth)

    if data.sample is None:
        found = list(samples())
    else:
        found = sorted(heapq.nsmallest(data.sample, samples(), key=lambda sample: lot(sample.number)))
    if not found:
        reason = "".join(f" ({entry.path}: {entry.reason})" for entry in skipped[:1])
        raise FlowsiftError(
            f"{data.path} holds no programs{reason}: give JSON Lines, Parquet, "
            "or a source tree with functions or with --whole-files"
        )
    return found, skipped


def lot(*facts: object) -> bytes:
    """A key to sort by, for an order that is as good as random, and the same on every run and machine."""
    return hashlib.blake2b(ascii(facts).encode(), digest_size=8).digest()


def _labelled_rows(data: Data, output: Path) -> Iterator[tuple[Row | Skipped, str | None]]:
    path = Path(data.path)
    rows = RowOptions(data.language, data.field, data.id_field)
    if is_data_file(path) and not data.whole_files:
        first = next(records(path), None)
        if first and is_great(first) and not data.field:
            return _great_rows(path)
        return zip(read_rows(path, rows), _truths(path, data.label_field), strict=True)
    if data.label_field or data.field or data.id_field:
        raise FlowsiftError(f"fields are for the rows of JSON Lines and Parquet files, and not for {path}")
    found = _files(path, data.language, output) if data.whole_files else _functions(path, rows, output)
    return ((row, None) for row in found)


def _truths(path: Path, field: str | None) -> Iterator[str | None]:
    names, seen = (field,) if field else _LABEL_FIELDS, dict[str, None]()
    for record in records(path):
        seen |= dict.fromkeys(record.fields)
        truths = (record.fields.get(name) for name in names)
        yield next((str(truth) for truth in truths if truth is not None and truth != ""), None)
    if field and seen and field not in seen:
        raise FlowsiftError(
            f"{path}: no field is called {field}; choose among {', '.join(seen)} with --label-field"
        )


def _great_rows(path: Path) -> Iterator[tuple[Row | Skipped, str | None]]:
    for number, record in enumerate(records(path), 1):
        sample = great_sample(record)
        yield Row({"id": number}, sample.code, "python"), sample.label


def _functions(root: Path, options: RowOptions, output: Path) -> Iterator[Row | Skipped]:
    for row in read_rows(root, options):
        if isinstance(row, Row):
            yield _at_the_margin(row) if row.language == "python" else row
        elif not _is_inside(root, row.path, output):
            yield row


def _at_the_margin(row: Row) -> Row:
    """A method comes without its first line's indentation. To be Python, its other lines lose as much."""
    if not (indent := int(str(row.columns["id"]).rpartition(":")[2]) - 1):
        return row
    strings = [token for token in tokens(parse(row.code, "python")) if token.kind == "string"]
    bounds = [0, *(bound for string in strings for bound in string[:2]), len(row.code)]
    pieces = [row.code[start:end] for start, end in pairwise(bounds)]
    pieces[::2] = [re.sub(rf"\n[ \t]{{0,{indent}}}", "\n", piece) for piece in pieces[::2]]
    return row._replace(code="".join(pieces))


def _files(root: Path, only: str | None, output: Path) -> Iterator[Row | Skipped]:
    wanted = get_language(only) if only and only != PLAIN_TEXT else None
    listing = walk(root.resolve(strict=True))
    yield from listing.skipped
    for file in listing.files:
        language = None if only == PLAIN_TEXT else language_of(file.path)
        if _is_inside(root, file.path, output) or (wanted and language != wanted):
            continue
        if language is None and only != PLAIN_TEXT:
            yield Skipped(file.path, "no grammar")
            continue
        try:
            yield Row({"id": file.path}, file.read(), language.name if language else None)
        except FlowsiftError as error:
            yield Skipped(file.path, str(error))
        except OSError as error:
            yield Skipped(file.path, unreadable(error))


def _is_inside(root: Path, path: str, output: Path) -> bool:
    return (root.resolve() / path).is_relative_to(output.resolve())
