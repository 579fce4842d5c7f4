"""Valid candidates made to order, with parse checks and no model call."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, pairwise

from flowsift.reduction.program import Program
from flowsift.reduction.tree import Branch, replace
from flowsift.reduction.units import Kept

TRIES = 6  # hoists, or separators, tried in one place
EFFORT = 40  # times that a part may be parsed over while it shrinks, so that the work stays linear


class Shrinker:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.root = Branch.root(program)
        self._shrunk: dict[tuple[Kept, Kept], Kept] = {}

    def around(self, wanted: Iterable[int], kept: Kept) -> Kept:
        """A small valid part of `kept` that holds the wanted units and the protected ones."""
        needed = tuple(sorted(self._program.protected.union(wanted)))
        if self._program.is_valid(needed):
            return needed
        # Statements that parse alone can shrink alone: short checks, and the same ones recur.
        parts = [self._shrink(island, island.within(kept), needed) for island in self._islands(needed, kept)]
        joined = tuple(unit for part in parts for unit in part)
        if parts and self._program.is_valid(joined):
            return joined
        return self._shrink(self.root, kept, needed)

    def without(self, unwanted: Iterable[int], kept: Kept) -> Kept:
        """`kept` less the smallest branch that can go around each unwanted unit, where one can."""
        for unit in unwanted:
            if replace(kept, unit, unit + 1) == kept:
                continue
            for branch in reversed(list(self.root.path(unit, unit))[-2 * TRIES :]):
                smaller = replace(kept, branch.start, branch.end)
                if self._program.protected.issubset(smaller) and self._program.is_valid(smaller):
                    kept = smaller
                    break
        return kept

    def _islands(self, needed: Kept, kept: Kept) -> list[Branch]:
        """The lowest branches that are valid alone and between them hold all that is needed."""
        islands: list[Branch] = []
        for unit in needed:
            if islands and unit < islands[-1].end:
                continue
            lowest_first = reversed(list(self.root.path(unit, unit))[-4 * TRIES :])
            fitting = (
                branch
                for branch in lowest_first
                if self._is_statement(branch) and self._program.is_valid(branch.within(kept))
            )
            island = next(fitting, self.root)
            while islands and islands[-1].start >= island.start:
                islands.pop()
            islands.append(island)
        return islands

    def _is_statement(self, branch: Branch) -> bool:
        """Whether the branch ends where a statement could, so that another may follow it."""
        program, last = self._program, branch.end - 1
        if branch.end == len(program.units) or program.texts[last] in (";", "}"):
            return True
        return "\n" in program.code[program.units[last].end : program.starts[last + 1]]

    def _shrink(self, top: Branch, kept: Kept, needed: Kept) -> Kept:
        needed = top.within(needed)
        if (kept, needed) not in self._shrunk:
            self._shrunk[kept, needed] = _Descent(self._program, kept, needed).run(top)
        return self._shrunk[kept, needed]


class _Descent:
    """One walk down the tree: hoist what is needed, delete what is not, then close the gaps."""

    def __init__(self, program: Program, kept: Kept, needed: Kept) -> None:
        self._program, self._kept, self._needed = program, kept, needed
        self._effort = EFFORT * (len(kept) + 50)

    def run(self, top: Branch) -> Kept:
        if self._first_valid(self._shortcuts()):
            return self._kept
        pending = deque([top])
        while pending and self._effort > 0:
            branch = pending.popleft()
            branch = next((inner for inner in self._heirs(branch) if self._hoist(inner, branch)), branch)
            self._prune(branch)
            pending += (child for child in branch.children if len(child.within(self._kept)) > 1)
        for left, right in pairwise((top.start - 1, *self._needed, top.end)):
            gap = self._kept[bisect_left(self._kept, left + 1) : bisect_left(self._kept, right)]
            rests = [(), *self._separators(gap)] if len(gap) > 1 else [()] * len(gap)
            self._first_valid(replace(self._kept, left + 1, right, rest) for rest in rests)
        return self._kept

    def _shortcuts(self) -> Iterator[Kept]:
        """Most names need no more than a semicolon."""
        yield self._needed
        if self._needed:
            following = self._kept[bisect_left(self._kept, self._needed[-1] + 1) :]
            ends = (unit for unit in following if self._program.texts[unit] == ";")
            yield from ((*self._needed, end) for end in islice(ends, 1))

    def _heirs(self, branch: Branch) -> list[Branch]:
        """Descendants that might take a branch's place, the smallest first."""
        if needed := branch.within(self._needed):
            path = list(branch.path(needed[0], needed[-1]))[::-1]
            return path if len(path) <= 2 * TRIES else path[:TRIES] + path[-TRIES:]
        names = [unit for unit in branch.within(self._kept) if self._program.texts[unit][-1].isalnum()]
        leaves = [Branch(self._program, unit, unit + 1, None) for unit in names[:2]]
        inner = [child for child in branch.children if len(child.within(self._kept)) > 1]
        return leaves + sorted(inner, key=lambda child: len(child.within(self._kept)))[:2]

    def _hoist(self, inner: Branch, outer: Branch) -> bool:
        return self._first_valid([replace(self._kept, outer.start, outer.end, inner.within(self._kept))])

    def _prune(self, branch: Branch) -> None:
        children = branch.living_children(self._kept)
        spare = [child for child in children if not child.within(self._needed)]
        if self._delete(spare) or self._delete([child for child in spare if self._has_content(child)]):
            return
        for is_needed, group in groupby(children, lambda child: bool(child.within(self._needed))):
            if not is_needed:
                self._thin(list(group))

    def _thin(self, run: list[Branch]) -> None:
        """Delete what can go of a run of siblings, whose first or last may be a bracket or a keyword."""
        for part in (run, run[1:], run[:-1], run[1:-1]):
            if self._delete(part):
                run = [child for child in run if child not in part]
                break
        for child in run if len(run) > 1 else ():
            if self._has_content(child):
                self._delete([child])

    def _delete(self, branches: list[Branch]) -> bool:
        doomed = {unit for branch in branches for unit in branch.within(self._kept)}
        return bool(doomed) and self._first_valid([tuple(unit for unit in self._kept if unit not in doomed)])

    def _has_content(self, branch: Branch) -> bool:
        text = self._program.texts[branch.start]
        return branch.end - branch.start > 1 or len(text) > 2 or text[0].isalnum()

    def _separators(self, gap: Kept) -> list[Kept]:
        texts = self._program.texts
        marks = {texts[unit]: unit for unit in gap if texts[unit] in (";", ",", ".", "=")}
        return [(unit,) for unit in marks.values()]

    def _first_valid(self, candidates: Iterable[Kept]) -> bool:
        for candidate in candidates:
            if self._effort > 0 and len(candidate) < len(self._kept):
                self._effort -= len(candidate)
                if self._program.is_valid(candidate):
                    self._kept = candidate
                    return True
        return False
