"""Find the tokens that carry a label across programs.

The reductions name the suspects. Each is then renamed in programs that have the label, and planted in
others. Any edit flips some predictions, so only the flips beyond those of a control edit count.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from flowsift.audit.edits import DELIMITERS, role_of
from flowsift.audit.programs import lot
from flowsift.audit.records import Record
from flowsift.audit.trials import Edit, Result, Trial

_LEAST_PROGRAMS = 2  # one program shows nothing about others
_DECOYS = 24
_Z = 1.96  # for 95% confidence


class Suspect(NamedTuple):
    outcome: str
    token: str
    kept: int  # reductions with this outcome that kept it
    present: int  # programs with this outcome that have it
    elsewhere: int  # other programs that have it


@dataclass
class Flips:
    trials: int = 0
    flips: int = 0
    control_flips: int = 0
    left_out: int = 0  # programs in which the edit did not parse, or on which the model failed

    @property
    def effect(self) -> float:
        """The share of the trials that flipped, less that of their controls."""
        return (self.flips - self.control_flips) / max(self.trials, 1)

    @property
    def least_effect(self) -> float:
        """The lower end of its 95% interval, by Newcombe's method."""
        if not self.trials:
            return -1
        below = self.flips / self.trials - _wilson(self.flips, self.trials)[0]
        above = _wilson(self.control_flips, self.trials)[1] - self.control_flips / self.trials
        return self.effect - math.hypot(below, above)


class Example(NamedTuple):
    number: int  # of the program
    edited: str
    outcome: str


@dataclass
class Shortcut:
    suspect: Suspect
    renamed: Flips = field(default_factory=Flips)
    planted: Flips = field(default_factory=Flips)
    examples: dict[Edit, Example] = field(default_factory=dict)  # a flip that the control did not share

    @property
    def confirmed(self) -> bool:
        return self.planted.least_effect > 0 or self.renamed.least_effect > 0

    @property
    def strength(self) -> tuple[float, float]:
        """Planting counts first: a token that overrides the rest of any program is a shortcut above all.

        Renaming alone would favour honest evidence, and miss a shortcut to the label that the model
        falls back on anyway.
        """
        return max(self.planted.least_effect, 0), self.renamed.least_effect

    def count(self, trial: Trial, result: Result | None) -> None:
        tally = self.planted if trial.edit == "plant" else self.renamed
        if result is None:
            tally.left_out += 1
            return
        tally.trials += 1
        tally.flips += result.flipped
        tally.control_flips += result.control_flipped
        if result.flipped and not result.control_flipped:
            example = Example(trial.number, result.edited, result.outcome)
            shown = self.examples.get(trial.edit, example)
            self.examples[trial.edit] = min(example, shown, key=lambda one: (len(one.edited), one.number))


def suspects(records: Sequence[Record]) -> list[Suspect]:
    """The most suspicious first. Each label's first suspects go before the later ones of a common label."""
    predicted = [record for record in records if record.outcome is not None]
    anywhere = Counter(token for record in predicted for token in record.removable)
    by_outcome: defaultdict[str, list[Record]] = defaultdict(list)
    for record in predicted:
        by_outcome[str(record.outcome)].append(record)
    ranked = []
    for outcome, group in by_outcome.items():
        present = Counter(token for record in group for token in record.removable)
        kept = Counter(token for record in group for token in _telling(record, record.needed))
        # Where the empty program gives the label too, a reduction keeps nothing and tells nothing.
        # There a token is suspect as far as it is commoner than chance would have it.
        blind = [record for record in group if record.empty_suffices]
        unseen = Counter(token for record in blind for token in _telling(record, record.removable))
        chance = len(blind) / len(predicted)
        weights = {}
        for token in kept.keys() | unseen.keys():
            excess = (unseen[token] - chance * anywhere[token]) / (1 - chance) if chance < 1 else 0
            if round(support := kept[token] + max(excess, 0), 6) >= _LEAST_PROGRAMS:
                weights[token] = support * support / anywhere[token]
        for rank, token in enumerate(sorted(weights, key=lambda token: (-weights[token], token)), 1):
            suspect = Suspect(outcome, token, kept[token], present[token], anywhere[token] - present[token])
            ranked.append((-weights[token] / math.sqrt(rank), suspect))
    return [suspect for _, suspect in sorted(ranked)]


def trials_of(suspect: Suspect, records: Sequence[Record], count: int) -> Iterator[Trial]:
    """Up to `count` of each edit, in programs drawn by lot, whether or not their reductions kept it."""
    outcome, token = suspect.outcome, suspect.token
    predicted = [record for record in records if record.outcome is not None]
    hosts: dict[Edit, list[Record]] = {
        "rename": [one for one in predicted if one.outcome == outcome and token in one.removable],
        "plant": [one for one in predicted if one.outcome != outcome and token not in one.removable],
    }
    for edit, group in hosts.items():
        models = hosts["rename"][:count] if edit == "plant" else []
        role = role_of(token, [one.original for one in models])
        for host in heapq.nsmallest(count, group, key=lambda one: lot(token, one.number)):
            random = Random(lot(token, host.number))
            donors = random.choices(predicted, k=_DECOYS if edit == "plant" else 0)
            decoys = [random.choice(donor.removable) for donor in donors if donor.removable]
            yield Trial(
                edit, token, outcome, host.number, host.original, host.language, host.threshold, decoys, role
            )


def _telling(record: Record, tokens: list[str]) -> list[str]:
    """Delimiters stay for the parser's sake, which says nothing about the model."""
    return [token for token in tokens if not (record.must_parse and token in DELIMITERS)]


def _wilson(successes: int, trials: int) -> tuple[float, float]:
    middle = successes + _Z**2 / 2
    spread = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return (middle - spread) / (trials + _Z**2), (middle + spread) / (trials + _Z**2)
