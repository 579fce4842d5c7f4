"""Run a language's rules over a tree, in the order of evaluation, and record a `Program`.

A rule never recurses. It returns or yields *steps*: a node to evaluate, or further steps. `Walk.run`
keeps them on a stack of its own, so that no depth of expression can overflow Python's.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from tree_sitter import Node

from flowsift.flow import limits
from flowsift.flow.program import (
    DECLARE,
    DECLARE_IF_NEW,
    READ,
    Access,
    Capture,
    Origin,
    Program,
    Region,
    Routine,
)
from flowsift.syntax import Parsed

Steps: TypeAlias = Iterable["Node | Steps"]


class Binding(Enum):
    """Which variable a name means where it is given a value."""

    EXISTING = auto()  # the one in sight
    LOCAL = auto()  # one of the innermost scope
    FUNCTION = auto()  # one of the whole function: JavaScript's `var`, any Python assignment
    IMPLICIT = auto()  # the one in sight, or else a local one: Ruby
    STATIC = auto()  # a local one that keeps its value between calls


EXISTING, LOCAL, FUNCTION, IMPLICIT, STATIC = Binding  # as globals, they are found five times as fast


@dataclass(slots=True)
class Value:
    reads: Sequence[int] = ()  # the occurrences that it is computed from
    nodes: Sequence[Node] = ()  # its expressions, where a pattern may take them apart


class Rule:
    """What one kind of node does. By default, it evaluates its children in order."""

    chooses = False  # whether `choose` has anything to decide
    use = 0  # what mentioning it does, if it is a name

    def visit(self, walk: Walk, node: Node) -> Steps:
        return node.named_children

    def test(self, walk: Walk, node: Node, failures: list[int]) -> Steps:
        """Evaluate it as a condition: go on where it holds, and add the blocks where it does not."""
        yield self.visit(walk, node)
        failures.append(walk.fork())

    def bind(self, walk: Walk, node: Node, value: Value, binding: Binding) -> Steps:
        """Make it the target of a value. Storing into `a[i]` or `a.b` only reads `a` and `i`."""
        yield node
        walk.stored(node, value)

    def choose(self, walk: Walk, node: Node) -> Rule:
        """The rule that really applies, for one that only decides between others."""
        return self


CHILDREN = Rule()


@dataclass(frozen=True, eq=False)
class Table:
    """A language. Keys of `rules` are kinds of node, separated by spaces."""

    rules: dict[str, Rule]
    assignment: Binding = EXISTING
    value_first: bool = False  # `a[i] = v` evaluates `v` before `a[i]`


@dataclass(slots=True, eq=False)
class Exit:
    """Where a jump lands."""

    cleanup: Cleanup | None  # the innermost `finally` around it
    sources: list[int]  # the blocks that jump to it
    reads: list[int] = field(default_factory=list)  # what the jumps carry, as in `break value`


# For one `finally`: the blocks that have to run it on their way to each exit.
Cleanup: TypeAlias = dict[Exit, list[int]]


@dataclass(slots=True)
class Label:
    exit: Exit
    loop: int = 0  # the place in `Frame.continues` of the loop that it names


@dataclass(slots=True)
class Choice:
    """A switch or match whose arms are being visited."""

    subject: Value
    exit: Exit
    untried: list[int]  # blocks in which no arm has matched so far
    falling: list[int] = field(default_factory=list)  # blocks that go on into the next arm
    default: int | None = None
    cases: dict[bytes, int] = field(default_factory=dict)  # where `goto case` lands


@dataclass(slots=True)
class Frame:
    """Where control can go from the present point of one routine."""

    region: Region
    returns: Exit
    raises: Exit
    limbo: int = -1  # the block after every jump; code that does follow one gets a block of its own
    guarded: bool = False  # inside a `try`, so that it matters where exceptions arise
    deferring: bool = False  # after a `defer`, so that it matters which calls may panic
    cleanup: Cleanup | None = None
    breaks: list[Exit] = field(default_factory=list)
    continues: list[Exit] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    labels: dict[bytes, Label | None] = field(default_factory=dict)
    gotos: dict[bytes, int] = field(default_factory=dict)


class Walk:
    def __init__(self, parsed: Parsed, table: Table, rules: dict[int, Rule]) -> None:
        self.root = parsed.root
        self.source = parsed.source
        self.table = table
        self.rules = rules  # by the grammar's number for a kind
        top = Routine(None, made_in=0, entry=0, exit=1, isolated=True)
        self.region = Region(top, unordered=True)
        self.program = Program(self.region, [top], [[], []], [top, top], {}, set(), [])
        end = Exit(None, self.program.predecessors[top.exit])
        self.frame = Frame(self.region, end, end)
        self.block = top.entry
        self.reads: list[int] = []  # a stack of what the expressions under way have read
        self.prepared: dict[int, Sequence[int]] = {}  # the reads of defaults evaluated ahead, by start
        self.heredocs: dict[int, Node] = {}  # bodies by their marker, and the latest one by its line end
        self.nesting = 0
        self.finally_nesting = 0

    def run(self) -> Program:
        rule_for, source, ends, reads = self.rules.get, self.source, self.program.ends, self.reads
        suspended: list[Iterator[Node | Steps]] = []
        steps: Iterator[Node | Steps] = iter([self.root])
        while True:
            for step in steps:
                if type(step) is Node:
                    rule = rule_for(step.kind_id)
                    if rule is None:
                        if not step.named_child_count:
                            continue
                        step = step.named_children
                    elif rule.use:  # a name; `read`, written out, as every third step is one
                        start, end = step.byte_range
                        if start < end:
                            ends[start] = end
                            self.region.items.append(Access(rule.use, source[start:end], start, self.block))
                            reads.append(start)
                        continue
                    else:
                        step = rule.visit(self, step)
                if step:
                    suspended.append(steps)
                    steps = iter(step)
                    break
            else:
                if not suspended:
                    return self.program
                steps = suspended.pop()

    def rule(self, node: Node) -> Rule:
        rule = self.rules.get(node.kind_id, CHILDREN)
        return rule.choose(self, node) if rule.chooses else rule

    def text(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def test(self, node: Node, failures: list[int]) -> Steps:
        return self.rule(node).test(self, node, failures)

    def bind(self, node: Node, value: Value, binding: Binding) -> Steps:
        return self.rule(node).bind(self, node, value, binding)

    def statements(self, nodes: Iterable[Node]) -> Steps:
        """Any of them may raise, and only the last one has a value."""
        frame, reads, mark = self.frame, self.reads, len(self.reads)
        for node in nodes:
            if not node.is_extra:
                del reads[mark:]
                if self.block == frame.limbo:
                    self.block = self.new_block([])
                    self.program.has_dead_code = True
                elif frame.guarded:
                    self.may_raise()
            yield node

    # Names and values

    def read(self, start: int, end: int, action: int = READ, sigil: bytes = b"") -> None:
        if start < end:  # the parser makes up empty names to get past an error
            self.program.ends[start] = end
            self.region.items.append(Access(action, sigil + self.source[start:end], start, self.block))
            self.reads.append(start)

    def write(self, node: Node, action: int, binding: Binding, reads: Sequence[int] = ()) -> None:
        start, end = node.byte_range
        if start == end:
            return
        name, block, region = self.source[start:end], self.block, self.region
        if binding is FUNCTION and not region.private:
            self.frame.region.hoisted.setdefault(name, Origin.OWN)
        elif binding is IMPLICIT:
            action |= DECLARE_IF_NEW
        elif binding is not EXISTING:
            if region.unordered:
                region.hoisted.setdefault(name, Origin.OWN)
            else:
                action |= DECLARE
                if binding is STATIC and region.routine.parent:
                    block = region.routine.made_in
        self.program.ends[start] = end
        self.program.bound.add(name)
        region.items.append(Access(action, name, start, block))
        if reads:
            self.assign(reads, start)

    def assign(self, reads: Sequence[int], target: int) -> None:
        self.program.assignments += [(read, target) for read in reads]
        if len(self.program.assignments) > limits.MAX_EDGES:
            raise limits.too_many_edges()

    def value(self, mark: int, nodes: Sequence[Node]) -> Value:
        """The value of nodes that were evaluated since `reads` had length `mark`."""
        return Value(self.reads[mark:], nodes)

    def stored(self, node: Node, value: Value) -> None:
        """A value went into a member or an element. Those are no variables, so nothing follows."""

    # Scopes

    def open_scope(self, *, unordered: bool = False, private: bool = False) -> Region:
        """Returns the scope to go back to."""
        outer = self.region
        self.region = Region(outer.routine, unordered, private)
        outer.items.append(self.region)
        return outer

    def open_routine(self, capture: Capture, isolated: bool) -> None:
        program, entry = self.program, len(self.program.owners)
        routine = Routine(self.region.routine, self.block, entry, entry + 1, capture, {}, isolated)
        program.routines.append(routine)
        program.predecessors += [[], []]
        program.owners += [routine, routine]
        self.open_scope()
        self.region.routine = routine
        end = Exit(None, program.predecessors[routine.exit])
        self.frame = Frame(self.region, end, end)
        self.block = entry

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > limits.MAX_NESTING:
            raise limits.too_deep()

    def ascend(self) -> None:
        self.nesting -= 1

    # Control. An edge leaves from the end of a block, so a block with one takes no more accesses.

    def new_block(self, predecessors: list[int]) -> int:
        program = self.program
        program.predecessors.append(predecessors)
        program.owners.append(self.region.routine)
        return len(program.owners) - 1

    def start(self, *predecessors: int) -> None:
        """Go on in a new block."""
        limbo = self.frame.limbo
        if reached := [block for block in predecessors if block != limbo]:
            self.block = self.new_block(reached)
        else:
            self.stop()

    def stop(self) -> None:
        """Whatever comes next is not reached from here."""
        frame = self.frame
        if frame.limbo < 0:
            frame.limbo = self.new_block([])
        self.block = frame.limbo

    def fork(self) -> int:
        """Go on in a new block, and return the old one for another branch to start from."""
        block = self.block
        self.block = self.new_block([block])
        return block

    def link(self, source: int, target: int) -> None:
        self.program.predecessors[target].append(source)

    def enter(self, block: int) -> None:
        """Fall into a block that jumps lead to as well."""
        self.program.predecessors[block].append(self.block)
        self.block = block

    def new_exit(self) -> Exit:
        return Exit(self.frame.cleanup, [])

    def land(self, exit: Exit) -> None:
        """Go on together with the jumps that were made to an exit."""
        if exit.sources:
            self.start(*exit.sources, self.block)
            self.reads += exit.reads

    def leave(self, block: int, exit: Exit) -> None:
        cleanup = self.frame.cleanup
        if block == self.frame.limbo:
            return
        if cleanup is None or cleanup is exit.cleanup:
            exit.sources.append(block)
        else:
            cleanup.setdefault(exit, []).append(block)

    def jump(self, exit: Exit) -> None:
        self.leave(self.block, exit)
        self.stop()

    def may_raise(self) -> None:
        self.leave(self.fork(), self.frame.raises)
