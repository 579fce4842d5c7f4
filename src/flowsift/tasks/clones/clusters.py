"""Join similar functions into groups, without letting a chain of likenesses join unlike ones."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product

from flowsift.tasks.clones.stock import Entry

WITNESSES = 6  # of each cluster, that have to accept those of the other


@dataclass(eq=False)
class _Cluster:
    members: list[Entry]
    around: set[Entry]  # the functions that members lie in
    witnesses: list[Entry]  # with different code


class Clusters:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._of = {entry: _Cluster([entry], set(entry.around), [entry]) for entry in entries}

    def join(self, first: Entry, second: Entry, alike: Callable[[Entry, Entry], bool] | None = None) -> None:
        """Only if all witnesses are `alike`, and no function would be grouped with a part of itself."""
        small, large = sorted((self._of[first], self._of[second]), key=lambda cluster: len(cluster.members))
        if small is large or not large.around.isdisjoint(small.members):
            return
        if any(self._of.get(outer) is large for outer in small.around):
            return
        if alike and not all(alike(*pair) for pair in product(small.witnesses, large.witnesses)):
            return
        large.members += small.members
        large.around |= small.around
        different = {entry.unit.exact: entry for entry in large.witnesses + small.witnesses}
        large.witnesses = list(different.values())[:WITNESSES]
        self._of |= dict.fromkeys(small.members, large)

    def is_varied(self, entry: Entry) -> bool:
        """Whether its cluster holds more than exact copies."""
        return len(self._of[entry].witnesses) > 1

    def numbers(self) -> dict[Entry, int]:
        """A number for each function's cluster, as the clusters are now."""
        numbers: dict[_Cluster, int] = {}
        return {entry: numbers.setdefault(cluster, len(numbers)) for entry, cluster in self._of.items()}

    def groups(self) -> list[list[Entry]]:
        """In order of path. The inner functions of copies are not listed again."""
        return [
            sorted(cluster.members, key=lambda entry: (entry.path, entry.unit.start))
            for cluster in dict.fromkeys(self._of.values())
            if len(cluster.members) > 1 and not self._is_implied(cluster)
        ]

    def _is_implied(self, cluster: _Cluster) -> bool:
        for outer in filter(self._of.__contains__, cluster.members[0].around):
            hosts = {
                next((one for one in member.around if self._of.get(one) is self._of[outer]), None)
                for member in cluster.members
            }
            if None not in hosts and len(hosts) == len(cluster.members):
                return True
        return False
