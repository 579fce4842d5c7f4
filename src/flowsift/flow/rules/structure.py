"""Rules that pick, order and group the parts of a node. A string is a path, as in `selectors`."""

from tree_sitter import Node

from flowsift.flow.selectors import select
from flowsift.flow.walk import CHILDREN, Rule, Steps, Walk

Part = str | Rule  # a path to evaluate, or another rule for the same node

_MAX_SEARCHES = 16  # of one block's text


def as_rule(part: Part) -> Rule:
    return Only(part) if isinstance(part, str) else part


class Only(Rule):
    """Evaluates these parts and no others: the object of `a.b`, the value of `key=value`."""

    def __init__(self, path: str) -> None:
        self.parts = select(path)

    def visit(self, walk: Walk, node: Node) -> Steps:
        return self.parts(node)


IGNORE = Only("")


class Do(Rule):
    def __init__(self, *parts: Part) -> None:
        self.rules = [as_rule(part) for part in parts]

    def visit(self, walk: Walk, node: Node) -> Steps:
        for rule in self.rules:
            yield from rule.visit(walk, node)


class Scope(Do):
    def __init__(self, *parts: Part, unordered: bool = False, private: bool = False) -> None:
        super().__init__(*parts)
        self.unordered, self.private = unordered, private

    def visit(self, walk: Walk, node: Node) -> Steps:
        outer = walk.open_scope(unordered=self.unordered, private=self.private)
        for rule in self.rules:
            yield from rule.visit(walk, node)
        walk.region = outer


class Discard(Rule):
    """A statement that has no value."""

    def visit(self, walk: Walk, node: Node) -> Steps:
        mark = len(walk.reads)
        yield from node.named_children
        del walk.reads[mark:]


class Each(Rule):
    """Applies a rule to the nodes at a path, in place of their own."""

    def __init__(self, path: str, rule: Part) -> None:
        self.parts, self.rule = select(path), as_rule(rule)

    def visit(self, walk: Walk, node: Node) -> Steps:
        for part in self.parts(node):
            yield self.rule.visit(walk, part)


class Block(Rule):
    """Statements in order, except that the kinds in `hoists` take effect first."""

    def __init__(
        self, path: str = "", *, scope: bool = True, unordered: bool = False, hoists: str = ""
    ) -> None:
        self.parts = select(path) if path else None
        self.scope, self.unordered, self.hoists = scope, unordered, frozenset(hoists.split())

    def visit(self, walk: Walk, node: Node) -> Steps:
        return self.scoped(walk, node) if self.scope else self.statements(walk, node)

    def scoped(self, walk: Walk, node: Node) -> Steps:
        outer = walk.open_scope(unordered=self.unordered)
        yield self.statements(walk, node)
        walk.region = outer

    def statements(self, walk: Walk, node: Node) -> Steps:
        nodes = self.parts(node) if self.parts else node.named_children
        if self.hoists:
            hoisted = [statement for statement in nodes if statement.type in self.hoists]
            if hoisted and _may_be_used_early(walk, hoisted, node.start_byte):
                nodes = hoisted + [statement for statement in nodes if statement.type not in self.hoists]
        return walk.statements(nodes)


def _may_be_used_early(walk: Walk, declarations: list[Node], start: int) -> bool:
    """A function that nothing above it mentions can stay in place, where it sees fewer definitions."""
    return len(declarations) > _MAX_SEARCHES or any(
        (name := declaration.child_by_field_name("name")) is None
        or walk.source.find(walk.text(name), start, declaration.start_byte) >= 0
        for declaration in declarations
    )


class When(Rule):
    """Chooses by the kind, or the text, of the first node at a path. Keys are separated by spaces."""

    chooses = True

    def __init__(
        self, path: str, cases: dict[str, Part], otherwise: Part = CHILDREN, *, text: bool = False
    ) -> None:
        self.parts, self.otherwise, self.text = select(path), as_rule(otherwise), text
        self.cases: dict[str | bytes, Rule] = {
            key.encode() if text else key: as_rule(part)
            for keys, part in cases.items()
            for key in keys.split()
        }
        self.longest = max(map(len, self.cases), default=0)

    def choose(self, walk: Walk, node: Node) -> Rule:
        rule = self.otherwise
        if found := self.parts(node):
            if not self.text:
                rule = self.cases.get(found[0].type, rule)
            elif found[0].end_byte - found[0].start_byte <= self.longest:
                rule = self.cases.get(walk.text(found[0]), rule)
        return rule.choose(walk, node) if rule.chooses else rule

    def visit(self, walk: Walk, node: Node) -> Steps:
        return self.choose(walk, node).visit(walk, node)


class Has(When):
    """Chooses by whether there is anything at a path."""

    def __init__(self, path: str, then: Part, otherwise: Part = CHILDREN) -> None:
        super().__init__(path, {}, otherwise)
        self.then = as_rule(then)

    def choose(self, walk: Walk, node: Node) -> Rule:
        rule = self.then if self.parts(node) else self.otherwise
        return rule.choose(walk, node) if rule.chooses else rule
