"""Valid candidates made to order, with parse checks and no model call."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, pairwise, product

from flowsift.reduction.program import Program
from flowsift.reduction.tree import Branch, replace
from flowsift.reduction.units import Kept

TRIES = 6  # hoists tried at each end of a path
NEAR = 8  # tokens at each end of a gap among which a separator is looked for
EFFORT = 40  # times that a part may be parsed over while it shrinks, so that the work stays linear
SCATTERED = 64  # With more wanted units than this, the syntax that they need is most of the program.


class Shrinker:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.root = Branch.root(program)
        self._shrunk: dict[tuple[Kept, Kept], Kept] = {}

    def attempts(self, wanted: Kept, kept: Kept) -> Iterator[Kept]:
        """Valid parts of `kept` close to the wanted units: a cheap one, then one that holds them all."""
        if self._program.is_valid(wanted):
            yield wanted
            return
        strung = self._string_together(wanted, kept)
        if self._program.protected.issubset(strung) and self._program.is_valid(strung):
            yield strung
            if set(wanted).issubset(strung):
                return
        if len(wanted) <= SCATTERED:
            yield self.around(wanted, kept)

    def around(self, wanted: Kept, kept: Kept) -> Kept:
        """A small valid part of `kept` that holds all the wanted units."""
        if (wanted, kept) not in self._shrunk:
            self._shrunk[wanted, kept] = _Descent(self._program, kept, wanted).run(self.root)
        return self._shrunk[wanted, kept]

    def _string_together(self, wanted: Kept, kept: Kept) -> Kept:
        """Make short statements of the wanted units, such as `a; b.c;`, and leave out those that fit none."""
        program = self._program
        semicolons = [unit for unit in kept if program.texts[unit] == ";"]
        done: list[int] = []
        body: Kept = ()
        end: Kept = ()
        for unit in wanted:
            if end == (unit,):
                continue
            place = bisect_left(semicolons, unit + 1)
            ends = [(semicolon,) for semicolon in semicolons[place : place + 1]] + [()]
            apart = not body or (end[0] < unit if end else program.breaks_between(body[-1], unit))
            if apart:
                bodies: list[Kept] = [(unit,)]
            else:
                gap = kept[bisect_left(kept, body[-1] + 1) : bisect_left(kept, unit)]
                bodies = [(*body, *mark, unit) for mark in (*_separators(program, gap), ())]
            settled = 0 if apart or len(body) < NEAR else len(body) - 1  # not checked again, to stay linear
            for longer, longer_end in product(bodies, ends):
                if program.is_valid(longer[settled:] + longer_end):
                    done += body + end if apart else ()
                    body, end = longer, longer_end
                    break
        return (*done, *body, *end)

    def without(self, unwanted: Iterable[int], kept: Kept) -> Kept:
        """`kept` less the smallest branch that can go around each unwanted unit, where one can."""
        for unit in unwanted:
            if replace(kept, unit, unit + 1) == kept:
                continue
            for branch in reversed([self.root, *self.root.path(unit, unit)][-2 * TRIES :]):
                smaller = replace(kept, branch.start, branch.end)
                if self._program.protected.issubset(smaller) and self._program.is_valid(smaller):
                    kept = smaller
                    break
        return kept


class _Descent:
    """One walk down the tree: hoist what is needed, delete what is not, then close the gaps."""

    def __init__(self, program: Program, kept: Kept, needed: Kept) -> None:
        self._program, self._kept, self._needed = program, kept, needed
        self._effort = EFFORT * (len(kept) + 50)

    def run(self, top: Branch) -> Kept:
        if self._first_valid([self._needed]):
            return self._kept
        pending = deque([top])
        while pending and self._effort > 0:
            branch = pending.popleft()
            branch = next((inner for inner in self._heirs(branch) if self._hoist(inner, branch)), branch)
            self._prune(branch)
            pending += (child for child in branch.children if len(child.within(self._kept)) > 1)
        for left, right in pairwise((top.start - 1, *self._needed, top.end)):
            gap = self._kept[bisect_left(self._kept, left + 1) : bisect_left(self._kept, right)]
            rests = [(), *_separators(self._program, gap)] if len(gap) > 1 else [()] * len(gap)
            self._first_valid(replace(self._kept, left + 1, right, rest) for rest in rests)
        return self._kept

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

    def _first_valid(self, candidates: Iterable[Kept]) -> bool:
        for candidate in candidates:
            if self._effort > 0 and len(candidate) < len(self._kept):
                self._effort -= len(candidate)
                if self._program.is_valid(candidate):
                    self._kept = candidate
                    return True
        return False


def _separators(program: Program, gap: Kept) -> list[Kept]:
    """A few different tokens of a gap that might hold its two sides together, such as `,` or `+`."""
    marks = {
        program.texts[unit]: unit
        for unit in gap[:NEAR] + gap[-NEAR:]
        if not program.texts[unit].strip(";,.=+-*/<>&|%")
    }
    return [(unit,) for unit in islice(marks.values(), 3)]
