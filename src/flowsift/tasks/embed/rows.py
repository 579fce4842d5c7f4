"""What there is to embed: the functions of a tree, or the rows of a data file, one at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.index.filetypes import languages_named
from flowsift.index.walk import Skipped, SourceFile, unreadable, walk
from flowsift.records import Record, records
from flowsift.syntax import functions, get_language, language_of, parse
from flowsift.text import decode

PLAIN_TEXT = "text"
INPUTS = "a source tree, or one file that ends in .jsonl, .json, .gz or .parquet"

_DATA_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson", ".parquet", ".gz"})
_CODE_FIELDS = ("code", "func", "original_string", "content", "text")
_ID_FIELDS = ("id", "idx", "index", "url")

Columns = dict[str, str | int]


class Row(NamedTuple):
    columns: Columns  # written beside the vector; "id" comes first
    code: str
    language: str | None  # None for plain text


class RowOptions(NamedTuple):
    language: str | None = None
    field: str | None = None
    id_field: str | None = None


def read_rows(source: Path, options: RowOptions) -> Iterator[Row | Skipped]:
    if options.language not in (None, PLAIN_TEXT):
        options = options._replace(language=get_language(options.language or "").name)
    source.stat()
    if is_data_file(source):
        return _data_rows(source, options)
    if not source.is_dir() and not language_of(source):
        raise FlowsiftError(f"cannot tell from its name what {source} holds; give {INPUTS}")
    if options.field or options.id_field or options.language == PLAIN_TEXT:
        raise FlowsiftError(
            f"fields and plain text are for JSON Lines and Parquet files, and {source} is neither"
        )
    return _tree_rows(source.resolve(), options.language)


def is_data_file(source: Path) -> bool:
    return not source.is_dir() and source.suffix.lower() in _DATA_SUFFIXES


def _tree_rows(root: Path, only: str | None) -> Iterator[Row | Skipped]:
    listing, wanted = walk(root), languages_named(only) if only else None
    yield from listing.skipped
    for file in listing.files:
        language = language_of(file.path)
        if wanted and (not language or language.name not in wanted):
            continue
        try:
            yield from _functions(file, language.name) if language else [Skipped(file.path, "no grammar")]
        except FlowsiftError as error:
            yield Skipped(file.path, str(error))
        except OSError as error:
            yield Skipped(file.path, unreadable(error))


def _functions(file: SourceFile, language: str) -> list[Row] | list[Skipped]:
    parsed = parse(file.read(), language, whole_file=True)
    rows = []
    for function in functions(parsed):
        start, end = function.span
        line, column = parsed.position(start)
        columns: Columns = {
            "id": f"{file.path}:{line}:{column}",
            "path": file.path,
            "start_line": line,
            "end_line": parsed.position(end - 1)[0],
            "name": function.name,
        }
        rows.append(
            Row(columns, parsed.code[min(start, (function.doc or function.span).start) : end], language)
        )
    return rows or [Skipped(file.path, "no functions")]


def _data_rows(path: Path, options: RowOptions) -> Iterator[Row | Skipped]:
    field, id_field = options.field, options.id_field
    for number, record in enumerate(records(path), 1):
        if number == 1:  # the first row names the fields for all
            field = _present(record, (field,) if field else _CODE_FIELDS, "--field")
            if id_field or not record.fields.keys().isdisjoint(_ID_FIELDS):
                id_field = _present(record, (id_field,) if id_field else _ID_FIELDS, "--id-field")
        if (identity := record.fields.get(id_field) if id_field else number) is None:
            raise FlowsiftError(f"{record.place}: the row has no {id_field!r}")
        if not field or (stored := record.fields.get(field)) is None:
            yield Skipped(str(identity), f"no {field!r}")
            continue
        code = decode(stored) if isinstance(stored, bytes) else record.get(field, str)
        yield Row({"id": str(identity)}, code, _language(record, options.language))


def _present(record: Record, names: tuple[str, ...], option: str) -> str:
    for name in names:
        if name in record.fields:
            return name
    raise FlowsiftError(
        f"{record.place}: no field is called {' or '.join(names)}; "
        f"choose among {', '.join(record.fields)} with {option}"
    )


def _language(record: Record, given: str | None) -> str | None:
    """A language that is null, or that we have no grammar for, is read as plain text."""
    if given:
        return None if given == PLAIN_TEXT else given
    if named := record.fields.get("language") or record.fields.get("lang"):
        try:
            return get_language(str(named).strip()).name
        except FlowsiftError:
            return None
    if path := record.fields.get("path"):
        return language.name if (language := language_of(str(path))) else None
    if not record.fields.keys().isdisjoint(("language", "lang", "path")):
        return None
    raise FlowsiftError(
        f"{record.place}: the row names no language; give one with --language, or '{PLAIN_TEXT}' for prose"
    )
