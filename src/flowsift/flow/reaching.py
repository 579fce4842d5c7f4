"""Reaching definitions for one variable in one routine.

This is the construction of static single assignment form: values merge only at the dominance frontiers
of definitions. Nothing is iterated to a fixed point, and blocks that do not concern the variable are
never looked at, so neither the length of a routine nor the depth of its loops multiplies the cost.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from typing import TypeAlias

from flowsift.flow.dominators import Dominators
from flowsift.flow.program import DEFINE, KILL, READ, WRITE, Access, Program, Variable

# What a variable holds: one definition, or any of several states. Loops make these lists cyclic.
_State: TypeAlias = int | list["_State"]


def plainly_defined(variable: Variable, program: Program) -> bool:
    """Whether one sees at a glance that its first access is a definition, and comes before all others."""
    first = variable.accesses[0]
    if first.action & (READ | DEFINE) != DEFINE:
        return False
    if first.block == variable.owner.entry and not program.has_dead_code:
        return True
    return all(access.block == first.block for access in variable.accesses)


def reaching(accesses: list[Access], tree: Dominators) -> Iterator[tuple[int, Collection[int]]]:
    """Each read with the definitions that reach it. A block's accesses must come in their order."""
    places = tree.place
    home = places[accesses[0].block]
    end = tree.end[home]
    # If a first definition dominates all else, nobody asks for the value outside its reach.
    enclosed = accesses[0].action & (READ | KILL) == KILL
    at_entry: dict[int, list[_State]] = {}
    at_exit: dict[int, _State] = {}
    reads: list[tuple[int, _State]] = []
    for access in accesses:
        place, action = places[access.block], access.action
        if not home <= place < end:
            enclosed = False
        if action & READ or action & DEFINE == WRITE:
            state = at_exit.get(place)
            if state is None:
                state = at_entry.setdefault(place, [])
            if action & READ:
                reads.append((access.at, state))
            if action & DEFINE == WRITE:
                at_exit[place] = [access.at, state]
        if action & KILL:
            at_exit[place] = access.at if action & WRITE else []

    if enclosed and len(at_exit) == 1:
        for states in at_entry.values():
            states.append(at_exit[home])
    elif at_entry:
        within = range(home + 1, end) if enclosed else range(len(places))
        _connect(at_entry, at_exit, tree.merges(at_exit, within), tree)

    known: dict[int, set[int]] = {}
    for at, state in reads:
        if isinstance(state, list) and len(state) == 1:
            state = state[0]
        yield at, (state,) if isinstance(state, int) else _definitions(state, known)


def _connect(
    at_entry: dict[int, list[_State]], at_exit: dict[int, _State], merges: set[int], tree: Dominators
) -> None:
    """Fill in the state at each entry from the exits before it."""
    for place in merges:
        at_exit.setdefault(place, at_entry.setdefault(place, []))
    starts, states = _stretches(at_exit, tree)
    for place, incoming in at_entry.items():
        if place not in merges:
            incoming.append(states[bisect_right(starts, tree.joins.parent[place]) - 1])
            continue
        # A handler can have thousands of predecessors: skip those that lie in the same stretch.
        sources, index = tree.joins.sources[place], 0
        while index < len(sources):
            following = bisect_right(starts, sources[index])
            incoming.append(states[following - 1])
            index = bisect_left(sources, starts[following], index)


def _stretches(at_exit: dict[int, _State], tree: Dominators) -> tuple[list[int], list[_State]]:
    """Cut the places into stretches whose exits all have the same state: that of the nearest dominator."""
    nothing: _State = []
    starts, states = [-1], [nothing]
    above: list[int] = []
    beyond = len(tree.end)
    for place in [*sorted(at_exit), beyond]:
        while above and tree.end[above[-1]] <= place:
            starts.append(tree.end[above.pop()])
            states.append(at_exit[above[-1]] if above else nothing)
        above.append(place)
        starts.append(place)
        states.append(at_exit.get(place, nothing))
    return starts, states


def _definitions(state: list[_State], known: dict[int, set[int]]) -> set[int]:
    if id(state) in known:
        return known[id(state)]
    found: set[int] = set()
    seen, pending = {id(state)}, list(state)
    while pending:
        inner = pending.pop()
        if isinstance(inner, int):
            found.add(inner)
        elif (key := id(inner)) not in seen:
            seen.add(key)
            if key in known:
                found |= known[key]
            else:
                pending += inner
    known[id(state)] = found
    return found
