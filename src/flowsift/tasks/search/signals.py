"""What can be known of every chunk without the graph model. Each feature is one number a chunk."""

import math
import re
from functools import cache

import numpy as np

from flowsift.index.catalog import Catalog, Floats
from flowsift.index.filetypes import PROSE, SETTINGS, path_tail
from flowsift.index.terms import NAMED, Strength, definition_terms, name_term, terms_of
from flowsift.model.sketch import Sketcher
from flowsift.syntax.words import split_words
from flowsift.tasks.search.query import Query

_K1, _B = 1.2, 0.75  # BM25's usual constants
_VERBATIM_WORDS = 4  # Fewer than this occur together by chance.
_VERBATIM_CHECKS = 50
_GOOD_MATCH = 0.25  # of the most that BM25 could give; the best of poor matches stays below 1
_SHORT_FORM = 4  # letters, at the least

# Files that are seldom what a search is for, each kind with the words that ask for it.
_TEST_WORDS = "test spec fixture mock unittest"
_SIDE_PATHS = {
    _TEST_WORDS: r"(^|[/_.-])([Tt]ests?|spec|testdata|fixtures?|conftest)([/_.-]|$)"
    r"|[a-z](Tests?|Spec|Suite)[./]",
    "example sample demo": r"(?i)(^|[/.])_?(examples?|samples?|demos?)/",
    "benchmark bench": r"(?i)(^|[/.])(bench|benches|benchmarks?)/",
    "vendor dependency": r"(^|/)_?(vendor|third_?party|deps|dist)/",
}
_SIDE_LANGUAGES = {
    "readme docs documentation guide tutorial changelog license": PROSE,
    "config configuration settings dependency workflow": SETTINGS,
}


def cheap_features(catalog: Catalog, query: Query) -> dict[str, Floats]:
    """Keyed by "signal" or "signal.part". `ranking.WEIGHTS` says what each means."""
    files = catalog.files
    keywords, file_keywords, name = _keyword_features(catalog, query)
    similar = catalog.similarities(Sketcher.load().sketch([query.text])[0])
    features = {
        "keywords": keywords,
        "sketch": standardise(similar.chunks),
        "verbatim": query.specificity * _verbatim(catalog, query, keywords),
    }
    if query.is_code:  # Code is like code wherever it stands, and whatever it is called.
        return features
    sizes = np.log(np.bincount(files), dtype=np.float32)
    # A short query tends to name a topic, which a file stands for; a long one describes one function.
    breadth = min(1.5, 5 / max(len(query.terms), 1))
    return features | {
        "name": name,
        "name.none": (catalog.counts(NAMED) == 0).astype(np.float32),
        "definition": _definitions(catalog, query.symbol),
        # Squared, since a faint likeness of paths is mostly chance.
        "path.words": breadth * _shares_asked(catalog.paths, query)[files] ** 2,
        "path.sketch": breadth * similar.paths.clip(min=0)[files] ** 2,
        "file.keywords": file_keywords[files],
        "file.sketch": breadth * standardise(similar.files)[files],
        "file.size": breadth * (sizes - sizes.mean())[files],
        "side": _side_chunks(catalog, query),
    }


def standardise(scores: Floats, reference: Floats | None = None) -> Floats:
    reference = scores if reference is None else reference
    standard: Floats = (scores - reference.mean()) / (reference.std() + 1e-6)
    return standard


def _keyword_features(catalog: Catalog, query: Query) -> tuple[Floats, Floats, Floats]:
    """BM25 of each chunk and of each file, the best as 1; and the share of the query in a chunk's name."""
    in_chunks, in_names = np.zeros((2, len(catalog)), np.float32)
    in_files = np.zeros(len(catalog.paths), np.float32)
    file_lengths = catalog.per_file(catalog.lengths)
    findable = asked = asked_of_files = 1e-6
    for term in query.terms:
        counts = catalog.counts(*query.spellings(term))
        file_counts = catalog.per_file(counts)
        asked, asked_of_files = asked + _rarity(counts), asked_of_files + _rarity(file_counts)
        if counts.any():
            findable += _rarity(counts)
            in_chunks += _bm25(counts, catalog.lengths)
            in_files += _bm25(file_counts, file_lengths)
            in_names += _rarity(counts) * (catalog.counts(*map(name_term, query.spellings(term))) > 0)
    return (
        in_chunks / max(float(in_chunks.max()), _GOOD_MATCH * asked),
        in_files / max(float(in_files.max()), _GOOD_MATCH * asked_of_files),
        in_names / findable,
    )


def _bm25(counts: Floats, lengths: Floats) -> Floats:
    scores: Floats = _rarity(counts) * counts / (counts + _K1 * (1 - _B + _B * lengths / lengths.mean()))
    return scores


def _rarity(counts: Floats) -> float:
    return math.log((len(counts) + 1) / (np.count_nonzero(counts) + 0.5))


def _verbatim(catalog: Catalog, query: Query, keywords: Floats) -> Floats:
    """1 where the query stands as it was typed, but for white space: an error message, or pasted code."""
    found = np.zeros(len(catalog), np.float32)
    words = query.text.split()
    if query.is_code or len(words) >= _VERBATIM_WORDS:
        possible = np.argsort(-keywords, kind="stable")
        for term in query.terms:
            possible = possible[catalog.counts(term)[possible] > 0] if len(possible) else possible
        for number in possible[:_VERBATIM_CHECKS]:
            found[number] = "".join(words) in "".join(catalog.passage(number).code.split())
    return found


def _definitions(catalog: Catalog, symbol: str) -> Floats:
    """1 for a type of that name, a little less for a function or a value, far less in another spelling."""
    if not symbol:
        return np.zeros(len(catalog), np.float32)
    exact, loose = (catalog.counts(term) / np.float32(Strength.TYPE) for term in definition_terms(symbol))
    is_plain_word = symbol.isalpha() and symbol.islower()  # "cache" may well mean `Cache`
    found: Floats = np.maximum(exact * np.float32(0.45 if is_plain_word else 1), loose * np.float32(0.4))
    return found


def _shares_asked(paths: list[str], query: Query) -> Floats:
    """How much of each file's own name the query has. `auth` stands for authentication, and the reverse."""
    terms = {spelling for term in query.terms for spelling in query.spellings(term)}
    asked = tuple(word.lower() for word in query.terms.values() if len(word) >= _SHORT_FORM)
    short_forms = {word[:end] for word in asked for end in range(_SHORT_FORM, len(word))}

    @cache
    def is_asked(word: str) -> bool:
        return word in short_forms or word.startswith(asked) or not terms.isdisjoint(terms_of([word]))

    names = (split_words(path_tail(path)[1]) for path in paths)
    return np.array([sum(map(is_asked, words)) / max(len(words), 1) for words in names], np.float32)


def _side_chunks(catalog: Catalog, query: Query) -> Floats:
    def unasked(words: str) -> bool:
        return query.terms.keys().isdisjoint(terms_of(words.split()))

    patterns = [re.compile(pattern) for words, pattern in _SIDE_PATHS.items() if unasked(words)]
    languages = {name for words, names in _SIDE_LANGUAGES.items() if unasked(words) for name in names}
    side = np.array(
        [
            language in languages or any(pattern.search(path) for pattern in patterns)
            for path, language in zip(catalog.paths, catalog.languages, strict=True)
        ]
    )[catalog.files]
    if unasked(_TEST_WORDS):  # Rust, for one, keeps tests beside the code.
        side |= catalog.counts(name_term(terms_of(["test"])[0])) > 0
    return np.asarray(side, np.float32)
