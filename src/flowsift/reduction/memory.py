"""What one reduction leaves to the next."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator

from flowsift.reduction.units import Kept

SHORT = 12  # units; a longer candidate hardly ever recurs in another program
PARTS_PER_TERM = 24  # bounds the work for each program, however long the run


class Memory:
    """Pass the same one to every reduction with the same model, and later programs cost fewer calls."""

    def __init__(self) -> None:
        self.answers: dict[bytes, object] = {}  # by digest of the text
        self._parts: dict[str, list[list[str]]] = {}  # short candidates, by their longest unit
        self._seen: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
        self._kept: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)

    def note_part(self, texts: list[str]) -> None:
        if 0 < len(texts) <= SHORT:
            parts = self._parts.setdefault(max(texts, key=len), [])
            parts.append(texts)
            parts.sort(key=len)
            del parts[PARTS_PER_TERM:]

    def parts_of(self, texts: list[str], kept: Kept) -> Iterator[Kept]:
        """The short candidates of earlier programs that are subsequences of this one."""
        places: dict[str, list[int]] = {}
        for unit in kept if self._parts else ():
            places.setdefault(texts[unit], []).append(unit)
        for part in (part for term in places for part in self._parts.get(term, ())):
            found = [-1]
            for text in part:
                units = places.get(text, [])
                if not units or units[-1] <= found[-1]:
                    break
                found.append(units[bisect_right(units, found[-1])])
            else:
                yield tuple(found[1:])

    def learn(self, label: Hashable, seen: Iterable[str], kept: Iterable[str]) -> None:
        self._seen[label].update(set(seen))
        self._kept[label].update(set(kept))

    def record(self, label: Hashable, term: str) -> tuple[int, int]:
        """In how many results with this label a term stayed, and in how many programs it stood."""
        return self._kept[label].get(term, 0), self._seen[label].get(term, 0)
