"""Java as the refinement data spells it: `VAR_1 . METHOD_1 ( STRING_1 ) ;`, and the way back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

from flowsift.syntax import Span, Token, parse
from flowsift.tasks.generation.idioms import IDIOMS
from flowsift.tasks.generation.lines import split_asides

PLACEHOLDER = re.compile(r"(VAR|METHOD|TYPE|STRING|CHAR|INT|FLOAT)_\d+")
_LONGEST_IDIOM = 9  # tokens, as in java.lang.System.out.println


@dataclass(frozen=True)
class Abstraction:
    code: str
    words: list[str]
    spans: list[Span]  # of each word in the code
    meanings: dict[str, str]  # how the code spells each placeholder and idiom

    @property
    def line(self) -> str:
        return " ".join(self.words)

    def spelling(self, word: str) -> str | None:
        """None for a placeholder that stands for nothing in the code."""
        if word in self.meanings or PLACEHOLDER.fullmatch(word):
            return self.meanings.get(word)
        return word.removeprefix("java.lang.")


def abstract(code: str, like: Abstraction | None = None) -> Abstraction:
    """Names keep the placeholders that they have in `like`. Code that is abstract already stays as it is."""
    found = split_asides(parse(code, "java"))[0]
    texts = [code[start:end] for start, end, _ in found]
    meanings = dict(like.meanings) if like else {}
    meanings |= {text: text for text in texts if PLACEHOLDER.fullmatch(text)}
    known = {(word.partition("_")[0], text): word for word, text in meanings.items()}
    numbers = defaultdict[str, Iterator[int]](lambda: count(1))
    words, spans, at = [], [], 0
    while at < len(found):
        size, word = _idiom_at(texts, at)
        span = Span(found[at].start, found[at + size - 1].end)
        if word or PLACEHOLDER.fullmatch(texts[at]) or not (kind := _kind(found[at], texts, at)):
            word = word or texts[at]
        elif not (word := known.get((kind, texts[at]))):
            numbered = (f"{kind}_{number}" for number in numbers[kind])
            word = known[kind, texts[at]] = next(one for one in numbered if one not in meanings)
        meanings.setdefault(word, "".join(texts[at : at + size]))
        words.append(word)
        spans.append(span)
        at += size
    return Abstraction(code, words, spans, meanings)


def renumber(*methods: Sequence[str]) -> list[str]:
    """The methods as lines, their placeholders counted in the order in which they first appear."""
    counts, names = Counter[str](), dict[str, str]()
    for word in (word for words in methods for word in words):
        if word not in names and (match := PLACEHOLDER.fullmatch(word)):
            counts[match[1]] += 1
            names[word] = f"{match[1]}_{counts[match[1]]}"
    return [" ".join(names.get(word, word) for word in words) for words in methods]


def _kind(token: Token, texts: Sequence[str], at: int) -> str | None:
    text = texts[at]
    if token.kind == "string":
        return "CHAR" if text[0] == "'" else "STRING"
    if token.kind.endswith(("integer_literal", "floating_point_literal")):
        return "INT" if token.kind.endswith("integer_literal") else "FLOAT"
    if token.kind not in ("identifier", "type_identifier"):
        return None
    if token.kind == "type_identifier" or (text[0].isupper() and not text.isupper()):
        return "TYPE"
    return "METHOD" if texts[at + 1 : at + 2] == ["("] or texts[at - 1] == "::" else "VAR"


def _idiom_at(texts: Sequence[str], at: int) -> tuple[int, str | None]:
    """The longest one, and the tokens that it takes up."""
    is_member = at > 0 and texts[at - 1] == "."
    for size in range(1 if is_member else min(_LONGEST_IDIOM, len(texts) - at), 0, -1):
        if size % 2 and (text := "".join(texts[at : at + size])) and (size == 1 or texts[at + 1] == "."):
            if not is_member and text in _by_short_name():
                return size, _by_short_name()[text]
            if text in IDIOMS:
                return size, text
    return 1, None


@cache
def _by_short_name() -> dict[str, str]:
    """The data gives every class its package: `Math.abs` is `java.lang.Math.abs`."""
    qualified = (re.fullmatch(r"(?:[a-z]+\.){2,}([A-Z].*)", idiom) for idiom in sorted(IDIOMS))
    return {match[1]: match[0] for match in qualified if match}
