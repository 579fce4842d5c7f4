"""Reaching definitions for a variable that several routines use.

Calls are not followed. A closure may run at any time after it is made, any number of times. So it sees
the definitions that reach its making and those made afterwards, and the definitions that it leaves
behind reach the uses after its making. `Capture` narrows this for copies and borrows.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from flowsift.flow.dominators import Dominators
from flowsift.flow.program import (
    DEFINE,
    KILL,
    READ,
    RELAY,
    WRITE,
    Access,
    Capture,
    Program,
    Routine,
    Variable,
)
from flowsift.flow.reaching import reaching

# Made-up occurrences. The making of a closure is one too, below these.
_OUTSIDE = -1  # defines the variable at a closure's entry
_EXIT = -2  # reads it at the exit


@dataclass(slots=True, eq=False)
class _User:
    """A routine that uses the variable, or holds one that does."""

    routine: Routine
    capture: Capture
    accesses: list[Access]
    inner: dict[int, "_User"] = field(default_factory=dict)  # by their making
    writes: bool = False
    incoming: set[int] = field(default_factory=set)
    outgoing: set[int] = field(default_factory=set)


def reaching_across(
    variable: Variable, program: Program, tree: Dominators
) -> Iterator[tuple[int, Collection[int]]]:
    users = _users(variable, program)
    relays = {access.at for access in variable.accesses if access.action & RELAY}
    for user in reversed(users[1:]):
        if user.capture is not Capture.COPIED:
            if user.writes:
                user.outgoing = _left_at_exit(user, tree) - relays
            user.outgoing.update(*(closure.outgoing for closure in user.inner.values()))
    for user in users:
        for at, found in reaching(user.accesses, tree):
            if _OUTSIDE in found:
                found = user.incoming if len(found) == 1 else user.incoming.union(found) - {_OUTSIDE}
            if at >= 0:
                yield at, found
            else:
                user.inner[at].incoming.update(found)
        if user.inner:
            yield from _after_making(user, variable.fresh and user is users[0], tree)


def _users(variable: Variable, program: Program) -> list[_User]:
    """Outer ones first."""
    name = variable.accesses[0].name
    users = {variable.owner: _User(variable.owner, Capture.SHARED, [])}
    for access in variable.accesses:
        routine = outer = program.owners[access.block]
        new = []
        while outer.parent and outer not in users:
            new.append(outer)
            outer = outer.parent
        for closure in reversed(new):
            user = _User(closure, closure.captures.get(name, closure.capture), [])
            user.accesses.append(Access(DEFINE, name, _OUTSIDE, closure.entry))
            making = _EXIT - closure.entry
            users[outer].accesses.append(Access(READ, name, making, closure.made_in))
            users[outer].inner[making] = users[closure] = user
            outer = closure
        users[routine].accesses.append(access)
        if access.action & WRITE:
            users[routine].writes = True
    return list(users.values())


def _left_at_exit(user: _User, tree: Dominators) -> set[int]:
    changes = [Access(a.action & DEFINE, a.name, a.at, a.block) for a in user.accesses if a.action & DEFINE]
    ((_, found),) = reaching([*changes, Access(READ, b"", _EXIT, user.routine.exit)], tree)
    return set(found) - {_OUTSIDE}


def _after_making(user: _User, fresh: bool, tree: Dominators) -> Iterator[tuple[int, Collection[int]]]:
    """Exchange definitions between a routine and the closures that it has made by then."""
    closures = user.inner
    left = set().union(*(closure.outgoing for closure in closures.values()))
    for closure in closures.values():
        if closure.capture is not Capture.DEFERRED:
            closure.incoming |= left if closure.capture is Capture.SHARED else closure.outgoing
    if user.writes:
        sharing = {at for at, closure in closures.items() if closure.capture is Capture.SHARED}
        for at, made in _made_before(user, WRITE, sharing, fresh, tree):
            for making in made:
                closures[making].incoming.add(at)
    if left:
        writing = {at for at, closure in closures.items() if closure.outgoing}
        for at, made in _made_before(user, READ, writing, fresh, tree):
            found = set().union(*(closures[making].outgoing for making in made))
            if at >= 0:
                yield at, found
            else:
                closures[at].incoming |= found


def _made_before(
    user: _User, action: int, makings: set[int], fresh: bool, tree: Dominators
) -> Iterator[tuple[int, Collection[int]]]:
    """For each access with that action, the closures that may exist by then.

    That is itself a question of reaching definitions, for a variable that each making adds to.
    """
    borrowed = all(user.inner[making].capture is Capture.BORROWED for making in makings)
    events = [Access(KILL, b"", _OUTSIDE, user.accesses[0].block)] if fresh else []
    for access in user.accesses:
        if access.action & action and access.at != _OUTSIDE:
            events.append(Access(READ, b"", access.at, access.block))
        if access.at in makings:
            events.append(Access(WRITE, b"", access.at, access.block))
        elif borrowed and access.action & KILL:
            events.append(Access(KILL, b"", access.at, access.block))
    return reaching(events, tree) if makings else iter(())
