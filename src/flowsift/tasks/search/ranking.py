"""Shortlist by the cheap features, add the graph model's score, and put the candidates in order."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from flowsift.index.catalog import Catalog, Floats, Passage, Place
from flowsift.model.encoder import Encoder
from flowsift.tasks.search.query import Query
from flowsift.tasks.search.signals import cheap_features, standardise

# Rounded from fits by benchmarks/search/tune.py, but for `definition` and `verbatim`, which are to decide.
WEIGHTS = {
    "model": 0.9,  # the graph model's score, in standard deviations of the shortlist
    "keywords": 2.0,  # BM25 on split, stemmed identifiers
    "sketch": 0.1,  # static vectors, in standard deviations of the tree
    "name": 2.7,  # the share of the query in the chunk's name
    "name.none": -1.0,  # imports, licence headers and the like
    "definition": 24.0,  # the query is a symbol, and is defined here
    "verbatim": 6.0,  # the query stands in the chunk just as it was typed
    "path.words": 1.2,
    "path.sketch": 3.6,
    "file.keywords": 0.9,  # the whole file is about the query
    "file.sketch": 0.37,
    "file.size": 0.4,
    "side": -2.3,  # tests, examples and documents, unless the query asks for them
}
SHORTLIST = 20  # More costs 6 ms each, and gains next to nothing.
PARTS = 2  # of one long function, on a shortlist

_VARIETY = 2.5  # what a hit loses for one better hit in its file
_SHORTLIST_VARIETY = 0.5
_NOT_A_FUNCTION = 1.5
_STAND_IN = {"sketch": 0.7, "keywords": 0.8}  # added while these have to speak for the model


class Shortlist(NamedTuple):
    catalog: Catalog
    query: Query
    numbers: list[int]
    features: dict[str, Floats]


@dataclass(frozen=True)
class Candidates:
    query: Query
    passages: list[Passage]
    features: dict[str, Floats]
    query_vector: Floats
    model_scores: Floats


class Ranked(NamedTuple):
    row: int  # among the candidates
    signals: dict[str, float]  # their sum is the score


def pick(catalog: Catalog, query: Query, size: int) -> Shortlist:
    """The `size` most promising chunks. Only these meet the graph model."""
    features = cheap_features(catalog, query)
    numbers = list(islice(_most_promising(catalog, query, features), size))
    return Shortlist(catalog, query, numbers, {key: values[numbers] for key, values in features.items()})


def assess(shortlist: Shortlist, encoder: Encoder, query_vector: Floats | None = None) -> Candidates:
    catalog, query, numbers, features = shortlist
    if query_vector is None:
        query_vector = encoder.encode_text([query.text])[0]
    scores = np.array([vector @ query_vector for vector in catalog.vectors(numbers, encoder)], np.float32)
    features = {"model": query.specificity * standardise(scores, scores[:SHORTLIST]), **features}
    return Candidates(query, [catalog.passage(number) for number in numbers], features, query_vector, scores)


def rank(candidates: Candidates, weights: Mapping[str, float] = WEIGHTS) -> Iterator[Ranked]:
    """Best first, and each function once, by its best part."""
    passages, query = candidates.passages, candidates.query
    files = np.unique([passage.path for passage in passages], return_inverse=True)[1]
    added = {key: weights[key] * values for key, values in candidates.features.items()}
    if not query.is_code and not query.symbol:
        added["kind"] = _functions_first(np.sum(list(added.values()), axis=0), passages, files)
    scores = np.sum(list(added.values()), axis=0)
    rows: dict[Place, int] = {}
    for row in np.argsort(-scores, kind="stable").tolist():
        rows.setdefault(passages[row].place, row)
    best = np.array(list(rows.values()))
    penalties = _VARIETY / query.specificity * (not query.is_code) * _crowding(scores[best], files[best])
    for place in np.argsort(penalties - scores[best], kind="stable"):
        signals: dict[str, float] = defaultdict(float)
        for key, values in added.items():
            signals[key.partition(".")[0]] += float(values[best[place]])
        yield Ranked(int(best[place]), {**signals, "variety": 0.0 - float(penalties[place])})


def _functions_first(scores: Floats, passages: list[Passage], files: np.ndarray) -> Floats:
    """A class or a module comment can win its file a place, but a function there is the better hit."""
    kind = np.array([-_NOT_A_FUNCTION * (p.chunk.kind != "function") for p in passages], np.float32)
    best, best_after = np.full((2, len(files)), -np.inf, np.float32)
    np.maximum.at(best, files, scores)
    np.maximum.at(best_after, files, scores + kind)
    shifts: Floats = kind + (best[files] - best_after[files])  # The file's best score stays as it was.
    return shifts


def _most_promising(catalog: Catalog, query: Query, features: dict[str, Floats]) -> Iterator[int]:
    promise = np.sum([(WEIGHTS[key] + _STAND_IN.get(key, 0)) * features[key] for key in features], axis=0)
    promise -= _SHORTLIST_VARIETY * (not query.is_code) * _crowding(promise, catalog.files)
    parts: Counter[Place] = Counter()
    for number in map(int, np.argsort(-promise, kind="stable")):
        place = catalog.passage(number).place
        parts[place] += 1
        if parts[place] <= PARTS:
            yield number


def _crowding(scores: Floats, files: np.ndarray) -> Floats:
    """Grows with the number of better chunks in the same file."""
    order = np.lexsort((-scores, files))
    better = np.empty(len(order), np.float32)
    better[order] = np.arange(len(order)) - np.searchsorted(files[order], files[order])
    return better**0.75
