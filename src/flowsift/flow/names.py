"""Decide which variable each access means.

This waits until the walk is over, as a declaration may hold for the code above it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from flowsift.flow.program import (
    DECLARE,
    DECLARE_IF_NEW,
    DEFINE,
    Access,
    Origin,
    Program,
    Region,
    Routine,
    Variable,
)


@dataclass(slots=True)
class _Open:
    """A scope that the present access lies in."""

    region: Region
    items: Iterator[Access | Region]
    home: Routine  # the nearest isolated routine: no name is seen from beyond it
    outermost: bool  # of its routine
    declared: list[bytes]


@dataclass(slots=True)
class _Meaning:
    variable: Variable
    scope: _Open
    hides: _Meaning | None


def resolve(program: Program) -> tuple[list[Variable], list[Access]]:
    """The variables that get a value in this code, and the mentions of all other names."""
    resolver = _Resolver(program)
    resolver.run()
    for variable in resolver.found:
        if not variable.changes:
            resolver.unbound += variable.accesses
    return [variable for variable in resolver.found if variable.changes], resolver.unbound


class _Resolver:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.visible: dict[bytes, _Meaning | None] = {}
        self.undeclared: dict[tuple[Routine, bytes], Variable] = {}
        self.found: list[Variable] = []
        self.unbound: list[Access] = []

    def run(self) -> None:
        top, owners, bound = self.program.top, self.program.owners, self.program.bound
        visible, scopes = self.visible, [_Open(top, iter(top.items), top.routine, True, [])]
        while scopes:
            scope = scopes[-1]
            for item in scope.items:
                if isinstance(item, Region):
                    scopes.append(self.open(item, scope))
                    break
                if item.name not in bound:
                    self.unbound.append(item)
                    continue
                meaning, routine = visible.get(item.name), owners[item.block]
                local = meaning and meaning.variable.owner is routine
                if meaning and local and (meaning.scope is scope or not item.action & DECLARE):
                    variable = meaning.variable
                else:
                    variable = self.look_up(item, scope)
                    if variable.owner is not routine:
                        variable.captured = True
                variable.accesses.append(item)
                if item.action & DEFINE:
                    variable.changes += 1
            else:
                for name in scopes.pop().declared:
                    meaning = visible[name]
                    visible[name] = meaning and meaning.hides

    def open(self, region: Region, outer: _Open) -> _Open:
        routine = region.routine
        outermost = routine is not outer.region.routine
        scope = _Open(region, iter(region.items), routine if routine.isolated else outer.home, outermost, [])
        for name, origin in region.hoisted.items():
            if origin is Origin.OWN:
                variable = self.new_variable(routine, fresh=not outermost)
            elif origin is Origin.GLOBAL:
                variable = self.undeclared_variable(name, self.program.top.routine)
            else:
                variable = self.in_sight(name, routine, outer.home) or self.undeclared_variable(
                    name, outer.home
                )
            self.declare(name, variable, scope)
        return scope

    def look_up(self, access: Access, scope: _Open) -> Variable:
        name = access.name
        if not access.action & DECLARE:
            if variable := self.in_sight(name, scope.region.routine, scope.home):
                return variable
            if not access.action & DECLARE_IF_NEW:
                return self.undeclared_variable(name, scope.home)
        variable = self.new_variable(self.program.owners[access.block], fresh=not scope.outermost)
        self.declare(name, variable, scope)
        return variable

    def in_sight(self, name: bytes, routine: Routine, home: Routine) -> Variable | None:
        meaning = self.visible.get(name)
        while meaning and meaning.scope.region.private and meaning.scope.region.routine is not routine:
            meaning = meaning.hides
        return meaning.variable if meaning and meaning.scope.home is home else None

    def undeclared_variable(self, name: bytes, home: Routine) -> Variable:
        """A variable of the top level, one from another file, or any variable of PHP."""
        variable = self.undeclared.get((home, name))
        if variable is None:
            variable = self.undeclared[home, name] = self.new_variable(home, fresh=False)
        return variable

    def new_variable(self, owner: Routine, *, fresh: bool) -> Variable:
        variable = Variable(owner, fresh)
        self.found.append(variable)
        return variable

    def declare(self, name: bytes, variable: Variable, scope: _Open) -> None:
        self.visible[name] = _Meaning(variable, scope, self.visible.get(name))
        scope.declared.append(name)
