"""Shrink both sides of a match to what it rests on."""

from dataclasses import replace
from typing import Any

from flowsift.reduction import Reduction, reduce
from flowsift.tasks.clones.groups import Group
from flowsift.tasks.clones.matcher import Matcher, Snippet, logit

CALLS_A_SIDE = 500
KEPT = 0.6  # of a match's log odds. Keeping the bare verdict often takes no more than one rare constant.
ROOM = 1.5  # in log odds, below those of a pair that is no match


def explain_pair(matcher: Matcher[Any], first: Snippet, second: Snippet) -> tuple[Reduction, Reduction]:
    """Each side's remainder still matches the whole of the other, and the two remainders match each other."""
    read = matcher.read([first, second])
    log_odds = logit(matcher.probabilities(read, [(0, 1)])[0])
    floor = KEPT * log_odds if log_odds > 0 else log_odds - ROOM

    def shrink(side: Snippet, others: list[Any]) -> Reduction:
        def margins(codes: list[str]) -> list[float]:
            pairs = [(0, at + 1) for at in range(len(others))]
            candidates = matcher.read([side._replace(code=code) for code in codes])
            return [logit(matcher.probabilities([one, *others], pairs).min()) - floor for one in candidates]

        reduction = reduce(side.code, margins, side.language, threshold=0, max_calls=CALLS_A_SIDE)
        if reduction.stopped == "interrupted":
            raise KeyboardInterrupt
        return reduction

    of_first = shrink(first, [read[1]])
    return of_first, shrink(second, [read[0], *matcher.read([first._replace(code=of_first.code)])])


def explain_group(matcher: Matcher[Any], group: Group) -> Group:
    """Give evidence to the two members of its telling pair."""
    members, pair = list(group.members), group.telling_pair
    sides = [Snippet(members[at].code, members[at].language) for at in pair]
    for at, evidence in zip(pair, explain_pair(matcher, *sides), strict=True):
        members[at] = replace(members[at], evidence=evidence)
    return replace(group, members=members)
