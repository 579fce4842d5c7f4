"""The measures of the VarMisuse papers, and those of a tool that may raise few alarms."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from flowsift.tasks.misuse import Detector
from flowsift.tasks.misuse.pointers import Pointers
from flowsift.training.misuse.planting import UNREACHABLE, Sample

# Half of the one in 500 that is aimed at, as other code is not like the code that sets the threshold.
FUNCTIONS_PER_ALARM = 1000
_LEAST_THRESHOLD = 0.5


class Scores(NamedTuple):
    """Shares of the buggy samples, and then of the sound ones."""

    located_and_repaired: float
    margin: float  # half the width of its 95% interval
    located: float
    recall: float  # an alarm, with both the place and the repair
    left_alone: float
    false_alarms: float
    threshold: float
    buggy: int
    sound: int
    out_of_reach: int  # bugs that no answer could get right

    @classmethod
    def of(cls, samples: Sequence[Sample], answers: Sequence[Pointers], threshold: float) -> "Scores":
        buggy = [(one, bug) for (_, bug), one in zip(samples, answers, strict=True) if bug]
        sound = [one for (_, bug), one in zip(samples, answers, strict=True) if not bug]
        repaired = _share([one.answer == bug for one, bug in buggy])
        return cls(
            located_and_repaired=repaired,
            margin=1.96 * (repaired * (1 - repaired) / max(len(buggy), 1)) ** 0.5,
            located=_share([one.answer is not None and one.answer.use == bug.use for one, bug in buggy]),
            recall=_share([one.score >= threshold and one.answer == bug for one, bug in buggy]),
            left_alone=_share([one.answer is None for one in sound]),
            false_alarms=_share([one.score >= threshold for one in sound]),
            threshold=threshold,
            buggy=len(buggy),
            sound=len(sound),
            out_of_reach=sum(bug == UNREACHABLE for _, bug in buggy),
        )


def score(detector: Detector, samples: Sequence[Sample]) -> Scores:
    answers = [detector.point(sample.reading) for sample in samples]
    return Scores.of(samples, answers, detector.settings.threshold)


def threshold_for(sound_scores: Sequence[float], earlier: float) -> float:
    """Just above all but the allowed share of the scores. Too few of them cannot lower the `earlier` one."""
    highest = sorted(sound_scores, reverse=True)[len(sound_scores) // FUNCTIONS_PER_ALARM]
    least = earlier if len(sound_scores) < FUNCTIONS_PER_ALARM else _LEAST_THRESHOLD
    return max(highest + (1 - highest) / 1000, least)


def _share(hits: Sequence[bool]) -> float:
    return fmean(hits) if hits else 0.0
