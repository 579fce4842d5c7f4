"""Other minimal results: reduce again, from the program less something that the earlier results used."""

from collections import deque
from collections.abc import Callable, Iterator

from flowsift.reduction.judge import Judge, Trial
from flowsift.reduction.shrinker import Shrinker

TRIES = 8  # fruitless starts in a row before giving up; each costs a call on nearly the whole program


def other_results(judge: Judge, search: Callable[[Judge], None]) -> Iterator[Trial]:
    program, shrinker = judge.program, Shrinker(judge.program)

    def content(trial: Trial) -> tuple[str, ...]:
        """What tells results apart: not the punctuation that syntax asks for, unless that is all."""
        texts = [program.texts[unit] for unit in trial.kept if unit not in program.protected]
        return tuple([text for text in texts if any(map(str.isalnum, text))] or texts)

    found = {content(judge.accepted[-1])}
    bans = deque(_bans(frozenset(), *found))
    tried: set[frozenset[str]] = {frozenset()}
    fruitless = 0
    while bans and fruitless < TRIES:
        if (ban := bans.popleft()) in tried:
            continue
        tried.add(ban)
        fruitless += 1
        banned = [unit for unit in program.whole if program.texts[unit] in ban]
        if judge.advance([shrinker.without(banned, program.whole)]) is None:
            continue
        search(judge)
        if (words := content(judge.accepted[-1])) not in found:
            found.add(words)
            fruitless = 0
            bans.extendleft(reversed(_bans(ban, words)))
            yield judge.accepted[-1]


def _bans(earlier: frozenset[str], words: tuple[str, ...]) -> list[frozenset[str]]:
    """First all the words, for a result that shares nothing; then each alone."""
    return [earlier.union(words), *(earlier | {word} for word in words)]
