"""The paths by which tables point at parts of a node.

    body        the children in that field       .         the node itself
    *           all named children               ..        its parent
    ~           those that are in no field       #a,b      children of these kinds, tokens too
    0, -1       one named child                  !a,b      named children of other kinds
    ~[0], *[1:] some of what a step selects      >a        the first descendant of that kind
    +           the next sibling, token or not   ?a,b      the node, if it has a child of these kinds

`a/b` takes step b from everything that a selects, and `a b` selects one after the other.
"""

import re
from collections.abc import Callable
from functools import cache, partial
from operator import methodcaller

from tree_sitter import Node

Selector = Callable[[Node], list[Node]]

_SLICED = re.compile(r"(?P<step>.+)\[(?P<start>-?\d+)(?P<onward>:?)\]")


@cache
def select(path: str) -> Selector:
    if not path:
        return lambda node: []
    if " " in path:
        first, others = map(select, path.split(" ", 1))
        return lambda node: first(node) + others(node)
    if "/" in path:
        first, others = map(select, path.split("/", 1))
        return partial(_chained, first, others)
    if path == "0":
        return _first_child
    if path.lstrip("-").isdigit():
        return select(f"*[{path}]")
    if sliced := _SLICED.fullmatch(path):
        step, start = select(sliced["step"]), int(sliced["start"])
        some = slice(start, None if sliced["onward"] else (start + 1 or None))
        return lambda node: step(node)[some]
    return _step(path)


def _chained(first: Selector, then: Selector, node: Node) -> list[Node]:
    found = []
    for outer in first(node):
        found += then(outer)
    return found


def _step(step: str) -> Selector:
    kinds = frozenset(step[1:].split(","))
    match step[0]:
        case "*":
            return children
        case "~":
            return _unlabelled
        case "." if step == ".":
            return lambda node: [node]
        case ".":
            return lambda node: [parent] if (parent := node.parent) else []
        case "+":
            return lambda node: [sibling] if (sibling := node.next_sibling) else []
        case "#":
            return lambda node: [child for child in node.children if child.type in kinds]
        case "?":
            return lambda node: [node] if any(child.type in kinds for child in node.children) else []
        case "!":
            return lambda node: [child for child in children(node) if child.type not in kinds]
        case ">":
            return lambda node: _first_descendant(node, kinds)
    return methodcaller("children_by_field_name", step)


def children(node: Node) -> list[Node]:
    """Named children, without the comments that may stand anywhere."""
    found = node.named_children
    for child in found:
        if child.is_extra:
            return [child for child in found if not child.is_extra or child.is_error]
    return found


def _first_child(node: Node) -> list[Node]:
    """Three times as fast as looking up a field, so the tables use it for the commonest nodes."""
    first = node.named_child(0) if node.named_child_count else None
    return [first] if first and not first.is_extra else children(node)[:1]


def _unlabelled(node: Node) -> list[Node]:
    # A cursor takes one pass; asking for each child's field would take one pass per child.
    found, cursor = [], node.walk()
    more = cursor.goto_first_child()
    while more:
        child = cursor.node
        if child and not cursor.field_id and child.is_named and (not child.is_extra or child.is_error):
            found.append(child)
        more = cursor.goto_next_sibling()
    return found


def _first_descendant(node: Node, kinds: frozenset[str]) -> list[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in kinds:
            return [node]
        pending += reversed(node.named_children)
    return []
