"""`Index`: the search of one tree."""

import os
from dataclasses import replace
from itertools import islice
from pathlib import Path

from flowsift.errors import FlowsiftError
from flowsift.index.catalog import Catalog, Passage
from flowsift.index.filetypes import path_tail
from flowsift.index.store import Progress, Refresh, Store, with_store
from flowsift.index.terms import IDENTIFIER, terms_of
from flowsift.index.walk import Skipped
from flowsift.model.encoder import Encoder
from flowsift.tasks.search.filters import Names, file_filter
from flowsift.tasks.search.hits import Hit
from flowsift.tasks.search.query import Query
from flowsift.tasks.search.ranking import PARTS, SHORTLIST, Candidates, Ranked, assess, pick, rank


class Index:
    """Searches a folder, or one file, as it is at the time of each call.

    `workers` is how many processes may read files, or None for one a core. With more than one, a
    script needs the usual `if __name__ == "__main__"` guard.
    """

    def __init__(
        self,
        path: str | Path = ".",
        model: str | Path | Encoder | None = None,
        *,
        workers: int | None = 1,
        progress: Progress | None = None,
    ) -> None:
        self.root = Path(os.path.realpath(Path(path).expanduser()))
        if not (self.root.is_dir() or self.root.is_file()):
            raise FlowsiftError(f"{path}: no such folder or file")
        self.encoder = model if isinstance(model, Encoder) else Encoder.load(model)
        self.encoder.require_search()
        self.skipped: list[Skipped] = []  # what the latest call left out
        self._workers, self._progress = workers, progress

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        explain: bool = False,
        language: Names = (),
        include: Names = (),
        exclude: Names = (),
        shortlist: int = SHORTLIST,
    ) -> list[Hit]:
        """The best `k` hits. `include` and `exclude` take patterns as in a .gitignore file."""
        asked = Query.read(query)
        wanted = file_filter(language, include, exclude)
        size = _shortlist_size(k, shortlist)

        def find(store: Store) -> Candidates | None:
            self._refresh(store)
            with self.encoder.loading():
                catalog = Catalog(store, wanted)
                picked = pick(catalog, asked, size) if len(catalog) else None
            return assess(picked, self.encoder) if picked else None

        candidates = with_store(self.root, find)
        if candidates is None:
            return []
        best = list(islice(rank(candidates), k))
        hits = [_hit(candidates, ranked) for ranked in best]
        if explain:
            from flowsift.tasks.search.explain import find_evidence  # Only this needs the reducer.

            found = [find_evidence(candidates, ranked.row, self.encoder) for ranked in best]
            hits = [replace(hit, evidence=evidence) for hit, evidence in zip(hits, found, strict=True)]
        return hits

    def similar(self, path: str, line: int, k: int = 10) -> list[Hit]:
        """Code like the function or block at a line of a file. `path` is as in a hit."""
        size = _shortlist_size(k, SHORTLIST) + PARTS

        def find(store: Store) -> list[Hit]:
            self._refresh(store)
            catalog = Catalog(store)
            number, own = _passage_at(catalog, path, line)
            asked = replace(Query.read(own.code), symbol="", is_code=True)
            (vector,) = catalog.vectors([number], self.encoder)
            candidates = assess(pick(catalog, asked, size), self.encoder, vector)
            others = (
                ranked for ranked in rank(candidates) if candidates.passages[ranked.row].place != own.place
            )
            return [_hit(candidates, ranked) for ranked in islice(others, k)]

        return with_store(self.root, find)

    def refresh(self, *, encode: bool = False) -> Refresh:
        """Do ahead of time what a search would. `encode` also gives every chunk its vector."""

        def build(store: Store) -> Refresh:
            done = self._refresh(store)
            if encode:
                catalog = Catalog(store)
                catalog.vectors(range(len(catalog)), self.encoder)
            return done

        return with_store(self.root, build)

    def _refresh(self, store: Store) -> Refresh:
        done = store.refresh(self._workers, self._progress)
        self.skipped = done.skipped
        return done


def _shortlist_size(k: int, shortlist: int) -> int:
    if k < 1:
        raise FlowsiftError(f"k is {k}; ask for at least 1 hit")
    return max(shortlist, PARTS * k)


def _passage_at(catalog: Catalog, path: str, line: int) -> tuple[int, Passage]:
    """Where a method begins on the line of its class, it is the method."""
    found = [
        (number, passage)
        for number in catalog.numbers_in(path)
        for passage in [catalog.passage(number)]
        if passage.chunk.start_line <= line <= passage.chunk.code_line + passage.code.count("\n")
    ]
    if not found:
        raise FlowsiftError(f"the index has no code at {path}:{line}")
    return max(found, key=lambda entry: (entry[1].chunk.kind, entry[1].chunk.line) == ("function", line))


def _hit(candidates: Candidates, ranked: Ranked) -> Hit:
    passage = candidates.passages[ranked.row]
    chunk, query = passage.chunk, candidates.query
    texts = {
        "keywords": passage.code,
        "name": f"{chunk.scope} {chunk.name}",
        "path": " ".join(path_tail(passage.path)),
    }
    matched = {}
    for signal, text in texts.items():
        present = set(terms_of(IDENTIFIER.findall(text)))
        words = [word for term, word in query.terms.items() if present.intersection(query.spellings(term))]
        if words and signal in ranked.signals:
            matched[signal] = words
    return Hit(
        path=passage.path,
        start_line=chunk.start_line,
        end_line=chunk.end_line,
        name=chunk.name,
        score=sum(ranked.signals.values()),
        line=chunk.line,
        kind=chunk.kind,
        scope=chunk.scope,
        language=passage.language,
        code=passage.code,
        code_line=chunk.code_line,
        signals=ranked.signals,
        matched=matched,
    )
