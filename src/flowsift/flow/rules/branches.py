"""Rules for conditions, and for taking one way of several."""

import re
from typing import Literal

from tree_sitter import Node

from flowsift.flow.rules.patterns import bind_items, unwrap
from flowsift.flow.rules.structure import Part, as_rule
from flowsift.flow.selectors import select
from flowsift.flow.walk import LOCAL, Binding, Choice, Label, Rule, Steps, Walk

YIELD = b"yield"  # the label that every switch expression has


class And(Rule):
    def __init__(self, operands: str = "left right") -> None:
        self.operands = select(operands)

    def visit(self, walk: Walk, node: Node) -> Steps:
        failures: list[int] = []
        yield self.test(walk, node, failures)
        walk.start(*failures, walk.block)

    def test(self, walk: Walk, node: Node, failures: list[int]) -> Steps:
        for operand in self.operands(node):
            yield walk.test(operand, failures)


class Or(And):
    def test(self, walk: Walk, node: Node, failures: list[int]) -> Steps:
        operands, held = self.operands(node), []
        for operand in operands[:-1]:
            failed: list[int] = []
            yield walk.test(operand, failed)
            held.append(walk.block)
            walk.start(*failed)
        for operand in operands[-1:]:
            yield walk.test(operand, failures)
        walk.start(*held, walk.block)


class Not(Rule):
    def test(self, walk: Walk, node: Node, failures: list[int]) -> Steps:
        return test_all(walk, select("-1")(node), failures, negated=True)


def test_all(walk: Walk, conditions: list[Node], failures: list[int], *, negated: bool = False) -> Steps:
    """Without any condition, it can go either way."""
    if len(conditions) == 1 and not negated:
        return walk.test(conditions[0], failures)
    return _test_each(walk, conditions, failures, negated)


def _test_each(walk: Walk, conditions: list[Node], failures: list[int], negated: bool) -> Steps:
    failed = [] if negated else failures
    for condition in conditions:
        yield walk.test(condition, failed)
    if not conditions:
        failed.append(walk.fork())
    if negated:
        failures.append(walk.block)
        walk.start(*failed)


class If(Rule):
    """Statements and expressions alike. `scope` says which branches see what the condition declares.

    Both see what `setup` does.
    """

    def __init__(
        self,
        condition: str = "condition",
        then: Part = "consequence",
        otherwise: str = "alternative",
        *,
        setup: str = "",
        negated: bool = False,
        scope: Literal["then", "both"] | None = None,
    ) -> None:
        self.condition, self.then, self.otherwise = select(condition), as_rule(then), select(otherwise)
        self.setup, self.negated, self.scope = select(setup), negated, scope

    def visit(self, walk: Walk, node: Node) -> Steps:
        # A chain of `else if` is one flat choice, however the grammar nests it.
        walk.descend()
        outer, ends = walk.region, []
        clauses: list[tuple[Node, Rule]] = [(node, self)]
        while clauses:
            clause, rule = clauses.pop()
            if not isinstance(rule, If):
                yield clause
                if not clauses:
                    ends.append(walk.block)
                continue
            setup, conditions = rule.setup(clause), rule.condition(clause)
            around = walk.open_scope() if setup or rule.scope else walk.region
            yield from setup
            failures: list[int] = []
            yield test_all(walk, conditions, failures, negated=rule.negated)
            yield from rule.then.visit(walk, clause)
            ends.append(walk.block)
            if rule.scope == "then":
                walk.region = around
            for later in reversed(rule.otherwise(clause)):
                clauses.append(unwrap(walk, later))
            if clauses:
                walk.start(*failures)
            else:
                ends += failures
        walk.start(*ends)
        walk.region = outer
        walk.ascend()


