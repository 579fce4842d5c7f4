"""Pairs of methods, from CodeXGLUE's parallel files or a user's own."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.model.generation.jobs import Job
from flowsift.records import records
from flowsift.syntax import parse
from flowsift.syntax.words import split_words
from flowsift.tasks.generation.abstraction import abstract
from flowsift.tasks.generation.lines import flatten
from flowsift.text import read_text

_SUFFIXES = {Job.TO_CSHARP: ("java", "cs"), Job.TO_JAVA: ("cs", "java"), Job.REFINE: ("buggy", "fixed")}
# Abstracted code has a space between any two tokens. It is taken as it is: its idioms may not be ours.
_AS_PEOPLE_WRITE = re.compile(r"\w\(|[\w)];")
_TEMPLATE_WORDS, _TEMPLATE_COPIES = 8, 400


class Pair(NamedTuple):
    source: str
    target: str
    job: Job
    weight: float = 1  # the chance of being drawn in an epoch
    made: bool = False  # by a rule of ours, not by people


def read_pairs(data: str, part: str, job: Job) -> list[Pair]:
    """`data` is a folder, whose files of that part are read; two files as "source,target"; or a JSON file."""
    return [_as_the_model_reads(source, target, job) for source, target in _texts(data, part, job)]


def read_outputs(path: Path, data: str, job: Job) -> list[str]:
    """A line for each test pair. Fixes in real Java are abstracted, as their references are."""
    sources, lines = [source for source, _ in _texts(data, "test", job)], read_lines(path)
    if len(lines) < len(sources) or any(lines[len(sources) :]):
        raise FlowsiftError(f"{path} has {len(lines):,} lines, and {data} has {len(sources):,} pairs")
    return [
        _as_the_model_reads(source, line, job).target if _AS_PEOPLE_WRITE.search(line) else line
        for source, line in zip(sources, lines, strict=False)
    ]


def _texts(data: str, part: str, job: Job) -> list[tuple[str, str]]:
    path = Path(data)
    if path.is_dir():
        if not (files := part_of(path, part, job)):
            raise FlowsiftError(
                f"{path} has no {part}*.{' and .'.join(_SUFFIXES[job])} files; name two as SOURCE,TARGET"
            )
        texts = [pair for source, target in files for pair in _parallel(source, target)]
    elif _is_two_files(data):
        source, target = map(Path, data.split(",", 1))
        swapped = (target.suffix[1:], source.suffix[1:]) == _SUFFIXES[job]
        texts = _parallel(target, source) if swapped else _parallel(source, target)
    else:
        texts = _records(path, job)
    if not texts:
        raise FlowsiftError(f"{data} holds no pairs")
    return texts


def training_pairs(
    data: str, valid: str | None, jobs: Sequence[Job], size: int
) -> tuple[list[Pair], list[Pair]]:
    """The pairs to train on, and up to `size` of each job to validate on.

    A folder without a training part, as the refinement data often is, gives its validation part to train on.
    """
    pairs, held = [], []
    for job in jobs:
        has = {part for part in ("train", "valid") if Path(data).is_dir() and part_of(Path(data), part, job)}
        kept = read_pairs(data, "valid" if has == {"valid"} else "train", job)
        if valid or len(has) == 2:
            held += hold_out(read_pairs(valid or data, "valid", job), size)[1]
        elif len(distinct := list({pair.source: pair for pair in kept}.values())) < 2:
            raise FlowsiftError(f"{data} holds one method, and another is needed to validate on")
        else:
            some = hold_out(distinct, min(size, len(distinct) // 10 + 1))[1]
            sources = {pair.source for pair in some}
            kept, held = [pair for pair in kept if pair.source not in sources], held + some
        pairs += thin_templates(kept)
    return pairs, held


def names_languages(data: str) -> bool:
    """Whether the data can be read in either direction."""
    if Path(data).is_dir():
        return True
    if _is_two_files(data):
        return {Path(name).suffix for name in data.split(",", 1)} == {".java", ".cs"}
    return all("java" in row.fields for row in islice(records(Path(data)), 1))


def part_of(folder: Path, part: str, job: Job) -> list[tuple[Path, Path]]:
    reads, writes = _SUFFIXES[job]
    return [(source, source.with_suffix(f".{writes}")) for source in sorted(folder.glob(f"{part}*.{reads}"))]


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in io.StringIO(read_text(path))]


def hold_out(pairs: Sequence[Pair], size: int) -> tuple[list[Pair], list[Pair]]:
    """The pairs to train on, and `size` others. The draw depends on their number alone."""
    held = set(Random(0).sample(range(len(pairs)), min(size, len(pairs))))
    return [pair for at, pair in enumerate(pairs) if at not in held], [pairs[at] for at in sorted(held)]


def thin_templates(pairs: Sequence[Pair]) -> list[Pair]:
    """A quarter of CodeXGLUE's translations are one generated method, learnt long before the rest."""
    changes = [
        (pair.job, frozenset(set(split_words(pair.source)) ^ set(split_words(pair.target)))) for pair in pairs
    ]
    counts = Counter(change for change in changes if len(change[1]) >= _TEMPLATE_WORDS)
    return [
        pair._replace(weight=pair.weight * _TEMPLATE_COPIES / max(counts[change], _TEMPLATE_COPIES))
        for pair, change in zip(pairs, changes, strict=True)
    ]


def _is_two_files(data: str) -> bool:
    return "," in data and not Path(data).exists()


def _parallel(source: Path, target: Path) -> list[tuple[str, str]]:
    sources, targets = read_lines(source), read_lines(target)
    for lines in (sources, targets):
        while lines and not lines[-1]:
            lines.pop()
    if len(sources) != len(targets):
        raise FlowsiftError(
            f"{source} has {len(sources):,} lines and {target} has {len(targets):,}; they must match"
        )
    for number, both in enumerate(zip(sources, targets, strict=True), 1):
        if any(both) and not all(both):
            raise FlowsiftError(f"line {number} is empty in only one of {source} and {target}")
    return [both for both in zip(sources, targets, strict=True) if all(both)]


def _records(path: Path, job: Job) -> list[tuple[str, str]]:
    """JSON rows name their fields as the files' suffixes, or else "source" and "target"."""
    rows = (
        (row, _SUFFIXES[job] if _SUFFIXES[job][0] in row.fields else ("source", "target"))
        for row in records(path)
    )
    texts = []
    for row, (source, target) in rows:
        texts.append((row.get(source, str).strip(), row.get(target, str).strip()))
        if not all(texts[-1]):
            raise FlowsiftError(f"{row.place}: {source!r} or {target!r} is empty")
    return texts


def _as_the_model_reads(source: str, target: str, job: Job) -> Pair:
    if job is Job.REFINE and _AS_PEOPLE_WRITE.search(source):
        buggy = abstract(source)
        return Pair(buggy.line, abstract(target, like=buggy).line, job)
    source, target = (
        flatten(parse(text, language)) if "\n" in text else text
        for text, language in ((source, job.reads), (target, job.writes))
    )
    return Pair(source, target, job)
