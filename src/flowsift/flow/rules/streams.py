"""The rule for C++'s `stream >> name`, which only types tell from a shift."""

import re
from functools import lru_cache

from tree_sitter import Node

from flowsift.flow.walk import EXISTING, Rule, Steps, Walk

_STANDARD = frozenset(b"cin wcin std::cin std::wcin".split())
_DECLARED = re.compile(rb"\b(?:w?(?:io?|i?f|i?string)stream|Q(?:Text|Data)Stream)[\s&]+(\w+)")
_MANIPULATORS = frozenset(b"ws hex dec oct skipws noskipws boolalpha noboolalpha".split())


class Extract(Rule):
    """`a >> b >> c` defines `b` and `c` if `a` is known as a stream, or if a shift would have no effect."""

    def visit(self, walk: Walk, node: Node) -> Steps:
        first, others = node, list[Node]()
        while (operator := first.child_by_field_name("operator")) and operator.type == ">>":
            left, right = first.child_by_field_name("left"), first.child_by_field_name("right")
            if not left or not right:
                return node.named_children
            first = left
            others.append(right)
        others.reverse()
        if _is_statement(walk, node) or _is_stream(walk, first):
            return self.extract(walk, first, others)
        return [first, *others]

    def extract(self, walk: Walk, stream: Node, targets: list[Node]) -> Steps:
        mark = len(walk.reads)
        yield stream
        value = walk.value(mark, [stream])
        for target in targets:
            if walk.frame.guarded:
                walk.may_raise()
            if target.child_count or walk.text(target) not in _MANIPULATORS:
                yield walk.bind(target, value, EXISTING)


def _is_statement(walk: Walk, node: Node) -> bool:
    # The text first, since finding a parent takes a step for each level above it.
    parent = node.parent if walk.source.startswith((b";", b" ;"), node.end_byte) else None
    return parent is not None and parent.type == "expression_statement"


def _is_stream(walk: Walk, node: Node) -> bool:
    return node.type.endswith("identifier") and walk.text(node) in _streams(walk.source)


@lru_cache(maxsize=1)
def _streams(source: bytes) -> frozenset[bytes]:
    return _STANDARD.union(_DECLARED.findall(source))
