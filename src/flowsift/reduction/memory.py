"""What one reduction leaves to the next."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable


class Memory:
    """Pass the same one to every reduction with the same model, and later programs cost fewer calls."""

    def __init__(self) -> None:
        self.answers: dict[bytes, object] = {}  # by digest of the text
        self._seen: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)
        self._kept: defaultdict[Hashable, Counter[str]] = defaultdict(Counter)

    def learn(self, label: Hashable, seen: Iterable[str], kept: Iterable[str]) -> None:
        self._seen[label].update(set(seen))
        self._kept[label].update(set(kept))

    def record(self, label: Hashable, term: str) -> tuple[int, int]:
        """In how many results with this label a term stayed, and in how many programs it stood."""
        return self._kept[label][term], self._seen[label][term]
