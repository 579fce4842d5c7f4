"""Source trees to training data, one file at a time.

Test sets are read first, then the test part, the validation part and the training part. A function is
dropped if a near-duplicate came before it, so nothing is trained on that resembles what is scored.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from flowsift.errors import FlowsiftError
from flowsift.index.walk import SourceFile, walk
from flowsift.syntax import LANGUAGES, Language, get_language, language_of
from flowsift.training.examples import SYNTAX_ERROR, Example, file_examples
from flowsift.training.exclusions import excluded_texts
from flowsift.training.near_duplicates import NearDuplicates
from flowsift.training.out_folder import refuse_foreign

T = TypeVar("T")

FORMAT = 1
PARTS = ("test", "valid", "train")
MANIFEST = "corpus.json"
MIN_PROJECTS_TO_SPLIT = 5

_TEST_PATH = re.compile(r"(?:^|/)(?:[Tt]ests?|testdata|specs?|__tests__)/|[._](?:test|spec)\.\w+$")


@dataclass
class Summary:
    split_by: str
    functions: dict[str, Counter[str]] = field(default_factory=lambda: {part: Counter() for part in PARTS})
    documented: dict[str, Counter[str]] = field(default_factory=lambda: {part: Counter() for part in PARTS})
    dropped: Counter[str] = field(default_factory=Counter)
    skipped: dict[str, str] = field(default_factory=dict)  # file: reason


def build_corpus(
    projects: Sequence[Path],
    out: Path,
    *,
    valid: Sequence[Path] = (),
    test: Sequence[Path] = (),
    exclude: Sequence[Path] = (),
    per_project: int | None = None,
    languages: Sequence[str] = (),
    unfiltered: bool = False,
    on_project: Callable[[str], None] = lambda name: None,
) -> Summary:
    """Each folder is one project. Unless `valid` or `test` name them, a tenth is drawn for each.

    `unfiltered` keeps every function that parses: tests, constructors and one-liners too.
    """
    wanted = [get_language(name) for name in languages or LANGUAGES]
    for path in (*projects, *valid, *test, *exclude):
        path.stat()
    refuse_foreign(out, MANIFEST, "a corpus")
    by_file = not valid and not test and len(projects) < MIN_PROJECTS_TO_SPLIT
    summary = Summary("file" if by_file else "project")
    files_of = partial(_source_files, wanted=wanted, unfiltered=unfiltered, summary=summary)
    parts = {"test": test, "valid": valid, "train": projects}
    drawn = {root: _draw_parts(files_of(root)) for root in projects if by_file}
    if by_file:
        parts = dict.fromkeys(PARTS, projects)
    elif not valid and not test:
        parts = _draw_parts(sorted(projects, key=lambda project: _shuffled(project.resolve().name)))

    out.mkdir(parents=True, exist_ok=True)
    with NearDuplicates() as seen:
        for path in exclude:
            on_project(path.name)
            _exclude(path, seen)
        for part, roots in parts.items():
            with (out / f"{part}.part").open("w", encoding="utf-8") as stream:
                for root in roots:
                    on_project(root.name)
                    files = drawn[root][part] if by_file else files_of(root)
                    candidates = _fit_examples(root, files, unfiltered, summary)
                    for example in islice(_novel(candidates, seen, summary), per_project):
                        stream.write(json.dumps(asdict(example)) + "\n")
                        summary.functions[part][example.language] += 1
                        summary.documented[part][example.language] += bool(example.query)
    if not summary.functions["train"]:
        for part in PARTS:
            (out / f"{part}.part").unlink()
        dropped = ", ".join(f"{count} as {reason}" for reason, count in summary.dropped.most_common())
        cause = f"dropped {dropped}" if dropped else f"the languages are {', '.join(languages or LANGUAGES)}"
        raise FlowsiftError(f"no function is left to train on; {cause}")
    (out / MANIFEST).write_text(json.dumps({"format": FORMAT, **vars(summary)}, indent=2) + "\n")
    for part in PARTS:
        (out / f"{part}.part").replace(out / f"{part}.jsonl")
    return summary


def _exclude(path: Path, seen: NearDuplicates) -> None:
    texts = filter(None, excluded_texts(path))
    if (first := next(texts, None)) is None:
        raise FlowsiftError(f"found nothing to exclude in {path}; name its data files one by one")
    for text in chain([first], texts):
        seen.add(seen.signature(text), "close to a test set")
        seen.add_phrase(text)


def _shuffled(name: str) -> bytes:
    return sha256(os.fsencode(name)).digest()


def _draw_parts(shuffled: Sequence[T]) -> dict[str, Sequence[T]]:
    tenth = max(round(len(shuffled) / 10), 1) if len(shuffled) >= len(PARTS) else 0
    return {"test": shuffled[:tenth], "valid": shuffled[tenth : 2 * tenth], "train": shuffled[2 * tenth :]}


def _source_files(root: Path, wanted: list[Language], unfiltered: bool, summary: Summary) -> list[SourceFile]:
    """In shuffled order, so that a limit on a project's functions takes a fair sample."""
    listing = walk(root.resolve())
    summary.skipped |= {f"{root.name}/{path}": reason for path, reason in listing.skipped}
    files = [
        file
        for file in listing.files
        if language_of(file.path) in wanted and (unfiltered or not _TEST_PATH.search(file.path))
    ]
    return sorted(files, key=lambda file: _shuffled(file.path))


def _fit_examples(
    root: Path, files: Sequence[SourceFile], unfiltered: bool, summary: Summary
) -> Iterator[Example]:
    for file in files:
        try:
            found = list(file_examples(file, root.resolve().name))
        except (FlowsiftError, OSError) as error:
            summary.skipped[f"{root.name}/{file.path}"] = str(error)
            continue
        for example, reason in found:
            if reason == SYNTAX_ERROR or (reason and not unfiltered):
                summary.dropped[reason] += 1
            else:
                yield example


def _novel(candidates: Iterator[Example], seen: NearDuplicates, summary: Summary) -> Iterator[Example]:
    for example in candidates:
        signature = seen.signature(example.code)
        # Some test sets keep the docstring in the code.
        reason = seen.find(signature) or (example.doc_at and seen.find(seen.signature(example.documented)))
        if reason:
            summary.dropped[reason] += 1
            continue
        seen.add(signature, "near-duplicate")
        # A query that fits two functions would make each a false negative for the other.
        yield example if not example.query or seen.add_phrase(example.query) else replace(example, query="")
