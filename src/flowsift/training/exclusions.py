"""The code and the queries of a test set, whatever its format, so that a corpus can be cleared of them."""

import os
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from flowsift.errors import FlowsiftError
from flowsift.index.walk import FOREIGN_FOLDERS, walk
from flowsift.records import read_data, records
from flowsift.syntax import language_of
from flowsift.training.examples import file_examples

_DATA_FILE = re.compile(r"\.(?:jsonl?|txt)\b|^(?:test|valid|dev)\.")
# GREAT's marks for layout, and a docstring after one, would hide how close its functions are to ours.
_GREAT_LAYOUT = re.compile(
    r"""#INDENT# u?(['"])(?:\\.|(?!\1)[^\\])*\1 #NEWLINE#|#(?:NEWLINE|(?:UN)?INDENT)#"""
)


def excluded_texts(path: Path) -> Iterator[str]:
    """The functions of source files; every string of a JSON file; every line of any other data file."""
    if path.is_dir() or _is_source(path):
        for file in walk(path.resolve()).files:
            with suppress(FlowsiftError):
                for example, _ in file_examples(file):
                    yield from (example.code, example.query)
    else:
        yield from _data_texts(path)
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in FOREIGN_FOLDERS)
        for data_file in (Path(folder, name) for name in sorted(names) if _DATA_FILE.search(name)):
            if data_file.is_file() and not _is_source(data_file):
                # A source tree's JSON is settings and fixtures, often not rows at all. JSON Lines is data.
                with nullcontext() if ".jsonl" in data_file.suffixes else suppress(FlowsiftError):
                    yield from _data_texts(data_file)


def _is_source(path: Path) -> bool:
    # CodeXGLUE's test.java-cs.txt.java is a list of methods.
    return language_of(path) is not None and ".txt" not in path.suffixes


def _data_texts(path: Path) -> Iterator[str]:
    if (text := read_data(path)).lstrip().startswith(("{", "[")):
        for record in records(path):
            yield from _strings(record.fields)
    else:
        yield from text.split("\n")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        if " " in value:
            yield value
    elif isinstance(value, dict):
        yield from _strings([*value.items()])
    elif isinstance(value, list) and all(isinstance(token, str) for token in value):
        yield _GREAT_LAYOUT.sub(" ", " ".join(value))
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _strings(part)
