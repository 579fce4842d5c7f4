"""Read a query as prose, a symbol or a piece of code. None of its characters is an operator."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice, pairwise

from flowsift.errors import FlowsiftError
from flowsift.index.terms import IDENTIFIER, terms_of, words_of

MAX_QUERY = 20_000  # characters

_MAX_TERMS = 100  # Each costs a pass over the index. The model still reads the whole query.
_SYMBOL = re.compile(r"[`'\"@$]?(\w+(?:(?:::|->|[.#\\])\w+)*)[?!]?(?:\(\))?[`'\"]?")
_KEYWORDS = frozenset("class struct enum interface trait type def fn func function const".split())
_CODE = re.compile(r"[\n{};]|\w\(.*\)| :?= ")
_PLAIN_WORD = re.compile(r"[^\W\d_]+[,.;:?]?")
_STOP_WORDS = frozenset(
    "a an and are as at be by can do does for from how i in into is it its of on or that the their "
    "this to what when where which with".split()
)


@dataclass(frozen=True)
class Query:
    text: str
    terms: dict[int, str]  # each with the word that it came from
    compounds: dict[int, list[int]]  # for a term, those of the words that it forms with a neighbour
    symbol: str  # the name, if the query is just a name
    is_code: bool

    @classmethod
    def read(cls, text: str) -> "Query":
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
        if not text.strip():
            raise FlowsiftError("the query is empty; give some words, a name or a piece of code")
        if len(text) > MAX_QUERY:
            raise FlowsiftError(f"the query has {len(text):,} characters; the limit is {MAX_QUERY:,}")
        identifiers = IDENTIFIER.findall(text)
        identifiers = [word for word in identifiers if word.lower() not in _STOP_WORDS] or identifiers
        terms: dict[int, str] = {}
        for identifier in identifiers:
            spellings = [*words_of([identifier]), identifier]
            terms |= dict(zip(terms_of([identifier]), spellings, strict=False))
        terms = dict(islice(terms.items(), _MAX_TERMS))
        symbol = _symbol(text.strip())
        is_code = not symbol and _is_code(text.strip())
        return cls(text, terms, {} if is_code else _compounds(identifiers), symbol, is_code)

    @property
    def specificity(self) -> float:
        """1, or more for prose so long that it describes one function rather than a topic."""
        return 1.0 if self.is_code else min(max(len(self.terms) / 7, 1.0), 3.0) ** 2

    def spellings(self, term: int) -> list[int]:
        return [term, *self.compounds.get(term, ())]


def _compounds(identifiers: list[str]) -> dict[int, list[int]]:
    """Code runs words together: "parse a date" should find `parsedate`."""
    compounds = defaultdict(list)
    for pair in pairwise(words_of(identifiers)):
        joined = terms_of(["_".join(pair)])[-1]
        for term in terms_of(pair):
            compounds[term].append(joined)
    return dict(compounds)


def _is_code(text: str) -> bool:
    """Prose may quote a little code: "how does parse() handle dates"."""
    words = text.split()
    is_prose = sum(map(bool, map(_PLAIN_WORD.fullmatch, words))) >= 0.6 * len(words)
    return bool(re.search(r"\n[ \t]+\S", text) or (_CODE.search(text) and not is_prose))


def _symbol(text: str) -> str:
    first, _, rest = text.partition(" ")
    match = _SYMBOL.fullmatch(rest if rest and first in _KEYWORDS and not rest.islower() else text)
    return match[1] if match else ""
