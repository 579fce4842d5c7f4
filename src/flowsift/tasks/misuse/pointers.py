"""From the network's scores to its two pointers."""

from typing import NamedTuple

import numpy as np

from flowsift.tasks.misuse.inputs import Floats
from flowsift.tasks.misuse.reading import Reading


class Bug(NamedTuple):
    use: int
    variable: int  # the one that belongs there


def prior(reading: Reading) -> Floats:
    """U x V log odds against "no bug", where half of all functions have one and any is as likely."""
    uses, variables = len(reading.uses), len(reading.variables)
    odds = np.full((uses, variables), -np.log(uses * (variables - 1)), np.float32)
    odds[np.arange(uses), reading.used] = -np.inf
    return odds


class Pointers(NamedTuple):
    no_bug: float
    bugs: Floats  # U x V: the probability that this use should name that variable

    @classmethod
    def of(cls, reading: Reading, gains: Floats) -> "Pointers":
        odds = np.concatenate([prior(reading).ravel() + gains, np.zeros(1)])
        weights = np.exp(odds - odds.max())
        weights /= weights.sum()
        return cls(float(weights[-1]), weights[:-1].reshape(len(reading.uses), -1))

    @classmethod
    def at_nothing(cls) -> "Pointers":
        return cls(1.0, np.zeros((0, 0), np.float32))

    @property
    def suspect(self) -> Bug:
        """The likeliest place, if there is a bug, and its likeliest repair."""
        use = int(self.bugs.sum(1).argmax())
        return Bug(use, int(self.bugs[use].argmax()))

    @property
    def answer(self) -> Bug | None:
        return self.suspect if self.bugs.sum(1).max(initial=0) > self.no_bug else None

    @property
    def score(self) -> float:
        """The probability that the suspect is right, in both place and repair."""
        return float(self.bugs[self.suspect]) if self.bugs.size else 0.0
