"""Search data as it is published: CodeSearchNet, CoSQA, and the files of `flowsift corpus`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from flowsift.errors import FlowsiftError
from flowsift.records import Record, records
from flowsift.syntax import functions, get_language, language_of, parse
from flowsift.training.corpus import FORMAT, MANIFEST
from flowsift.training.examples import Example, cut_out
from flowsift.training.rewriting import rename_variables

T = TypeVar("T")

_PART_NAMES = {"train": ("train",), "valid": ("valid", "dev"), "test": ("test",)}
_CODEBASES = ("codebase.jsonl", "codebase.jsonl.gz", "code_idx_map.txt")


@dataclass(frozen=True)
class SearchSet:
    """Queries in one language, each with one answer among the candidates."""

    name: str
    language: str
    queries: list[str]
    answers: list[int]
    candidates: list[str]

    def sample(self, size: int) -> "SearchSet":
        """At most `size` candidates, answers before others, and the queries that they answer."""
        answered = sorted(set(self.answers))
        kept = sample(answered, size)
        kept += sample(sorted(set(range(len(self.candidates))).difference(answered)), size - len(kept))
        number = {old: new for new, old in enumerate(kept)}
        asked = [at for at, answer in enumerate(self.answers) if answer in number]
        return replace(
            self,
            queries=[self.queries[at] for at in asked],
            answers=[number[self.answers[at]] for at in asked],
            candidates=[self.candidates[at] for at in kept],
        )

    def renamed(self) -> "SearchSet":
        return replace(self, candidates=[rename_variables(code, self.language) for code in self.candidates])


def sample(population: Sequence[T], size: int) -> list[T]:
    """The same draw every time."""
    return Random(0).sample(population, min(size, len(population)))


def part_files(data: Path, part: str) -> list[Path]:
    """A file stands for itself. In a folder, the files or folders with the part in their name."""
    if data.is_file():
        return [data]
    for manifest in records(data / MANIFEST) if (data / MANIFEST).exists() else ():
        if (version := manifest.get("format", int)) > FORMAT:
            raise FlowsiftError(
                f"{data} has corpus format {version} and this flowsift reads {FORMAT}: upgrade it"
            )
    data.stat()
    for pattern in ("*{}*", "**/{}/*"):  # CodeSearchNet has a folder of shards for each part
        files = {file for name in _PART_NAMES[part] for file in data.glob(pattern.format(name))}
        if found := sorted(file for file in files if {".json", ".jsonl"} & set(file.suffixes)):
            return found
    raise FlowsiftError(f"{data} has no JSON file with {' or '.join(_PART_NAMES[part])} in its name")


def validation_files(training_data: Path) -> list[Path]:
    folder = training_data if training_data.is_dir() else training_data.parent
    try:
        return part_files(folder, "valid")
    except FlowsiftError as error:
        raise FlowsiftError(f"{error}; name a file to validate on with --valid") from error


def read_examples(files: Sequence[Path], language: str | None = None) -> list[Example]:
    """`language` serves for rows that name none. Rows labelled as a mismatch are left out."""
    found = []
    for file in files:
        codebase: dict[str, Example] = {}
        for record in records(file):
            if record.fields.get("label", 1) in (0, "0"):
                continue
            if "url" in record.fields and not _code(record):
                # The original's valid and test files hold queries only, and point into the codebase.
                codebase = codebase or {example.path: example for example in _codebase(file, language)}
                if (answer := codebase.get(record.get("url", str))) is None:
                    raise FlowsiftError(
                        f"{record.place}: the row has no code, and no codebase.jsonl has its url"
                    )
                found.append(replace(answer, query=_query(record)))
            else:
                found.append(_example(record, language))
    return found


def read_search_sets(file: Path, pool: Sequence[Path] = (), language: str | None = None) -> list[SearchSet]:
    """One set for each language of a file. Its candidates are the file's, its codebase's and the pool's."""
    pairs = [example for example in read_examples([file], language) if example.query]
    if not pairs:
        raise FlowsiftError(f"{file} holds no function with a query")
    others = [*_codebase(file, language), *read_examples(pool, language)]
    sets = []
    for name in sorted({pair.language for pair in pairs}):
        asked = [pair for pair in pairs if pair.language == name]
        candidates = list(dict.fromkeys(one.code for one in (*asked, *others) if one.language == name))
        number = {code: index for index, code in enumerate(candidates)}
        queries, answers = [pair.query for pair in asked], [number[pair.code] for pair in asked]
        sets.append(SearchSet(f"{file.name}:{name}", name, queries, answers, candidates))
    return sets


def _codebase(beside: Path, language: str | None) -> list[Example]:
    path = next(filter(Path.exists, map(beside.with_name, _CODEBASES)), None)
    if path and path.suffix == ".txt":  # CoSQA: one object, from code to index
        return [Example("python", code) for record in records(path) for code in record.fields]
    return [_example(record, language) for record in records(path)] if path else []


def _example(record: Record, language: str | None) -> Example:
    if "doc" in record.fields and "query" not in record.fields:  # CoSQA, whose queries are no docstrings
        return Example("python", record.get("code", str), record.get("doc", str))
    if not (code := _code(record)):
        raise FlowsiftError(f"{record.place}: the field 'code' is missing or empty")
    language = _language(record, language)
    if "docstring_tokens" not in record.fields:
        known: dict[str, Any] = {
            field.name: record.get(field.name, type(field.default), field.default)
            for field in fields(Example)[2:]
        }
        return Example(language, code, **known)
    doc, doc_at = "", 0
    if language == "python":  # CodeSearchNet leaves the query in the code
        found = functions(parse(code, language))
        if found and found[0].doc:
            code, doc, doc_at = cut_out(code, *found[0].doc)
    name = record.get("func_name", str, "").rpartition(".")[2]
    return Example(language, code, _query(record), name, doc, doc_at, path=record.get("url", str, ""))


def _code(record: Record) -> str:
    return record.get("original_string", str, "") or record.get("code", str, "")


def _query(record: Record) -> str:
    return " ".join(map(str, record.get("docstring_tokens", list)))


def _language(record: Record, fallback: str | None) -> str:
    path = record.get("path", str, "") or record.get("url", str, "").partition("#")[0]
    if not (language := record.get("language", str, "") or fallback or language_of(path)):
        raise FlowsiftError(f"{record.place}: the row names no language; give one with --language")
    try:
        return get_language(language).name
    except FlowsiftError as error:
        raise FlowsiftError(f"{record.place}: {error}") from error
