"""How likely each unit is to be needed, given all that the model has answered so far."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from flowsift.reduction.judge import Judge, Trial
from flowsift.syntax.words import split_words

Floats = NDArray[np.float64]

P = dict(
    kw=0.25,
    mark=0.02,
    short=0.3,
    count=0.5,
    hint=8.0,
    rep=0.05,
    lam=1.0,
    lo=0.05,
    hi=0.95,
    bare=0.3,
    mem=0.3,
    memk=1.0,
    damp=1.0,
)
RECENT = 48  # trials replayed, which bounds the work for each call


class Belief:
    def __init__(self, judge: Judge, hint: str) -> None:
        self._judge = judge
        program = judge.program
        numbers: dict[str, int] = {}
        self._term_of = np.array([numbers.setdefault(text, len(numbers)) for text in program.texts])
        kinds = {text: unit.kind for text, unit in zip(program.texts, program.units, strict=True)}
        counts = Counter(program.texts)
        hinted = set(split_words(hint))
        prior = np.array([_prior(term, kinds[term], counts[term], hinted) for term in numbers])
        prior /= prior.sum()
        kept, seen = np.array([judge.memory.record(judge.goal.label, term) for term in numbers]).T
        self._prior = (
            (prior * P["memk"] + kept)
            / (P["memk"] + seen)
            * np.where(np.array([t[-1].isalnum() for t in numbers]), 1, (kept == 0) + 0.02)
        )

    def needs(self) -> Floats:
        """For each unit of the best candidate, the chance that the prediction goes with it."""
        best = np.array(self._judge.best)
        terms = self._term_of[best]
        trials = self._judge.trials[-RECENT:]
        share = np.full(len(best), P["rep"]) / np.bincount(terms)[terms]
        share[np.unique(terms, return_index=True)[1]] = 1
        weights = self._weights(trials)[terms] * share
        needs = 1 - np.exp(-P["lam"] * weights / weights.sum())
        for trial in trials:
            if not trial.verdict.preserved:
                held = np.zeros(len(self._term_of), dtype=bool)
                held[list(trial.kept)] = True
                gone = ~held[best]
                if trial.kept and gone.any():
                    needs[gone] = np.minimum(needs[gone] / (1 - np.prod(1 - needs[gone])), 0.999)
        return needs

    def _weights(self, trials: list[Trial]) -> Floats:
        weights = self._prior.copy()
        top, bottom = (trial.verdict.margin for trial in self._judge.trials[:2])
        for trial in trials:
            inside = np.zeros(len(weights), dtype=bool)
            inside[self._term_of[list(trial.kept)]] = True
            mass = weights[inside].sum() / weights.sum()
            if not 0 < mass < 1 - 1e-9:
                continue
            if top is None or bottom is None or trial.verdict.margin is None or top <= bottom:
                weights[inside] *= 1 if trial.verdict.preserved else P["bare"]
                continue
            share = min(max((trial.verdict.margin - bottom) / (top - bottom), P["lo"] * mass), P["hi"])
            weights[inside] *= (share / mass * (1 - mass) / (1 - share)) ** P["damp"]
        return weights


def _prior(term: str, kind: str, count: int, hinted: set[str]) -> float:
    words = split_words(term)
    if not words:
        return P["mark"]
    weight = P["kw"] if kind == term else P["short"] if len(term) < 3 else 1.0
    return float(
        weight * count ** P["count"] * (1 + P["hint"] * len(hinted.intersection(words)) / len(words) ** 0.5)
    )
