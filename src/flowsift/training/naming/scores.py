"""How close suggested names come to the real ones, counted in lower-case words as code2seq counts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from flowsift.syntax.words import split_words


class Guess(NamedTuple):
    name: str  # the real one
    suggestions: list[str]


class Scores(NamedTuple):
    methods: int
    f1: float
    precision: float
    recall: float
    accuracy: float  # the first suggestion has the name's words, in their order
    top_five: float  # any suggestion has


def score_names(guesses: Sequence[Guess]) -> Scores:
    """Words are pooled over all the methods, so a long name counts for more."""
    shared = suggested = wanted = first = anywhere = 0
    for name, offered in guesses:
        truth, options = split_words(name), [split_words(option) for option in offered]
        best = options[0] if options else []
        shared += (Counter(truth) & Counter(best)).total()
        suggested, wanted = suggested + len(best), wanted + len(truth)
        first, anywhere = first + (best == truth), anywhere + (truth in options)
    return Scores(
        len(guesses),
        2 * shared / (suggested + wanted),
        shared / max(suggested, 1),
        shared / wanted,
        first / len(guesses),
        anywhere / len(guesses),
    )
