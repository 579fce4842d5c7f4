"""Find rewritten copies: a neighbour search over profiles proposes pairs, and their evidence decides.

The model's probability is not enough. In one project, many functions share a style and a vocabulary without
doing the same. So a pair must also agree without its names, have some logic to agree on, and stand out from
the other neighbours of both functions.
"""

from collections.abc import Sequence
from functools import cache
from math import log
from statistics import fmean
from typing import Any

import numpy as np

from flowsift.tasks.clones.loading import load_matcher
from flowsift.tasks.clones.matcher import Matcher, logit, sigmoid
from flowsift.tasks.clones.neighbours import NEIGHBOURS, nearest
from flowsift.tasks.clones.profiles import ProfileModel, products_by_family
from flowsift.tasks.clones.stock import Entry, Stock
from flowsift.tasks.clones.traits import FAMILIES, NAMING

LEAST_LOG_ODDS = 1.4  # by the model: a probability of 0.8
SLACK = 1.0  # in log odds: how far two members of one group may fall short of the threshold
TO_JOIN = 1.5  # and by how much a link to a group has to pass it

# The log odds of a confidence, by logistic regression on planted copies against their projects' own pairs.
_NAMELESS, _OPERATIONS, _LOGIC, _BIAS = 7.0, 4.0, 2.0, -13.0
_ENOUGH_LOGIC = 12
_BACKGROUND = slice(2, 6)  # of a function's neighbours. The first few may well be its copies.
_QUIETEST = -2.0  # background

_ASPECTS = np.array([[family not in NAMING, family == "operation"] for family in FAMILIES])

Link = tuple[Entry, Entry]


class Judge:
    def __init__(
        self, stock: Stock, entries: Sequence[Entry], clusters: dict[Entry, int], matcher: Matcher[Any]
    ) -> None:
        """`entries` have different code, and stand for their exact copies too."""
        scout = matcher if isinstance(matcher, ProfileModel) else load_matcher()
        assert isinstance(scout, ProfileModel)
        self._stock, self._matcher, self._scout = stock, matcher, scout
        profiles = stock.profiles(entries, scout)
        self.unread = len(entries) - len(profiles)
        self._entries, self._profiles = list(profiles), list(profiles.values())
        self._rows = {entry.unit.exact: row for row, entry in enumerate(profiles)}
        self._clusters = np.array([clusters[entry] for entry in profiles], np.intp)
        self._background = cache(self._background_of)
        self._own_products = cache(lambda row: self._aspects(row, row))
        if profiles:
            self._others, self._estimates = nearest(scout.sketches(self._profiles), self._clusters)

    def links(self, threshold: float) -> list[Link]:
        """The surest first."""
        if not self._entries:
            return []
        least = self._scout.least_products(self._profiles, LEAST_LOG_ODDS)
        rows, places = np.nonzero(self._estimates >= least[:, None] + least[self._others])
        proposed = np.unique(np.sort([rows, self._others[rows, places]], axis=0).T, axis=0).tolist()
        floor = logit(threshold)
        scored = [(self._standing(first, second, floor), first, second) for first, second in proposed]
        links = [
            (self._entries[first], self._entries[second])
            for standing, first, second in sorted(scored, reverse=True)
            if standing >= floor
        ]
        return links if self._matcher is self._scout else self._confirmed(links)

    def confidence(self, first: Entry, second: Entry) -> float:
        one, other = (self._rows.get(entry.unit.exact) for entry in (first, second))
        return 0.0 if one is None or other is None else float(sigmoid(np.array(self._standing(one, other))))

    def _standing(self, first: int, second: int, floor: float = -np.inf) -> float:
        """The log odds of the confidence. Where they are below `floor`, so is the answer, but no more."""
        norms = np.sqrt(self._own_products(first) * self._own_products(second)).clip(min=1e-9)
        nameless, operations = self._aspects(first, second) / norms
        logic = min(self._entries[first].unit.logic, self._entries[second].unit.logic, _ENOUGH_LOGIC)
        standing = float(_NAMELESS * nameless + _OPERATIONS * operations + _LOGIC * log(logic or 1) + _BIAS)
        if standing - _QUIETEST < floor or self._log_odds(first, second) < LEAST_LOG_ODDS:
            return -np.inf
        return standing - max((self._background(first) + self._background(second)) / 2, _QUIETEST)

    def _aspects(self, first: int, second: int) -> Any:
        return products_by_family(self._profiles[first], self._profiles[second]) @ _ASPECTS

    def _log_odds(self, first: int, second: int) -> float:
        one, other = self._entries[first], self._entries[second]
        is_nested = one in other.around or other in one.around
        return -np.inf if is_nested else self._scout.log_odds(self._profiles[first], self._profiles[second])

    def _background_of(self, row: int) -> float:
        """How well a function matches those that are merely near it, with one for each cluster."""
        order = np.argsort(-self._estimates[row], kind="stable")
        near: dict[int, int] = {}
        for other in self._others[row, order[np.isfinite(self._estimates[row, order])]].tolist():
            near.setdefault(self._clusters[other], other)
        found = sorted(
            (self._log_odds(row, other) for other in list(near.values())[:NEIGHBOURS]), reverse=True
        )
        finite = [log_odds for log_odds in found[_BACKGROUND] if log_odds > -np.inf]
        return fmean(finite) if finite else _QUIETEST

    def _confirmed(self, links: list[Link]) -> list[Link]:
        """By a model of the user's."""
        sides = sorted({side for link in links for side in link}, key=lambda entry: entry.path)
        rows = {side: row for row, side in enumerate(sides)}
        read = self._matcher.read(list(map(self._stock.snippet, sides)))
        probabilities = self._matcher.probabilities(read, [(rows[a], rows[b]) for a, b in links])
        return [link for link, probability in zip(links, probabilities, strict=True) if probability > 0.5]
