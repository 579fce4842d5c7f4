"""Rows of JSON data files, each with the place that it came from."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from flowsift.errors import FlowsiftError
from flowsift.text import decode

T = TypeVar("T")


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
    data = path.read_bytes()
    try:
        return decode(gzip.decompress(data) if path.suffix == ".gz" else data)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FlowsiftError(f"{path} is not a whole gzip file: {error}") from error


def records(path: Path) -> Iterator[Record]:
    """Reads JSON Lines, or one JSON list of objects."""
    text = read_data(path)
    decoder = json.JSONDecoder()
    at = _skip(text, 0, "")
    in_list = text.startswith("[", at)
    at += in_list
    line, counted = 1, 0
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
