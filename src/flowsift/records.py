"""Rows of data files, each with the place that it came from."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from flowsift.errors import FlowsiftError, require_extra
from flowsift.text import decode_lines

T = TypeVar("T")

_ONE_OBJECT = re.compile(r"\s*\{.*\},?\s*")


class Record(NamedTuple):
    fields: dict[str, Any]
    place: str

    def get(self, name: str, kind: type[T], default: T | None = None) -> T:
        value = self.fields.get(name, default)
        if not isinstance(value, kind):
            problem = f"should be a {kind.__name__}" if name in self.fields else "is missing"
            raise FlowsiftError(f"{self.place}: the field {name!r} {problem}")
        return value


def read_data(path: Path) -> str:
    """The text of a file that may be gzipped."""
    return "".join(_lines(path))


def records(path: Path) -> Iterator[Record]:
    """Reads JSON Lines and Parquet a few rows at a time, and a JSON list of objects at once."""
    if path.suffix.lower() == ".parquet":
        yield from _parquet_rows(path)
        return
    lines, has_rows = _lines(path), False
    for number, line in enumerate(lines, 1):
        if has_rows or _ONE_OBJECT.fullmatch(line):
            has_rows = True
            yield from _json_rows(line, path, number)
        elif line.strip():
            yield from _json_rows(line + "".join(lines), path, number)


def _lines(path: Path) -> Iterator[str]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield from decode_lines(stream)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FlowsiftError(f"{path} is not a whole gzip file: {error}") from error


def _parquet_rows(path: Path) -> Iterator[Record]:
    require_extra("parquet", f"reading {path}")
    from pyarrow import ArrowException, parquet

    with path.open("rb") as stream:
        try:
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            kept = [at for at, column in enumerate(file.schema_arrow) if not _holds_times(column.type)]
            rows = chain.from_iterable(batch.select(kept).to_pylist() for batch in file.iter_batches(256))
            yield from (Record(fields, f"{path}, row {number}") for number, fields in enumerate(rows, 1))
        except (ArrowException, OSError, UnicodeError) as error:
            raise FlowsiftError(f"{path} is not a whole Parquet file: {error}") from error


def _holds_times(kind: Any) -> bool:
    """Nothing here reads a time, and pyarrow raises on one that Python's `datetime` cannot hold."""
    from pyarrow.types import is_temporal

    return is_temporal(kind) or any(_holds_times(kind.field(at).type) for at in range(kind.num_fields))


def _json_rows(text: str, path: Path, line: int) -> Iterator[Record]:
    decoder = json.JSONDecoder()
    at = _skip(text, 0, "")
    in_list = text.startswith("[", at)
    at += in_list
    counted = 0
    while (at := _skip(text, at, ",")) < len(text):
        line, counted = line + text.count("\n", counted, at), at
        if in_list and text[at] == "]":
            in_list, at = False, at + 1
            continue
        try:
            fields, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            raise FlowsiftError(
                f"{path}:{line}: not valid JSON: {getattr(error, 'msg', 'too long a number, or too deep')}"
            ) from error
        if not isinstance(fields, dict):
            raise FlowsiftError(f"{path}:{line}: expected a JSON object")
        yield Record(fields, f"{path}:{line}")
    if in_list:
        raise FlowsiftError(f"{path}:{line}: the list is never closed, so the file is cut short")


def _skip(text: str, at: int, separators: str) -> int:
    while at < len(text) and (text[at].isspace() or text[at] in separators):
        at += 1
    return at
