"""The two kinds of labelled queries that the search benchmarks use, and their metrics."""

import json
import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from flowsift.index.walk import NotSearchableError, walk
from flowsift.syntax import LANGUAGES, functions, parse
from flowsift.text import read_text


class Place(NamedTuple):
    path: str
    start_line: int = 1
    end_line: int = 10**9

    def overlaps(self, other) -> bool:
        return (
            self.path == other.path
            and self.start_line <= other.end_line
            and other.start_line <= self.end_line
        )


class Case(NamedTuple):
    query: str
    targets: list[Place]
    category: str


class Suite(NamedTuple):
    name: str
    root: Path
    cases: list[Case]


def semble_suites(labels: Path, repositories: Path) -> Iterator[Suite]:
    """`labels` holds repos.json and annotations/; `repositories` holds one folder for each name."""
    for entry in json.loads(read_text(labels / "repos.json")):
        name, inner = entry["name"], entry.get("benchmark_root") or ""
        cases = []
        for item in json.loads(read_text(labels / "annotations" / f"{name}.json")):
            targets = [
                Place(t) if isinstance(t, str) else Place(**t) for t in item["relevant"] + item["secondary"]
            ]
            targets = [target._replace(path=target.path.removeprefix(inner + "/")) for target in targets]
            cases.append(Case(item["query"], targets, item["category"]))
        yield Suite(name, (repositories / name / inner).resolve(), cases)


def documentation_suite(tree: Path, copy: Path, size: int) -> Suite:
    """Copy a tree without its functions' documentation, whose first paragraphs become the queries."""
    cases = []
    for file in walk(tree.resolve()).files:
        if file.language not in LANGUAGES:
            continue
        try:
            source = file.read()
        except NotSearchableError:
            continue
        pieces, position, lines_cut = [], 0, 0
        parsed = parse(source, file.language, whole_file=True)
        for function in functions(parsed):
            if not function.doc or function.doc.start < position or function.name.startswith("__"):
                continue
            doc = source[function.doc.start : function.doc.end]
            query = _first_paragraph(doc)
            first, last = (parsed.position(offset)[0] for offset in function.span)
            doc_lines = doc.count("\n")
            inside = function.doc.start > function.span.start
            if 3 <= len(query.split()) <= 60 and last - first - (doc_lines + 1) * inside >= 2:
                line = (
                    parsed.position(parsed.span(function.node).start)[0]
                    - lines_cut
                    - doc_lines * (not inside)
                )
                cases.append(Case(query, [Place(file.path, line, line)], "function"))
                pieces.append(source[position : function.doc.start])
                position, lines_cut = function.doc.end, lines_cut + doc_lines
        target, text = copy / file.path, "".join(pieces) + source[position:]
        if not target.exists() or read_text(target) != text:  # An unchanged copy keeps its vectors.
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, encoding="utf-8")
    uses = Counter(case.query for case in cases)
    cases = [case for case in cases if uses[case.query] == 1]
    return Suite(tree.name, copy.resolve(), random.Random(0).sample(cases, min(size, len(cases))))


def ndcg(hits: Sequence, targets: list[Place]) -> float:
    """NDCG@10 as semble defines it: each target has gain 1, at the first hit that overlaps it."""
    places = {
        next((n for n, hit in enumerate(hits[:10]) if target.overlaps(hit)), None) for target in targets
    }
    gain = sum(1 / math.log2(place + 2) for place in places - {None})
    return gain / sum(1 / math.log2(place + 2) for place in range(min(len(targets), 10)))


def reciprocal_rank(hits: Sequence, targets: list[Place]) -> float:
    return next((1 / n for n, hit in enumerate(hits, 1) if targets[0].overlaps(hit)), 0.0)


def _first_paragraph(doc: str) -> str:
    text = re.sub(r"(?m)^[ \t]*(/\*+|\*/?|//+|#+|r?\"\"\"|''')|(\*/|\"\"\"|''')\s*$", "", doc).strip()
    return " ".join(re.split(r"\n\s*(?:\n|@|<p>)", text)[0].split())
