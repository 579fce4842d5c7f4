"""Rules for what can be given a value: names, and the patterns made of them."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from tree_sitter import Node

from flowsift.flow.program import DEFINE, READ
from flowsift.flow.rules.structure import Part, as_rule
from flowsift.flow.selectors import children, select
from flowsift.flow.walk import LOCAL, Binding, Rule, Steps, Value, Walk


class Name(Rule):
    """A variable.

    `use` is what mentioning it does; with 0 it is a variable only where it is bound. `blank` binds
    nothing, and a pattern declares no name that matches `constant`. `binding` overrides the assignment's.
    """

    def __init__(
        self, *, use: int = READ, blank: str = "", constant: str = "", binding: Binding | None = None
    ) -> None:
        self.use, self.blank, self.binding = use, blank.encode(), binding
        self.constant = re.compile(constant.encode()) if constant else None

    def visit(self, walk: Walk, node: Node) -> Steps:
        if self.use:
            walk.read(node.start_byte, node.end_byte, self.use)
        return ()

    def bind(self, walk: Walk, node: Node, value: Value, binding: Binding) -> Steps:
        if self.constant and binding is LOCAL and self.constant.fullmatch(walk.text(node)):
            return ()
        if not self.blank or walk.text(node) != self.blank:
            walk.write(node, DEFINE, self.binding or binding, value.reads)
        return ()


class Group(Rule):
    """Stands for the last node at its path, like parentheses. `binding` overrides the assignment's."""

    def __init__(self, path: str = "*", *, binding: Binding | None = None) -> None:
        self.parts, self.binding = select(path), binding

    def visit(self, walk: Walk, node: Node) -> Steps:
        return self.parts(node)

    def test(self, walk: Walk, node: Node, failures: list[int]) -> Steps:
        parts = self.parts(node)
        if not parts:
            return super().test(walk, node, failures)
        if len(parts) == 1 and not isinstance(rule := walk.rule(parts[0]), Group):
            return rule.test(walk, parts[0], failures)
        return self.test_last(walk, parts, failures)

    def test_last(self, walk: Walk, parts: list[Node], failures: list[int]) -> Steps:
        yield from parts[:-1]
        yield walk.test(parts[-1], failures)

    def bind(self, walk: Walk, node: Node, value: Value, binding: Binding) -> Steps:
        for part in self.parts(node):
            yield walk.bind(part, value, self.binding or binding)


def unwrap(walk: Walk, node: Node) -> tuple[Node, Rule]:
    """What a node stands for, without parentheses and the like."""
    rule = walk.rule(node)
    while True:
        if isinstance(rule, Group) and len(parts := rule.parts(node)) == 1:
            node = parts[0]
        elif isinstance(rule, Items) and node.child_count == 1:
            node = node.children[0]
        else:
            return node, rule
        rule = walk.rule(node)


class Pattern(Rule):
    """Hands its value to the patterns inside it.

    It first evaluates `keys`. Then `value` adds to the value, and `default` may do so.
    """

    def __init__(self, inner: str = "*", *, keys: Part = "", value: Part = "", default: str = "") -> None:
        self.inner = select(inner)
        self.keys = as_rule(keys) if keys else None
        self.value = as_rule(value) if value else None
        self.sources = select(default or (value if isinstance(value, str) else ""))

    def bind(self, walk: Walk, node: Node, value: Value, binding: Binding) -> Steps:
        if self.keys or self.value or self.sources(node):
            return self.evaluate_and_bind(walk, node, value, binding)
        inner, value = self.inner(node), Value(value.reads) if value.nodes else value
        if len(inner) == 1 and (rule := walk.rule(inner[0])).use:  # most parameters
            return rule.bind(walk, inner[0], value, binding)
        return (walk.bind(part, value, binding) for part in inner)

    def evaluate_and_bind(self, walk: Walk, node: Node, value: Value, binding: Binding) -> Steps:
        if self.keys:
            yield self.keys.visit(walk, node)
        reads, mark = value.reads, len(walk.reads)
        if self.value:
            yield self.value.visit(walk, node)
            reads = [*reads, *walk.value(mark, self.sources(node)).reads]
        elif defaults := self.sources(node):
            if (added := walk.prepared.get(defaults[0].start_byte)) is None:
                given = walk.fork()
                yield defaults
                walk.start(given, walk.block)
                added = walk.value(mark, defaults).reads
            reads = [*reads, *added]
        for part in self.inner(node):
            yield walk.bind(part, Value(reads), binding)