class Switch(Rule):
    """Any switch or match. The `Arm` rules inside it, at whatever depth, do the choosing.

    `alias` is bound to the subject. `default` is a last arm that has no rule of its own. `jumps` names
    the statements that leave it. An `exhaustive` one never goes on without taking an arm.
    """

    def __init__(
        self,
        subject: str,
        arms: Part = "body",
        *,
        alias: str = "",
        default: str = "",
        jumps: str = "break",
        exhaustive: bool = False,
    ) -> None:
        self.subject, self.arms = select(subject), as_rule(arms)
        self.alias, self.default = select(alias), select(default)
        self.jumps, self.exhaustive = jumps.split(), exhaustive

    def visit(self, walk: Walk, node: Node) -> Steps:
        walk.descend()
        frame, subject, mark = walk.frame, self.subject(node), len(walk.reads)
        yield from subject
        choice = Choice(walk.value(mark, subject), walk.new_exit(), [])
        for alias in self.alias(node):
            yield walk.bind(alias, choice.subject, LOCAL)
        choice.untried.append(walk.block)
        walk.stop()

        stacks = [
            stack
            for jump, stack in [("break", frame.breaks), ("continue", frame.continues)]
            if jump in self.jumps
        ]
        for stack in stacks:
            stack.append(choice.exit)
        hidden = frame.labels.get(YIELD)
        if "yield" in self.jumps:
            frame.labels[YIELD] = Label(choice.exit)
        frame.choices.append(choice)
        yield self.arms.visit(walk, node)
        frame.choices.pop()
        frame.labels[YIELD] = hidden
        for stack in stacks:
            stack.pop()

        if default := self.default(node):
            walk.start(*choice.untried)
            yield default
        elif choice.default is not None:
            for block in choice.untried:
                walk.link(block, choice.default)
        elif not self.exhaustive:
            choice.exit.sources += choice.untried
        walk.land(choice.exit)
        walk.ascend()


class Arm(Rule):
    """One case: `values` to compare with or `patterns` to bind. With neither, it is the default.

    `always` matches the text of a value or pattern that takes anything.
    """

    def __init__(
        self,
        body: str,
        *,
        values: str = "",
        patterns: str = "",
        guard: str = "",
        always: str = "",
        falls: bool = False,
        binding: Binding = LOCAL,
    ) -> None:
        self.body, self.values, self.patterns, self.guard = map(select, (body, values, patterns, guard))
        self.always = re.compile(always.encode()) if always else None
        self.falls, self.binding = falls, binding

    def visit(self, walk: Walk, node: Node) -> Steps:
        if not walk.frame.choices:  # cut off from its switch by a syntax error
            yield node.named_children
            return
        choice = walk.frame.choices[-1]
        entries, choice.falling = [walk.block, *choice.falling], []
        outer = walk.open_scope() if self.binding is LOCAL and not self.falls else walk.region
        values, patterns = self.values(node), self.patterns(node)
        if values or patterns:
            yield self.match(walk, node, choice, values, patterns)
            entries.append(walk.block)
        walk.block = walk.new_block(entries)
        if not values and not patterns:
            choice.default = walk.block
        if self.falls:
            label = walk.text(values[0] if values else patterns[0]) if values or patterns else b""
            walk.enter(case_block(walk, choice, label))
        yield walk.statements(self.body(node))
        if not self.falls:
            walk.jump(choice.exit)
        walk.region = outer

    def match(
        self, walk: Walk, node: Node, choice: Choice, values: list[Node], patterns: list[Node]
    ) -> Steps:
        walk.start(*choice.untried)
        yield from values
        tests = values[-1:] + patterns
        certain = self.always and all(self.always.fullmatch(walk.text(test)) for test in tests)
        choice.untried = [] if certain else [walk.fork()]
        if len(patterns) == 1:
            yield walk.bind(patterns[0], choice.subject, self.binding)
        else:
            yield bind_items(walk, patterns, choice.subject, self.binding)
        for guard in self.guard(node):
            yield walk.test(guard, choice.untried)


def case_block(walk: Walk, choice: Choice, label: bytes) -> int:
    if label not in choice.cases:
        choice.cases[label] = walk.new_block([])
    return choice.cases[label]


class Fallthrough(Rule):
    def visit(self, walk: Walk, node: Node) -> Steps:
        if walk.frame.choices:
            walk.frame.choices[-1].falling.append(walk.block)
            walk.stop()
        return ()
