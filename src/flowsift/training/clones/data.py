"""Clone data sets: labelled pairs, in CodeXGLUE's files or as JSON; and programs labelled by problem."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.records import Record, records
from flowsift.syntax import get_language, language_of
from flowsift.tasks.clones.matcher import Snippet
from flowsift.text import read_text

FUNCTIONS = "data.jsonl"


class Pair(NamedTuple):
    first: int  # among a set's snippets
    second: int
    is_clone: bool


@dataclass(frozen=True)
class CloneSet:
    snippets: list[Snippet]
    names: list[str]  # of the snippets, as the file has them
    pairs: list[Pair] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # of the snippets, where there are no pairs
    unknown: int = 0  # pairs left out, since they name a function that is not there

    def with_pairs(self, pairs: Iterable[Pair]) -> "CloneSet":
        """These pairs alone, and only the snippets that they name."""
        numbers: dict[int, int] = {}
        renumbered = [
            Pair(numbers.setdefault(first, len(numbers)), numbers.setdefault(second, len(numbers)), is_clone)
            for first, second, is_clone in pairs
        ]
        snippets, names = [self.snippets[at] for at in numbers], [self.names[at] for at in numbers]
        return replace(self, snippets=snippets, names=names, pairs=renumbered)

    def families(self) -> list[int]:
        """For each snippet, the first of those that a chain of clone pairs joins it to."""
        leaders = list(range(len(self.snippets)))

        def leader(at: int) -> int:
            while leaders[at] != at:
                leaders[at] = leaders[leaders[at]]
                at = leaders[at]
            return at

        for pair in self.pairs:
            if pair.is_clone:
                low, high = sorted((leader(pair.first), leader(pair.second)))
                leaders[high] = low
        return [leader(at) for at in range(len(leaders))]


def part_file(data: Path, part: str) -> Path:
    """A folder stands for its train.txt, valid.txt or test.txt."""
    file = data / f"{part}.txt" if data.is_dir() else data
    if not file.is_file():
        raise FlowsiftError(f"{file}: no such file")
    return file


def read_clone_set(file: Path, language: str) -> CloneSet:
    """`language` is that of code whose row does not tell."""
    language = get_language(language).name
    if {".json", ".jsonl", ".parquet"}.isdisjoint(file.suffixes):
        found = _codexglue(file, language)
    elif (rows := list(records(file))) and "code1" in rows[0].fields:
        found = _json_pairs(rows, language)
    else:
        snippets = [_snippet(row, "code", "name", language) for row in rows]
        problems = [_word(row, "label") for row in rows]
        found = CloneSet(snippets, [str(number) for number in range(len(rows))], problems=problems)
    if not found.snippets:
        raise FlowsiftError(
            f"{file} holds no pairs" + f" of functions that {FUNCTIONS} has" * bool(found.unknown)
        )
    return found


def _codexglue(file: Path, language: str) -> CloneSet:
    if not (beside := file.with_name(FUNCTIONS)).is_file():
        raise FlowsiftError(f"{file} names its functions by idx, but there is no {FUNCTIONS} beside it")
    functions = {_word(row, "idx"): _snippet(row, "func", "name", language) for row in records(beside)}
    numbers = {name: number for number, name in enumerate(functions)}
    pairs, unknown = [], 0
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not (fields := line.split()):
            continue
        if len(fields) != 3 or fields[2] not in ("0", "1"):
            raise FlowsiftError(f"{file}:{number}: expected two idx and a label, 0 or 1, with tabs between")
        if fields[0] in numbers and fields[1] in numbers:
            pairs.append(Pair(numbers[fields[0]], numbers[fields[1]], fields[2] == "1"))
        else:
            unknown += 1
    return CloneSet(list(functions.values()), list(functions), unknown=unknown).with_pairs(pairs)


def _json_pairs(rows: list[Record], language: str) -> CloneSet:
    numbers: dict[Snippet, int] = {}
    pairs = []
    for row in rows:
        sides = [_snippet(row, f"code{side}", f"name{side}", language) for side in "12"]
        if (label := row.fields.get("label")) not in (0, 1, "0", "1"):
            raise FlowsiftError(f"{row.place}: the field 'label' should be 0 or 1")
        first, second = (numbers.setdefault(side, len(numbers)) for side in sides)
        pairs.append(Pair(first, second, label in (1, "1")))
    return CloneSet(list(numbers), [str(number) for number in numbers.values()], pairs)


def _snippet(row: Record, code: str, file_name: str, language: str) -> Snippet:
    by_name = language_of(str(row.fields.get(file_name, "")))
    return Snippet(row.get(code, str), (by_name or get_language(row.get("language", str, language))).name)


def _word(row: Record, name: str) -> str:
    """A string, or a number in place of one."""
    return str(value) if isinstance(value := row.fields.get(name), int) else row.get(name, str).strip()
