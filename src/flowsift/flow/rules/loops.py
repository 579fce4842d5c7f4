"""Rules for loops. `otherwise` runs when a loop ends without a `break`."""

from tree_sitter import Node

from flowsift.flow.rules.branches import test_all
from flowsift.flow.rules.patterns import unwrap
from flowsift.flow.rules.structure import Part, as_rule
from flowsift.flow.selectors import select
from flowsift.flow.walk import LOCAL, Binding, Exit, Rule, Steps, Value, Walk

_CONSTANTS = {b"true": True, b"1": True, b"false": False, b"0": False}


class Loop(Rule):
    """`while`, `until`, `do ... while` and `for (;;)`. Without a condition it is endless."""

    def __init__(
        self,
        condition: str = "condition",
        body: Part = "body",
        *,
        setup: str = "",
        update: str = "",
        otherwise: str = "",
        body_first: bool = False,
        negated: bool = False,
        scope: bool = False,
    ) -> None:
        self.condition, self.setup, self.update, self.otherwise = map(
            select, (condition, setup, update, otherwise)
        )
        self.body, self.body_first, self.negated, self.scope = as_rule(body), body_first, negated, scope

    def visit(self, walk: Walk, node: Node) -> Steps:
        outer = walk.open_scope() if self.scope else walk.region
        mark = len(walk.reads)
        yield from self.setup(node)
        done, failures = walk.new_exit(), list[int]()
        head = _start_loop(walk)
        if not self.body_first:
            yield self.check(walk, node, failures)
        yield _repeat(walk, self.body, node, done)
        yield from self.update(node)
        if self.body_first:
            yield self.check(walk, node, failures)
        walk.link(walk.block, head)
        walk.start(*failures)
        yield from self.otherwise(node)
        del walk.reads[mark:]
        walk.land(done)
        walk.region = outer

    def check(self, walk: Walk, node: Node, failures: list[int]) -> Steps:
        conditions = [part for part in self.condition(node) if part.is_named and walk.text(part) != b";"]
        if not conditions:
            return
        constant = _CONSTANTS.get(walk.text(unwrap(walk, conditions[-1])[0]).lower())
        if constant is None:
            yield test_all(walk, conditions, failures, negated=self.negated)
        elif constant == self.negated:
            failures.append(walk.block)
            walk.stop()


class ForEach(Rule):
    """Binds `target` to each item of `source`. A `valued` one has its body's value, like a Ruby block."""

    def __init__(
        self,
        target: str,
        source: str,
        body: Part = "body",
        *,
        otherwise: str = "",
        binding: Binding = LOCAL,
        valued: bool = False,
    ) -> None:
        self.target, self.source, self.otherwise = select(target), select(source), select(otherwise)
        self.body, self.binding, self.valued = as_rule(body), binding, valued

    def visit(self, walk: Walk, node: Node) -> Steps:
        sources, mark = self.source(node), len(walk.reads)
        yield from sources
        item = Value(walk.value(mark, sources).reads)
        outer = walk.open_scope() if self.binding is LOCAL else walk.region
        done = walk.new_exit()
        head = _start_loop(walk)
        exhausted = walk.fork()
        for target in self.target(node):
            yield walk.bind(target, item, self.binding)
        yield _repeat(walk, self.body, node, done)
        walk.link(walk.block, head)
        walk.region = outer
        walk.start(exhausted)
        yield from self.otherwise(node)
        walk.land(done)
        if not self.valued:
            del walk.reads[mark:]


class Comprehension(Rule):
    """Loops of kind `loop` and conditions, each inside the one before, around an element."""

    def __init__(self, element: str, clauses: str, *, loop: str, target: str, source: str) -> None:
        self.element, self.clauses, self.target, self.source = map(select, (element, clauses, target, source))
        self.loop = loop

    def visit(self, walk: Walk, node: Node) -> Steps:
        outer = walk.open_scope()
        loops: list[tuple[int, list[int]]] = []  # each head, and the blocks that skip an item
        for clause in self.clauses(node):
            if clause.type != self.loop:
                yield walk.test(clause, loops[-1][1] if loops else [])
                continue
            walk.descend()
            sources, mark = self.source(clause), len(walk.reads)
            yield from sources
            item = Value(walk.value(mark, sources).reads)
            walk.fork()
            loops.append((walk.fork(), []))
            for target in self.target(clause):
                yield walk.bind(target, item, LOCAL)
        yield from self.element(node)
        for head, skips in reversed(loops):
            for block in [*skips, walk.block]:
                walk.link(block, head)
            walk.start(head)
            walk.ascend()
        walk.region = outer


def _start_loop(walk: Walk) -> int:
    walk.fork()
    head = walk.block
    if walk.frame.guarded:
        walk.may_raise()
    return head


def _repeat(walk: Walk, body: Rule, node: Node, done: Exit) -> Steps:
    walk.descend()
    frame, again = walk.frame, walk.new_exit()
    frame.breaks.append(done)
    frame.continues.append(again)
    yield body.visit(walk, node)
    frame.breaks.pop()
    frame.continues.pop()
    walk.land(again)
    walk.ascend()
