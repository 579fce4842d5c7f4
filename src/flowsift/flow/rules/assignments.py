"""Rules that give names a value, or take it away. Without a `binding`, they use the table's."""

from tree_sitter import Node

from flowsift.flow.program import DEFINE, KILL, READ, RELAY, WRITE, Origin
from flowsift.flow.rules.patterns import Items, Name, bind_items, unwrap
from flowsift.flow.rules.structure import Only
from flowsift.flow.selectors import children, select
from flowsift.flow.walk import CHILDREN, EXISTING, FUNCTION, IMPLICIT, Binding, Rule, Steps, Walk


class Assign(Rule):
    """`otherwise` runs where the pattern does not match, and never comes back."""

    def __init__(
        self, target: str, value: str = "", binding: Binding | None = None, otherwise: str = ""
    ) -> None:
        self.targets, self.sources, self.binding = select(target), select(value), binding
        self.otherwise = select(otherwise) if otherwise else None

    def visit(self, walk: Walk, node: Node) -> Steps:
        return self.assign(walk, node, None)

    def assign(self, walk: Walk, node: Node, failures: list[int] | None) -> Steps:
        targets, sources, reads = self.targets(node), self.sources(node), walk.reads
        binding = self.binding or walk.table.assignment
        rule = walk.rule(targets[0]) if len(targets) == 1 else None
        mark = len(reads)
        stored_first = (rule is CHILDREN or isinstance(rule, Only)) and not walk.table.value_first
        if stored_first:
            yield targets[0]
            del reads[mark:]
        elif binding is IMPLICIT and isinstance(rule, Name):
            walk.write(targets[0], 0, rule.binding or binding)  # in sight for a closure on the right
        yield from sources
        value, mark = walk.value(mark, sources), len(reads)
        if walk.frame.guarded:
            walk.may_raise()
        if failures is not None:
            failures.append(walk.fork())
        if self.otherwise and (otherwise := self.otherwise(node)):
            matched = walk.fork()
            yield otherwise
            walk.start(matched)
        if stored_first:
            walk.stored(targets[0], value)
        elif rule:
            yield from rule.bind(walk, targets[0], value, binding)
        else:
            yield bind_items(walk, [target for target in targets if target.is_named], value, binding)
        del reads[mark:]


class Match(Assign):
    """A condition that binds where it holds: `x instanceof T t`, `let Some(t) = x`."""

    def test(self, walk: Walk, node: Node, failures: list[int]) -> Steps:
        return self.assign(walk, node, failures)


class Update(Rule):
    """`x += y` and `x++`. With `conditional`, `x ||= y`."""

    def __init__(self, target: str, value: str = "", *, conditional: bool = False) -> None:
        self.targets, self.sources, self.conditional = select(target), select(value), conditional

    def visit(self, walk: Walk, node: Node) -> Steps:
        sources, binding = self.sources(node), walk.table.assignment
        for wrapped in self.targets(node)[:1]:
            target, rule = unwrap(walk, wrapped)
            if isinstance(rule, Name):
                binding = rule.binding or binding
                if binding is IMPLICIT:
                    walk.write(target, 0, binding)
            yield wrapped
            skipped = walk.fork() if self.conditional else None
            mark = len(walk.reads)
            yield from sources
            if isinstance(rule, Name):
                walk.write(target, DEFINE, binding, walk.value(mark, sources).reads)
            else:
                walk.stored(target, walk.value(mark, sources))
            if skipped is not None:
                walk.start(skipped, walk.block)


class Declare(Rule):
    """Makes names variables, and leaves their values alone: `x: int`, `var x`."""

    def __init__(self, target: str, binding: Binding = FUNCTION, *, defines: bool = False) -> None:
        self.targets, self.binding, self.action = select(target), binding, WRITE if defines else 0

    def visit(self, walk: Walk, node: Node) -> Steps:
        for target in self.targets(node):
            if isinstance(rule := walk.rule(target), Name):
                walk.write(target, self.action, rule.binding or self.binding)
            else:
                yield target


class Unbind(Rule):
    """`del x`."""

    def __init__(self, target: str, *, reads: bool = True) -> None:
        self.targets, self.action = select(target), KILL | READ if reads else KILL

    def visit(self, walk: Walk, node: Node) -> Steps:
        pending = self.targets(node)[::-1]
        while pending:
            target, rule = unwrap(walk, pending.pop())
            if isinstance(rule, Name):
                walk.write(target, self.action, walk.table.assignment)
            elif isinstance(rule, Items):
                pending += reversed(children(target))
            else:
                yield target


class Outer(Rule):
    """`global x` and `nonlocal x`. With `relays`, the statement is a definition too, as it is in PHP."""

    def __init__(self, origin: Origin, *, relays: bool = False) -> None:
        self.origin, self.action = origin, READ | WRITE | RELAY if relays else READ

    def visit(self, walk: Walk, node: Node) -> Steps:
        for name in children(node):
            if isinstance(walk.rule(name), Name):
                walk.frame.region.hoisted[walk.text(name)] = self.origin
                walk.write(name, self.action, EXISTING)
        return ()