class Spread(Pattern):
    """`*rest`: stands for any number of items."""


class Alternatives(Rule):
    """`A(x) | B(x)`: either one binds."""

    def bind(self, walk: Walk, node: Node, value: Value, binding: Binding) -> Steps:
        before, ends = walk.block, []
        for part in children(node):
            walk.start(before)
            yield walk.bind(part, value, binding)
            ends.append(walk.block)
        walk.start(*ends or [before])


class Items(Rule):
    """A tuple or list, as a value or as a pattern. Where both sides are one, their items pair up.

    With `stores_first`, `i, a[i] = ...` indexes with the old `i`.
    """

    def __init__(self, *, stores_first: bool = False) -> None:
        self.stores_first = stores_first

    def bind(self, walk: Walk, node: Node, value: Value, binding: Binding) -> Steps:
        if node.child_count == 1:  # Go wraps every target in a list
            return walk.bind(node.children[0], value, binding)
        return self.unpack(walk, node, value, binding)

    def unpack(self, walk: Walk, node: Node, value: Value, binding: Binding) -> Steps:
        slots: list[Node | None] = [None]  # None is a hole, as in `[, b]`
        for child in node.children:
            if child.is_named and not child.is_extra:
                if key := slots[-1]:  # PHP's `[key => target]`
                    yield key
                    value = Value(value.reads)
                slots[-1] = child
            elif child.type == ",":
                slots.append(None)
        if slots[-1] is None and not (value.nodes and len(_items(walk, value.nodes)) == len(slots)):
            slots.pop()  # a trailing comma
        yield bind_items(walk, slots, value, binding, stores_first=self.stores_first)


def bind_items(
    walk: Walk, targets: Sequence[Node | None], value: Value, binding: Binding, *, stores_first: bool = False
) -> Steps:
    shares = _shares(walk, targets, value)
    pairs = [(target, share) for target, share in zip(targets, shares, strict=True) if target]
    if stores_first:
        pairs.sort(key=lambda pair: isinstance(unwrap(walk, pair[0])[1], Name))
    for target, share in pairs:
        yield walk.bind(target, share, binding)


def _items(walk: Walk, nodes: Sequence[Node]) -> Sequence[Node]:
    if len(nodes) != 1:
        return nodes
    node, rule = unwrap(walk, nodes[0])
    return children(node) if isinstance(rule, Items) else ()


def _shares(walk: Walk, targets: Sequence[Node | None], value: Value) -> list[Value]:
    """Each target's part of a value: its own item if that can be told, or else the whole."""
    whole = [Value(value.reads)] * len(targets)
    items = _items(walk, value.nodes) if value.reads else ()
    if not items or any(_is_spread(walk, item) for item in items):
        return whole
    groups = [[item] for item in items]
    rest = next((i for i, target in enumerate(targets) if target and _is_spread(walk, target)), None)
    if rest is not None and len(items) >= len(targets) - 1:
        taken = slice(rest, rest + len(items) - len(targets) + 1)
        groups[taken] = [list(items[taken])]
    if len(groups) != len(targets):
        return whole
    reads = sorted(value.reads)
    return [
        Value(reads[bisect_left(reads, group[0].start_byte) : bisect_left(reads, group[-1].end_byte)], group)
        if group
        else Value()
        for group in groups
    ]


def _is_spread(walk: Walk, node: Node) -> bool:
    return isinstance(unwrap(walk, node)[1], Spread)
