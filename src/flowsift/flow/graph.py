"""The data-flow graph of a piece of code."""

import gc
from bisect import bisect_right
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

from flowsift.flow import limits
from flowsift.flow.closures import reaching_across
from flowsift.flow.dominators import Dominators
from flowsift.flow.names import resolve
from flowsift.flow.operands import OperandWalk, first_mentions
from flowsift.flow.program import READ, TENTATIVE, Edge, Program
from flowsift.flow.reaching import plainly_defined, reaching
from flowsift.flow.tables import rules_of, table_of
from flowsift.flow.walk import Walk
from flowsift.syntax import Language, Parsed, Span, parse


class Occurrence(NamedTuple):
    """A name at one place in the code. Lines and columns count from 1, offsets from 0."""

    name: str
    line: int
    column: int
    start: int
    end: int


_occurrence = partial(tuple.__new__, Occurrence)  # twice as fast as calling the class


@dataclass(frozen=True)
class Graph:
    nodes: list[Occurrence]  # in source order; each has at least one edge
    edges: list[tuple[int, int]]  # sorted (from, to) indices of nodes; they follow the value
    errors: list[Span]  # the regions that did not parse, where edges may be missing


def data_flow(code: str, language: str | Language = "python") -> Graph:
    """The graph of a whole file or a bare function.

    An edge leads from a definition to each use that it reaches, and from a use on the right of an
    assignment to the name assigned. Raises `FlowsiftError` past the bounds in `limits`.
    """
    return flow_of(parse(code, language))


def flow_of(parsed: Parsed, *, operands: bool = False) -> Graph:
    """`operands` adds the literals, callees and members that the original's checkpoints have as nodes."""
    # On a large file, the cycle collector would spend a third of the time on objects that all stay in use.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _graph(parsed, operands)
    finally:
        if collecting:
            gc.enable()


def _graph(parsed: Parsed, operands: bool) -> Graph:
    walk = (OperandWalk if operands else Walk)(parsed, table_of(parsed.language), rules_of(parsed.language))
    program = walk.run()
    edges = edges_of(program, operands)
    if parsed.frame.before:  # the frame's own names are no part of the code
        inside = range(len(parsed.frame.before), len(parsed.source) - len(parsed.frame.after))
        if any(start not in inside for start in program.ends):
            edges = {edge for edge in edges if edge[0] in inside and edge[1] in inside}
    starts = sorted(set(chain.from_iterable(edges)))
    index = dict(zip(starts, range(len(starts)), strict=True))
    return Graph(
        _occurrences(parsed, starts, program.ends),
        sorted([(index[source], index[target]) for source, target in edges]),
        parsed.error_spans() if parsed.has_errors else [],
    )


def edges_of(program: Program, operands: bool) -> set[Edge]:
    variables, unbound = resolve(program)
    edges: set[Edge] = set()
    tree = None  # small functions seldom need it
    for variable in variables:
        accesses = variable.accesses
        if len(accesses) == 1 and not accesses[0].action & READ:
            continue
        if variable.changes == 1 and not variable.captured and plainly_defined(variable, program):
            first = accesses[0].at
            for access in accesses:
                if access.action & READ:
                    edges.add((first, access.at))
        else:
            tree = tree or Dominators(program)
            links = (
                reaching_across(variable, program, tree) if variable.captured else reaching(accesses, tree)
            )
            for use, definitions in links:
                for definition in definitions:
                    edges.add((definition, use))
                if len(edges) > limits.MAX_EDGES:
                    raise limits.too_many_edges()
    if operands:
        return edges.union(program.assignments, first_mentions(unbound))
    no_variables = {access.at for access in unbound if access.action & TENTATIVE}
    edges.update([edge for edge in program.assignments if edge[0] not in no_variables])
    return edges


def _occurrences(parsed: Parsed, starts: list[int], ends: dict[int, int]) -> list[Occurrence]:
    code, line_starts, found = parsed.code, parsed.line_starts, []
    shift = len(parsed.frame.before) if code.isascii() and not parsed.has_errors else None
    for byte in starts:
        if shift is None:
            start, end = parsed.offset(byte), parsed.offset(ends[byte])
        else:
            start, end = byte - shift, ends[byte] - shift
        line = bisect_right(line_starts, start)
        found.append(_occurrence((code[start:end], line, start - line_starts[line - 1] + 1, start, end)))
    return found
