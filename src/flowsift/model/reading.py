"""How flowsift's own models read: everything but layout, with names split into their words.

`parse_date` and `parseDate` both read as "parse date", which is how a query would say it. Comments and
strings stay, since that is where people say what code does.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

from flowsift.flow import Graph, flow_of
from flowsift.model.config import Config
from flowsift.model.inputs import Reading, Window, place_nodes, windows
from flowsift.model.original_reading import Word, encode_tokens, original_tokens, read_as_original
from flowsift.model.vocabulary import Vocabulary
from flowsift.syntax import Span, parse

# A name or a run of punctuation, with the space before it. "<s>" is three pieces, so text never
# turns into a special token. The bounds keep BPE linear on a line of base64.
_PIECE = re.compile(r"\s*(?:\w{1,100}|[^\w\s]{1,100})")
_HUMP = re.compile(r"(?<=[a-z])[A-Z](?=[a-z])")


@dataclass(frozen=True)
class Reader:
    """Turns text into the input that one model was trained on."""

    config: Config
    vocabulary: Vocabulary

    def code(self, code: str, language: str | None) -> Reading:
        """With no language, the code is read as plain text."""
        if language is None:
            return self.text(code)
        if self.config.reading == "original":
            reading = read_as_original(parse(code, language), self.vocabulary)
            return reading if self.config.node_slots else Reading(reading.ids)
        graph = flow_of(parse(code, language)) if self.config.node_slots else None
        return read(code, graph, self.vocabulary)

    def text(self, text: str) -> Reading:
        if self.config.reading == "original":
            return Reading(self.vocabulary.sub_words(" ".join(text.split())))
        return read(text, None, self.vocabulary)

    def sources(self, code: str, language: str | None) -> list[Span]:
        """For each sub-word of `code(code, language)`, the piece of the code that it spells."""
        if self.config.reading != "original":
            pieces = list(_PIECE.finditer(code, len(code) - len(code.lstrip()), len(code.rstrip())))
            spans = [Span(*piece.span()) for piece in pieces]
            sub_words = [self.vocabulary.sub_words(_spelling(piece[0])) for piece in pieces]
        else:
            if language:
                words = original_tokens(parse(code, language))
            else:
                words = [Word(word[0], word.end()) for word in re.finditer(r"\S+", code)]
            spans = [Span(max(word.end - len(word.text), 0), word.end) for word in words]
            sub_words = encode_tokens([word.text for word in words], self.vocabulary)
        return [span for span, ids in zip(spans, sub_words, strict=True) for _ in ids]

    def windows(self, reading: Reading) -> Iterator[Window]:
        return windows(reading, self.config.token_slots, self.config.node_slots)

    def first_window(self, reading: Reading) -> Window:
        return next(self.windows(reading))


def read(code: str, graph: Graph | None, vocabulary: Vocabulary) -> Reading:
    indent = len(code) - len(code.lstrip())
    pieces = _PIECE.findall(code.strip())
    sub_words = list(map(vocabulary.sub_words, map(_spelling, pieces)))
    ids = list(chain.from_iterable(sub_words))
    if graph is None:
        return Reading(ids)
    piece_ends = list(accumulate(map(len, pieces), initial=indent))[1:]
    return Reading(ids, place_nodes(graph, piece_ends, sub_words))


@lru_cache(maxsize=200_000)
def _spelling(piece: str) -> str:
    words = _HUMP.sub(lambda hump: " " + hump.group().lower(), piece.replace("_", " ")).split()
    return " " * (piece[0].isspace() or piece[0] == "_") + (" ".join(words) or "_")
