"""What a candidate must preserve, and how a model's answer measures up to it."""

import math
import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from flowsift.errors import FlowsiftError

Predict = Callable[[list[str]], Iterable[Any]]  # for each program a label, probabilities by label, or a score

_NOISE = 1e-3  # Batching and threads move a deterministic model's last digits.
_LEAST_PROBABILITY = 1e-12


class ModelError(FlowsiftError):
    """The model failed or gave no usable answer. That is never read as a changed prediction."""

    candidates: tuple[str, ...] = ()  # what it was asked


class BelowFloorError(FlowsiftError):
    """The original itself falls short of the floor or the threshold, so there is nothing to preserve."""

    label: Hashable = None
    score: float | None = None


class Verdict(NamedTuple):
    preserved: bool
    score: float | None = None  # the label's probability, or the score; None if the model gives bare labels
    margin: float | None = None  # how far above failing, on a scale where evidence roughly adds up

    def agrees_with(self, other: "Verdict") -> bool:
        if self.score is None or other.score is None:
            return self.preserved == other.preserved
        return math.isclose(self.score, other.score, rel_tol=_NOISE, abs_tol=_NOISE)


@dataclass(frozen=True)
class Goal:
    label: Hashable = None
    min_probability: float | None = None
    threshold: float | None = None

    @classmethod
    def of(cls, answer: object, min_probability: float | None, threshold: float | None) -> "Goal":
        """The goal that the answer for the original program sets."""
        goal = cls(None if threshold is not None else _label(answer), min_probability, threshold)
        verdict = goal.judge(answer)
        if not verdict.preserved:
            least = min_probability if threshold is None else threshold
            error = BelowFloorError(
                f"the original program scores {verdict.score:.4g}, below the {least:.4g} asked for"
            )
            error.label, error.score = goal.label, verdict.score
            raise error
        return goal

    def judge(self, answer: object) -> Verdict:
        if self.threshold is not None:
            score = _number(answer, "a threshold needs a score")
            return Verdict(score >= self.threshold, score, score - self.threshold)
        same = bool(_label(answer) == self.label)
        if not isinstance(answer, Mapping):
            if self.min_probability is not None:
                raise ModelError("a floor on the probability needs probabilities, but the model gave a label")
            return Verdict(same)
        probability = float(answer.get(self.label, 0))
        rivals = (float(value) for label, value in answer.items() if label != self.label)
        margin = _log_ratio(probability, max(rivals, default=1 - probability))
        if self.min_probability is None:
            return Verdict(same, probability, margin)
        floor = self.min_probability
        margin = min(margin, _log_ratio(probability, 1 - probability) - _log_ratio(floor, 1 - floor))
        return Verdict(same and probability >= floor, probability, margin)


def _label(answer: object) -> Hashable:
    if isinstance(answer, Mapping):
        values = list(answer.values())
        if set(map(type, values)) != {float} or math.isnan(sum(values)):  # else spare thousands of checks
            values = [_number(value, "a probability must be a number") for value in values]
        if not values or min(values) < 0 or max(values) > 1 + _NOISE:
            raise ModelError(f"probabilities lie between 0 and 1, but the model gave {reprlib.repr(answer)}")
        return list(answer)[values.index(max(values))]  # type: ignore[no-any-return]
    if hasattr(answer, "tolist"):  # numpy and torch
        answer = answer.tolist()
    if isinstance(answer, float) and not answer.is_integer():
        raise ModelError(f"the model gave {answer:.4g}, which is a score and no label: set a threshold")
    if answer is None or not isinstance(answer, Hashable):
        raise ModelError(f"the model gave {reprlib.repr(answer)}, not a label or a mapping of probabilities")
    return answer


def _number(answer: object, rule: str) -> float:
    if type(answer) is not float and hasattr(answer, "tolist"):
        answer = answer.tolist()
    if not isinstance(answer, float | Real) or not math.isfinite(answer):
        raise ModelError(f"{rule}, but the model gave {reprlib.repr(answer)}")
    return float(answer)


def _log_ratio(first: float, second: float) -> float:
    return math.log(max(first, _LEAST_PROBABILITY) / max(second, _LEAST_PROBABILITY))
