"""Shortlist by the cheap features, add the graph model's score, and put the candidates in order."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from flowsift.index.catalog import Catalog, Floats, Passage
from flowsift.model.encoder import Encoder
from flowsift.tasks.search.query import Query
from flowsift.tasks.search.signals import cheap_features, standardise

# Fitted by benchmarks/tune_search.py, but for `definition` and `verbatim`, which are meant to decide.
WEIGHTS = {
    "model": 0.9,  # the graph model's score, in standard deviations of the shortlist
    "keywords": 1.1,  # BM25 on split, stemmed identifiers
    "sketch": 0.36,  # static vectors, in standard deviations of the tree
    "name": 4.2,  # the share of the query in the chunk's name
    "name.none": -1.0,  # imports, licence headers and the like
    "definition": 12.0,  # the query is a symbol, and is defined here
    "verbatim": 6.0,  # the query stands in the chunk just as it was typed
    "path.words": 1.25,
    "path.sketch": 2.7,
    "file.keywords": 1.1,  # the whole file is about the query
    "file.sketch": 0.3,
    "file.size": 0.4,
    "side": -1.8,  # tests, examples and documents, unless the query asks for them
}
SHORTLIST = 48

_VARIETY = 2.5  # what a hit loses for one better hit in its file
_SHORTLIST_VARIETY = 0.5
_STAND_IN = {"sketch": 0.45, "keywords": 1.4}  # added while these have to speak for the model
_VERBATIM_WORDS = 4  # Fewer words than this occur together by chance.


@dataclass(frozen=True)
class Candidates:
    passages: list[Passage]
    features: dict[str, Floats]
    query_vector: Floats
    model_scores: Floats
    variety: float


class Ranked(NamedTuple):
    row: int  # among the candidates
    signals: dict[str, float]  # their sum is the score


def gather(catalog: Catalog, query: Query, query_vector: Floats, encoder: Encoder, size: int) -> Candidates:
    """The `size` most promising chunks. Only these meet the graph model."""
    features = cheap_features(catalog, query)
    promise = np.sum(
        [(WEIGHTS[key] + _STAND_IN.get(key, 0)) * values for key, values in features.items()], axis=0
    )
    promise -= _SHORTLIST_VARIETY * (not query.is_code) * _crowding(promise, catalog.files)
    numbers = np.argsort(-promise, kind="stable")[:size].tolist()
    passages = [catalog.passage(number) for number in numbers]
    scores = np.array([vector @ query_vector for vector in catalog.vectors(numbers, encoder)], np.float32)
    features = {
        "model": standardise(scores, scores[:SHORTLIST]),
        **{key: values[numbers] for key, values in features.items()},
        "verbatim": _verbatim(query, passages),
    }
    return Candidates(passages, features, query_vector, scores, _VARIETY * (not query.is_code))


def rank(candidates: Candidates, weights: Mapping[str, float] = WEIGHTS) -> Iterator[Ranked]:
    """Best first, and each function once, by its best part."""
    added = {key: weights[key] * values for key, values in candidates.features.items()}
    scores = np.sum(list(added.values()), axis=0)
    rows: dict[tuple[str, int], int] = {}
    for row in np.argsort(-scores, kind="stable").tolist():
        passage = candidates.passages[row]
        rows.setdefault((passage.path, passage.chunk.start_line), row)
    best = np.array(list(rows.values()))
    penalties = candidates.variety * _crowding(scores[best], np.array([path for path, _ in rows]))
    for place in np.argsort(penalties - scores[best], kind="stable"):
        signals: Counter[str] = Counter()
        for key, values in added.items():
            signals[key.partition(".")[0]] += float(values[best[place]])
        yield Ranked(int(best[place]), {**signals, "variety": 0.0 - float(penalties[place])})


def _crowding(scores: Floats, files: np.ndarray) -> Floats:
    """Grows with the number of better chunks in the same file."""
    order = np.lexsort((-scores, files))
    better = np.empty(len(order), np.float32)
    better[order] = np.arange(len(order)) - np.searchsorted(files[order], files[order])
    return better**0.75


def _verbatim(query: Query, passages: list[Passage]) -> Floats:
    words = query.text.split()
    if not query.is_code and len(words) < _VERBATIM_WORDS:
        return np.zeros(len(passages), np.float32)
    return np.array(["".join(words) in "".join(passage.code.split()) for passage in passages], np.float32)
