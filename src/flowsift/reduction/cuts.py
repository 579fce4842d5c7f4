"""The small moves that are left when guessing is over: a variable, a branch, a single unit."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import cached_property

from flowsift.errors import FlowsiftError
from flowsift.flow import flow_of
from flowsift.reduction.judge import Judge
from flowsift.reduction.shrinker import Shrinker
from flowsift.reduction.tree import Branch, replace
from flowsift.reduction.units import Kept

DEEPEST = 64  # levels that one hoist may skip
FEW = 5  # Each of so few children is tried alone, the largest or not.


class Cuts:
    def __init__(self, judge: Judge, shrinker: Shrinker, hopeless: Callable[[Kept], bool]) -> None:
        self._judge, self._shrinker, self._hopeless = judge, shrinker, hopeless

    def remaining(self) -> Iterator[Kept]:
        """Each cut is made in whatever is best by the time that its turn comes."""
        judge = self._judge
        cuts = self._all_cuts()
        return (
            kept
            for kept, required in cuts
            if len(kept) < len(judge.best) and (required or not self._hopeless(kept))
        )

    def _all_cuts(self) -> Iterator[tuple[Kept, bool]]:
        """With each, whether minimality requires that it be tried."""
        judge = self._judge
        # Neither half may be able to go alone, if the model wants every name both defined and used.
        for variable in self._variables():
            yield self._shrinker.without(variable, judge.best), False
        pending = deque([[self._shrinker.root]])  # runs of siblings
        while pending:
            run = pending.popleft()
            start, end = run[0].start, run[-1].end
            if len(judge.best) - len(smaller := replace(judge.best, start, end)) < 2:
                continue
            yield smaller, judge.program.unit == "node" and len(run) == 1
            if len(run) > 1:
                pending += run[: len(run) // 2], run[len(run) // 2 :]
            else:
                for heir in self._heirs(run[0]):
                    yield replace(judge.best, start, end, heir.within(judge.best)), False
                pending += filter(None, [run[0].living_children(judge.best)])
        for unit in judge.best:
            yield replace(judge.best, unit, unit + 1), True

    def _heirs(self, branch: Branch) -> list[Branch]:
        """What may take a branch's place: its largest descendants 1, 2, 4 ... levels down, deepest first."""
        best, heirs = self._judge.best, []
        for depth in range(1, DEEPEST + 1):
            children = branch.living_children(best)
            if not children:
                break
            if depth == 1 and len(children) <= FEW:
                heirs += children
            branch = max(children, key=lambda child: len(child.within(best)))
            if depth.bit_count() == 1 and branch not in heirs:
                heirs.append(branch)
        return heirs[::-1]

    def _variables(self) -> Iterator[list[int]]:
        """Each definition that is left, with those of its uses that are."""
        program, left = self._judge.program, set(self._judge.best)
        names = Counter(
            program.texts[unit] for unit in left if program.units[unit].kind.endswith(("identifier", "name"))
        )
        if max(names.values(), default=0) > 1:  # Most results repeat no name, and need no analysis.
            for definition, uses in self._uses.items():
                if definition in left and not left.isdisjoint(uses):
                    yield [*reversed(uses), definition]

    @cached_property
    def _uses(self) -> dict[int, list[int]]:
        program = self._judge.program
        if program.parsed is None:
            return {}
        try:
            graph = flow_of(program.parsed)
        except FlowsiftError:  # Past the limits of the analysis there are only fewer moves.
            return {}
        uses: dict[int, list[int]] = {}
        for source, target in ((graph.nodes[a], graph.nodes[b]) for a, b in graph.edges):
            if source.name == target.name:
                definition, use = (program.units_in(node.start, node.end)[-1] for node in (source, target))
                uses.setdefault(definition, []).append(use)
        return uses
