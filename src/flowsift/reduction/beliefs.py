"""Two opinions on which candidates will pass, both formed from what the model has answered so far."""

from typing import Protocol

import numpy as np

from flowsift.reduction.goal import Verdict
from flowsift.reduction.judge import Judge, Trial
from flowsift.reduction.terms import Flags, Floats, Indexes, Terms
from flowsift.reduction.units import Kept

# Variances, on a scale where the least candidate scores 0 and the original 1.
WEIGHTS_VARIANCE = 2.0
OFFSET_VARIANCE = 0.15**2
NOISE_VARIANCE = 0.07**2
REPEATS = 0.25  # a term that occurs n times counts n ** REPEATS
DILUTION = 0.25  # and its effect falls with the candidate's size ** DILUTION
CURIOSITY = 0.3  # standard deviations by which a term's weight gets the benefit of the doubt
BOLDNESS = 0.5  # chances are raised to this power, since a failure's score teaches something too

EXPECTED_NEEDS = 1.25  # units, before any failure
METHOD = 100  # units in one, roughly


class Belief(Protocol):
    least_worth: float  # of a guess that is still worth a call
    needs_whole_plan: bool  # whether a candidate that lacks a few planned units is of little use

    def rank(self) -> Floats:
        """Catch up with the judge, and say how much each unit of the best candidate seems to matter."""

    def promise(self, candidates: Flags) -> Floats:
        """From 0 to 1, how likely each row is to pass. The columns are the units last ranked."""


class Regression:
    """Evidence adds up: a Bayesian linear regression of the model's margin on the terms present.

    There are few answers and many terms, so it is solved in the space of the answers.
    """

    least_worth = 0.15
    needs_whole_plan = False

    def __init__(self, judge: Judge, terms: Terms, least: Verdict) -> None:
        self._judge, self._terms = judge, terms
        self._zero = least.margin or 0.0
        self._span = (judge.original.verdict.margin or 0.0) - self._zero
        self._bulk = terms.bulk / (np.bincount(terms.of_unit) ** REPEATS @ terms.bulk)
        self._rows: dict[int, Floats] = {}
        whole = self._row(judge.original)
        self._prior_weights = terms.suspicion / (whole @ terms.suspicion)
        self._prior_variances = WEIGHTS_VARIANCE * terms.suspicion / (whole**2 @ terms.suspicion)

    def has_scores(self) -> bool:
        """False for bare labels, and for scores that turn out to say no more than yes or no."""
        trials = self._judge.recent
        return self._span > 0 and (len(trials) < 5 or len({trial.verdict.margin for trial in trials}) > 2)

    def rank(self) -> Floats:
        judge = self._judge
        trials = [judge.original, *(trial for trial in judge.recent if trial.kept and trial.number > 1)]
        inputs = np.array([self._row(trial) for trial in trials])  # trials x terms
        targets = (np.array([trial.verdict.margin or 0.0 for trial in trials]) - self._zero) / self._span
        self._rows = {trial.number: row for trial, row in zip(trials, inputs, strict=True)}
        self._spread = inputs * self._prior_variances
        covariance = self._spread @ inputs.T + OFFSET_VARIANCE + NOISE_VARIANCE * np.eye(len(trials))
        self._precision = np.linalg.inv(covariance)
        surprise = self._precision @ (targets - inputs @ self._prior_weights)
        self._weights = self._prior_weights + surprise @ self._spread
        self._offset = OFFSET_VARIANCE * surprise.sum()
        variances = self._prior_variances - (self._precision @ self._spread * self._spread).sum(axis=0)

        best = np.array(judge.best, dtype=np.intp)
        self._columns = self._terms.of_unit[best]
        hopes = (self._weights + CURIOSITY * np.sqrt(np.abs(variances)))[self._columns]
        values: Floats = np.minimum(hopes, hopes * self._terms.discount_repeats(best))
        return values

    def promise(self, candidates: Flags) -> Floats:
        width = len(self._weights)
        rows, units = np.nonzero(candidates)
        counts = np.bincount(rows * width + self._columns[units], minlength=len(candidates) * width)
        inputs = self._features(counts.reshape(-1, width))
        shared = inputs @ self._spread.T + OFFSET_VARIANCE  # candidates x trials
        variances = inputs**2 @ self._prior_variances + OFFSET_VARIANCE + NOISE_VARIANCE
        variances -= (shared @ self._precision * shared).sum(axis=1)
        margins = inputs @ self._weights + self._offset + self._zero / self._span
        chances: Floats = 0.5 + 0.5 * np.tanh(0.85 * margins / np.sqrt(variances))  # close to the normal's
        return chances**BOLDNESS

    def _row(self, trial: Trial) -> Floats:
        if trial.number in self._rows:
            return self._rows[trial.number]
        return self._features(np.bincount(self._terms.of_unit[list(trial.kept)], minlength=len(self._bulk)))

    def _features(self, counts: Indexes) -> Floats:
        present = counts**REPEATS
        features: Floats = present * (0.05 + 0.95 * present @ self._bulk)[..., None] ** -DILUTION
        return features


class Elimination:
    """Some units are all needed, so each failure shows that one of those it lacked is among them."""

    least_worth = 0.02
    needs_whole_plan = True

    def __init__(self, judge: Judge, terms: Terms) -> None:
        self._judge, self._terms = judge, terms
        self._lacked: list[set[int]] = []  # the units that each failure lacked
        self._best: Kept = ()
        self._spare = np.zeros(len(terms.of_unit))  # the log of the chance that a unit is not needed
        self._last_trial = self._weighed = 0

    def rank(self) -> Floats:
        best = np.array(self._judge.best, dtype=np.intp)
        self._note_failures()
        if self._judge.best != self._best:  # With fewer units left to blame, each old failure says more.
            self._best, self._weighed = self._judge.best, 0
            alive = set(self._best)
            self._lacked = sorted(filter(None, (lacked & alive for lacked in self._lacked)), key=len)
            weights = self._terms.suspicion[self._terms.of_unit[best]] ** 0.5 * self._terms.discount_repeats(
                best
            )
            self._spare[best] = -EXPECTED_NEEDS * weights / weights.sum()
        for units in map(list, self._lacked[self._weighed :]):
            needed = np.expm1(self._spare[units]) / np.expm1(self._spare[units].sum())  # Bayes' rule
            self._spare[units] = np.log1p(-np.minimum(needed, 0.999))
        self._weighed = len(self._lacked)
        return -self._spare[best]

    def promise(self, candidates: Flags) -> Floats:
        spare = self._spare[list(self._best)]
        # Left in, the chance that nothing is needed stands for programs in which many parts would each do.
        # That is true of a method, but in a long file it would have us try one token after another.
        nothing_needed = np.exp(spare.sum()) * len(spare) / (len(spare) + METHOD)
        chances: Floats = (np.exp(~candidates @ spare) - nothing_needed) / (1 - nothing_needed)
        return chances

    def rules_out(self, kept: Kept) -> bool:
        """Whether the candidate is part of one that failed."""
        self._note_failures()
        return any(map(set(kept).isdisjoint, self._lacked))

    def _note_failures(self) -> None:
        for trial in self._judge.recent:
            if trial.number > self._last_trial and not trial.verdict.preserved:
                self._lacked += filter(None, [set(self._judge.best).difference(trial.kept)])
        self._last_trial = self._judge.recent[-1].number
