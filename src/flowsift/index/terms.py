"""Code as keywords. A term is the 32-bit hash of a stemmed word or of a whole identifier."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from flowsift.index.chunks import Chunk
from flowsift.index.definitions import assigned_names, declared_names
from flowsift.syntax.words import split_words

IDENTIFIER = re.compile(r"\w+")
POSTING = np.dtype([("term", "<u4"), ("chunk", "<u4"), ("count", "u1")])
NAMED = 0  # the term whose count says whether a chunk has or defines any name


class Strength(IntEnum):
    """How surely a chunk is what someone who searches for a name wants."""

    VALUE = 8
    FUNCTION = 9
    TYPE = 10


@lru_cache(maxsize=1 << 17)
def _identifier_words(identifier: str) -> tuple[str, ...]:
    return tuple(split_words(identifier))


@lru_cache(maxsize=1 << 17)
def _identifier_terms(identifier: str) -> tuple[int, ...]:
    words = _identifier_words(identifier)
    stems = Stemmer("english", 0).stemWords([*words, "".join(words)] if len(words) > 1 else words)
    return tuple(map(_hash, stems))


def words_of(identifiers: Iterable[str]) -> list[str]:
    return list(chain.from_iterable(map(_identifier_words, identifiers)))


def terms_of(identifiers: Iterable[str]) -> list[int]:
    """`parse_dates` gives parse, date and parsedate, so that it matches however it is spelled."""
    return list(chain.from_iterable(map(_identifier_terms, identifiers)))


def name_term(term: int) -> int:
    """The same term, in the name of a definition."""
    return term ^ 0x9E3779B9


def definition_terms(name: str) -> tuple[int, int]:
    """The terms under which a name's definitions are found: as it is spelled, and in any case or style."""
    last = (IDENTIFIER.findall(name) or [name])[-1]
    return _hash("=" + last), _hash("~" + last.replace("_", "").lower())


def postings(source: str, chunks: list[Chunk], identifiers: list[list[str]]) -> NDArray[np.void]:
    terms: list[int] = []
    counts: list[int] = []
    sizes = []
    for chunk, found in zip(chunks, identifiers, strict=True):
        bag = Counter(terms_of(found))
        defined = _defined(source, chunk)
        names = [chunk.scope, chunk.name] if chunk.name else [name for name, _ in defined]
        bag.update(map(name_term, terms_of(IDENTIFIER.findall(" ".join(names)))))
        bag[NAMED] = bool(names)
        for name, strength in defined:
            for term in definition_terms(name):
                bag[term] = max(bag[term], strength)
        terms += bag.keys()
        counts += bag.values()
        sizes.append(len(bag))
    table = np.empty(len(terms), POSTING)
    table["term"], table["count"] = terms, np.minimum(counts, 255)
    table["chunk"] = np.repeat(np.arange(len(chunks)), sizes)
    return table


def _defined(source: str, chunk: Chunk) -> list[tuple[str, Strength]]:
    found = []
    is_constructor = chunk.kind == "function" and chunk.name == chunk.scope.rpartition(".")[2]
    if chunk.is_head and not is_constructor:
        found.append((chunk.name, Strength.TYPE if chunk.kind == "type" else Strength.FUNCTION))
    if chunk.kind != "function":
        code = source[chunk.start : chunk.end]
        found += [(name, Strength.FUNCTION) for name in declared_names(code)]
        found += [(name, Strength.VALUE) for name in assigned_names(code)]
    return found


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))
