"""Find rewritten copies: a neighbour search over profiles proposes pairs, and the model decides."""

from collections.abc import Sequence
from typing import Any

from flowsift.tasks.clones.loading import load_matcher
from flowsift.tasks.clones.matcher import Matcher, logit
from flowsift.tasks.clones.profiles import ProfileModel
from flowsift.tasks.clones.stock import Entry, Stock

SLACK = 2.0  # in log odds: how far two members of one group may fall short of the threshold
_WORTH_ASKING = 0.9  # the bundled model's probability, for a pair that another model is to judge


class Judge:
    """`entries` have different code, and stand for their exact copies too."""

    def __init__(
        self, stock: Stock, entries: Sequence[Entry], matcher: Matcher[Any], threshold: float | None
    ) -> None:
        self._stock, self._matcher = stock, matcher
        self._threshold = matcher.settings.tree_threshold if threshold is None else threshold
        scout = matcher if isinstance(matcher, ProfileModel) else load_matcher()
        assert isinstance(scout, ProfileModel)
        profiles = stock.profiles(entries, scout)
        self.unread = len(entries) - len(profiles)
        self._entries = {entry.unit.exact: entry for entry in profiles}
        self._read: dict[Entry, Any] = profiles if scout is matcher else {}
        read, in_order = list(profiles.values()), list(profiles)
        pairs = scout.shortlist(read, self._threshold if scout is matcher else _WORTH_ASKING)
        if scout is not matcher:
            likely = scout.probabilities(read, pairs) >= _WORTH_ASKING
            pairs = [pair for pair, is_likely in zip(pairs, likely, strict=True) if is_likely]
        self._proposed = [(in_order[first], in_order[second]) for first, second in pairs]

    def links(self, clusters: dict[Entry, int]) -> list[tuple[Entry, Entry]]:
        """Between different clusters, the likeliest first."""
        pairs = [pair for pair in self._proposed if clusters[pair[0]] != clusters[pair[1]]]
        scored = sorted(zip(self._probabilities(pairs), pairs, strict=True), key=lambda link: -link[0])
        return [pair for probability, pair in scored if probability >= self._threshold]

    def alike(self, first: Entry, second: Entry) -> bool:
        return logit(self.probability(first, second)) >= logit(self._threshold) - SLACK

    def probability(self, first: Entry, second: Entry) -> float:
        one, other = (self._entries.get(entry.unit.exact) for entry in (first, second))
        return self._probabilities([(one, other)])[0] if one and other else 0.0

    def _probabilities(self, pairs: list[tuple[Entry, Entry]]) -> list[float]:
        sides = [side for pair in pairs for side in pair]
        if unread := sorted({side for side in sides if side not in self._read}, key=lambda entry: entry.path):
            self._read |= zip(unread, self._matcher.read(list(map(self._stock.snippet, unread))), strict=True)
        adjacent = [(at, at + 1) for at in range(0, len(sides), 2)]
        found: list[float] = self._matcher.probabilities(
            [self._read[side] for side in sides], adjacent
        ).tolist()
        return found
