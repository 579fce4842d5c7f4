"""The distinct texts among a program's units, and how much each is suspected before any answer."""

import numpy as np
from numpy.typing import NDArray

from flowsift.reduction.judge import Judge
from flowsift.syntax.words import split_words

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]

# Against 1 for a name or a literal.
PUNCTUATION = 0.08
KEYWORD_OR_INITIAL = 0.3
HINTED = 12
PRIOR_PROGRAMS = 4  # how many earlier results it takes to outweigh the above


class Terms:
    def __init__(self, judge: Judge, hint: str) -> None:
        program = judge.program
        kinds = {text: unit.kind for text, unit in zip(program.texts, program.units, strict=True)}
        numbers = {text: number for number, text in enumerate(kinds)}
        self.of_unit: Indexes = np.array([numbers[text] for text in program.texts])
        hinted = set(split_words(hint))
        weights = np.array([_weight(term, kind, hinted) for term, kind in kinds.items()])
        self.bulk: Floats = weights**0.3  # how much a term dilutes the others
        stayed, stood = np.array([judge.memory.record(judge.goal.label, term) for term in kinds]).T
        learned = (weights / weights.sum() * PRIOR_PROGRAMS + stayed) / (PRIOR_PROGRAMS + stood)
        # Punctuation stays for syntax's sake, which says nothing about the model.
        suspicion = np.where(weights > PUNCTUATION, learned, weights / weights.sum())
        self.suspicion: Floats = suspicion / suspicion.sum()

    def discount_repeats(self, units: Indexes) -> Floats:
        """A factor for each unit. The first occurrence of a term usually does for all."""
        terms, places = self.of_unit[units], np.arange(len(units))
        first = np.full(len(self.suspicion), len(units))
        np.minimum.at(first, terms, places)
        return np.where(first[terms] == places, 1, 0.6 / (1 + np.bincount(terms)[terms]))


def _weight(term: str, kind: str, hinted: set[str]) -> float:
    words = split_words(term)
    if not words:
        return PUNCTUATION
    weight = KEYWORD_OR_INITIAL if kind == term or len(term) < 3 else 1.0
    return float(weight * (1 + HINTED * len(hinted.intersection(words)) ** 1.5 / len(words) ** 0.5))
