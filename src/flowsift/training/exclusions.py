"""The code and the queries of a test set, whatever its format, so that a corpus can be cleared of them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from flowsift.index.walk import NotSearchableError, walk
from flowsift.syntax import language_of
from flowsift.training.examples import file_examples
from flowsift.training.records import read_data, records


def test_set_texts(path: Path) -> Iterator[str]:
    """The functions of source files; every string of a JSON file; every line of any other file."""
    if path.is_dir():
        for data_file in sorted(path.rglob("*.jsonl*")):
            yield from test_set_texts(data_file)
    # CodeXGLUE's test.java-cs.txt.java is a list of methods, not a source file.
    if path.is_dir() or (language_of(path) and ".txt" not in path.suffixes):
        for file in walk(path.resolve()).files:
            with suppress(NotSearchableError):
                for example, _ in file_examples(file):
                    yield from (example.code, example.query)
    elif (text := read_data(path)).lstrip().startswith(("{", "[")):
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
        yield " ".join(value)
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _strings(part)
