"""The functions of a tree and their profiles, kept in search's index from one run to the next."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from flowsift.errors import FlowsiftError
from flowsift.index.batches import in_batches
from flowsift.index.catalog import Catalog
from flowsift.index.filetypes import PROSE, SETTINGS, UNKNOWN
from flowsift.index.store import Content, Store
from flowsift.index.walk import Skipped
from flowsift.syntax import LANGUAGES
from flowsift.tasks.clones.matcher import Floats, Snippet, unit
from flowsift.tasks.clones.profiles import Bag, Profile, ProfileModel
from flowsift.tasks.clones.units import FORMAT, Survey, Unit, survey

Progress = Callable[[str, int, int], None]  # a stage, what it has done, and what it has to do

MAX_PROFILED = 50_000  # characters; a longer function is compared by its text alone

_NOTE = f"clones {FORMAT}"
_FILES_AT_ONCE = 2000
_PROFILES_AT_ONCE = 256


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    path: str
    language: str
    unit: Unit
    around: tuple["Entry", ...]  # the functions that it lies in


class Stock:
    def __init__(self, store: Store, workers: int | None, progress: Progress) -> None:
        self._store, self._workers, self._progress = store, workers, progress
        self.skipped = list(
            store.refresh(workers, lambda done, total: progress("Indexing", done, total)).skipped
        )
        self._content = lru_cache(maxsize=256)(store.content)
        self._languages: dict[str, str] = {}
        self._surveys: dict[str, Survey] = {}
        for path, language, note in store.notes(_NOTE):
            self._languages[path] = language
            if note is not None:
                self._surveys[path] = Survey.from_bytes(note)
        self._survey(
            [p for p, language in self._languages.items() if language in LANGUAGES and p not in self._surveys]
        )

    def entries(self, wanted: Callable[[str, str], bool], left_out: Counter[str]) -> list[Entry]:
        """In order of path and place."""
        found = []
        for path, language in self._languages.items():
            if not wanted(path, language):
                continue
            if language not in LANGUAGES:
                left_out["files in other languages"] += language not in (*PROSE, *SETTINGS, UNKNOWN)
                continue
            units, has_errors, skip_reason = self._surveys[path]
            left_out["files with parts that do not parse"] += has_errors
            if skip_reason:
                self.skipped.append(Skipped(path, skip_reason))
            around: tuple[Entry, ...] = ()
            for one in units:
                around = tuple(outer for outer in around if outer.unit.end > one.start)
                found.append(Entry(path, language, one, around))
                around += (found[-1],)
        return found

    def snippet(self, entry: Entry) -> Snippet:
        """From the start of its line if only indentation is in between."""
        source, start = self._content(entry.path).source, entry.unit.start
        indent = source[source.rfind("\n", 0, start) + 1 : start]
        return Snippet(indent * indent.isspace() + source[start : entry.unit.end], entry.language)

    def profiles(self, entries: Sequence[Entry], model: ProfileModel) -> dict[Entry, Profile]:
        """Of those within the limits of size and of data flow."""
        prefix = f"{_NOTE} {model.identity} {model.encoder.identity} "
        self._store.forget_memos(
            {prefix + one.key for found in self._surveys.values() for one in found.units}
        )
        profiles, missing = {}, []
        for entry in entries:
            if (memo := self._store.memo(prefix + entry.unit.key)) is not None:
                profiles[entry] = Profile.from_bytes(memo, entry.language)
            elif entry.unit.end - entry.unit.start <= MAX_PROFILED:
                missing.append(entry)
        missing.sort(key=lambda entry: entry.path)
        bags = self._bags(missing)
        missing = [entry for entry in missing if entry in bags]
        paths = {entry.path for entry in missing}
        catalog = Catalog(self._store, lambda path, _: path in paths)
        for start in range(0, len(missing), _PROFILES_AT_ONCE):
            self._progress("Encoding", start, len(missing))
            some = missing[start : start + _PROFILES_AT_ONCE]
            for entry, vector in zip(some, self._search_vectors(some, catalog, model), strict=True):
                profiles[entry] = model.profile(entry.language, bags.pop(entry), vector)
            self._store.keep_memos((prefix + entry.unit.key, profiles[entry].to_bytes()) for entry in some)
            self._progress("Encoding", start + len(some), len(missing))
        return {entry: profiles[entry] for entry in entries if entry in profiles}

    def _survey(self, paths: list[str]) -> None:
        done = 0
        for start in range(0, len(paths), _FILES_AT_ONCE):
            some = paths[start : start + _FILES_AT_ONCE]
            files = [(path, self._store.content(path), self._languages[path]) for path in some]
            for notes in in_batches(_note, files, lambda file: len(file[1].source), self._workers):
                self._store.keep_notes(_NOTE, notes)
                self._surveys |= {path: Survey.from_bytes(note) for path, note in notes}
                done += len(notes)
                self._progress("Reading", done, len(paths))

    def _bags(self, entries: list[Entry]) -> dict[Entry, Bag]:
        bags: dict[Entry, Bag] = {}
        numbered, done = list(enumerate(map(self.snippet, entries))), 0
        for batch in in_batches(_bag, numbered, lambda item: len(item[1].code), self._workers):
            bags |= {entries[number]: bag for number, bag in batch if bag}
            done += len(batch)
            self._progress("Analysing", done, len(entries))
        return bags

    def _search_vectors(self, entries: list[Entry], catalog: Catalog, model: ProfileModel) -> list[Floats]:
        """The mean over a function's chunks. An inner function or a callback may have none of its own."""
        firsts = dict(zip(catalog.paths, catalog.first_chunks.tolist(), strict=True))
        numbers = sorted({firsts[entry.path] + chunk for entry in entries for chunk in entry.unit.chunks})
        of_chunk = dict(zip(numbers, catalog.vectors(numbers, model.encoder), strict=True))
        alone = [self.snippet(entry) for entry in entries if not entry.unit.chunks]
        own = iter(model.search_vectors(alone) if alone else ())
        return [
            unit(np.sum([of_chunk[firsts[entry.path] + chunk] for chunk in entry.unit.chunks], axis=0))
            if entry.unit.chunks
            else next(own)
            for entry in entries
        ]


def _note(file: tuple[str, Content, str]) -> tuple[str, bytes]:
    path, content, language = file
    return path, survey(content, language).to_bytes()


def _bag(item: tuple[int, Snippet]) -> tuple[int, Bag | None]:
    number, snippet = item
    try:
        return number, Bag.of(snippet)
    except FlowsiftError:
        return number, None
