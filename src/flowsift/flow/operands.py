"""The convention of the original GraphCodeBERT: whatever stands in an assigned value is a source of it."""

from bisect import bisect_left
from collections.abc import Sequence

from tree_sitter import Node

from flowsift.flow.program import Access, Edge
from flowsift.flow.rules import Name
from flowsift.flow.walk import Rule, Table, Value, Walk
from flowsift.syntax import Parsed
from flowsift.syntax.languages import COMMENTS


class OperandWalk(Walk):
    def __init__(self, parsed: Parsed, table: Table, rules: dict[int, Rule]) -> None:
        super().__init__(parsed, table, rules)
        self.operands: dict[int, int] = {}  # start to end, of names and literals but not of keywords
        pending = [parsed.root]
        while pending:
            node = pending.pop()
            kind = node.type
            if node.child_count and kind not in parsed.language.strings and not self.is_name(node):
                if kind not in COMMENTS:
                    pending += reversed(node.named_children)
            elif kind not in COMMENTS and self.text(node) not in (b"", kind.encode()):
                self.operands[node.start_byte] = node.end_byte
        self.starts = list(self.operands)
        self.added: set[int] = set()

    def is_name(self, node: Node) -> bool:
        return isinstance(self.rules.get(node.kind_id), Name)

    def value(self, mark: int, nodes: Sequence[Node]) -> Value:
        return Value(self.reads[mark:] + [start for node in nodes for start in self.within(node)], nodes)

    def stored(self, node: Node, value: Value) -> None:
        for member in self.within(node):
            self.assign(value.reads, member)

    def within(self, node: Node) -> list[int]:
        """The operands in an evaluated node that are no variables. They become occurrences."""
        ends = self.program.ends
        starts = self.starts[
            bisect_left(self.starts, node.start_byte) : bisect_left(self.starts, node.end_byte)
        ]
        found = [start for start in starts if start not in ends or start in self.added]
        self.added.update(found)
        ends.update({start: self.operands[start] for start in found})
        return found


def first_mentions(unbound: list[Access]) -> list[Edge]:
    """The original takes the first mention of a name that nothing defines for its definition."""
    first: dict[bytes, int] = {}
    edges = [(first.setdefault(access.name, access.at), access.at) for access in unbound]
    return [(source, target) for source, target in edges if source != target]
