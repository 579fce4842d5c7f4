"""The data flow that a function would have if any of its reads named another of its variables."""

from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.flow.graph import edges_of
from flowsift.flow.names import resolve
from flowsift.flow.program import DEFINE, READ, Access, Edge, Program, Region
from flowsift.flow.tables import rules_of, table_of
from flowsift.flow.walk import Walk
from flowsift.syntax import Parsed

MAX_PAIRS = 200_000  # of an occurrence and a name


class PossibleFlow(NamedTuple):
    """An occurrence is the character at which it starts."""

    actions: dict[int, int]  # of each occurrence of a local variable's name: READ, DEFINE or both
    reaching: list[Edge]  # from a definition to each read where its value is at hand, whatever is read there
    assignments: list[Edge]  # from a read on the right to the name assigned


def possible_flow(parsed: Parsed) -> PossibleFlow:
    """Renaming a read moves no definition, so one analysis will do in which each read reads every name."""
    program = Walk(parsed, table_of(parsed.language), rules_of(parsed.language)).run()
    variables = [variable for variable in resolve(program)[0] if variable.owner.parent]
    names = {variable.accesses[0].name for variable in variables}
    if (count := sum(len(variable.accesses) for variable in variables)) * len(names) > MAX_PAIRS:
        raise FlowsiftError(
            f"too long: {len(names):,} variables times {count:,} occurrences, limit {MAX_PAIRS:,}"
        )
    actions = _read_every_name(program, names)
    assignments, program.assignments = program.assignments, []
    offsets = {byte: parsed.offset(byte) for byte in actions}

    def placed(edges: list[Edge] | set[Edge]) -> list[Edge]:
        return [(offsets[start], offsets[end]) for start, end in edges if start in offsets and end in offsets]

    return PossibleFlow(
        {offsets[byte]: action for byte, action in actions.items()},
        placed(edges_of(program, operands=False)),
        placed(assignments),
    )


def _read_every_name(program: Program, names: set[bytes]) -> dict[int, int]:
    """Returns what each occurrence of the names did before."""
    actions: dict[int, int] = {}
    pending = [program.top]
    while pending:
        region = pending.pop()
        items: list[Access | Region] = []
        for item in region.items:
            if isinstance(item, Region):
                pending.append(item)
            elif item.name in names and item.action & (READ | DEFINE):
                action = item.action & READ | (DEFINE if item.action & DEFINE else 0)
                actions[item.at] = actions.get(item.at, 0) | action
                if action & READ:
                    items += [Access(READ, name, item.at, item.block) for name in names if name != item.name]
            items.append(item)
        region.items = items
    return actions
