"""A method as the leaves of its syntax tree, without its name and its comments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node, TreeCursor

from flowsift.syntax import Function, Language, Parsed, Span, functions, get_language, parse
from flowsift.syntax.functions import whole_definition
from flowsift.syntax.languages import COMMENTS
from flowsift.syntax.words import split_words

HIDDEN = "METHOD_NAME"
HEIGHT = 6  # nodes of a path that are read from each of its ends

_DEFINING = ("def", ":", "end", "function", "=>", "fn", "func")
_SCRIPTS = ("javascript", "typescript", "tsx")
_FIXED_NAMES = {"python": r"__\w+__", "php": r"__\w+", "ruby": "initialize"} | dict.fromkeys(
    _SCRIPTS, "constructor"
)
_PROPERTY = re.compile(r"\s*[\w$'\"-]+\s*:.*[^,\s]\s*", re.DOTALL)


class Leaf(NamedTuple):
    text: str
    node: Node
    ancestry: tuple[str, ...]  # the symbols of the leaf and of the nodes above it
    depth: int
    fork: int  # the depth at which it branches off from the leaf before it
    hidden: bool  # it is the name
    mentions: tuple[Span, ...]  # of the name, inside a string's code or a symbol; `text` lacks them


@dataclass(frozen=True)
class Method:
    name: str
    leaves: list[Leaf]
    parsed: Parsed
    function: Function

    @property
    def hidden_code(self) -> str:
        """The method's text, with `HIDDEN` for its name."""
        spans = [
            span
            for leaf in self.leaves
            for span in ([self.parsed.span(leaf.node)] if leaf.hidden else leaf.mentions)
        ]
        return HIDDEN.join(_between(self.parsed, self.function.span, spans))

    @property
    def frame(self) -> list[Span]:
        """What every method has: in Java, the six tokens of `void f() {}`."""
        node = self.function.node
        parts = [next(leaf.node for leaf in self.leaves if leaf.hidden)]
        if returned := node.child_by_field_name("type"):
            while returned.child_count:
                returned = returned.children[0]
            parts.append(returned)
        parts += [child for child in node.children if not child.is_named and child.type in _DEFINING]
        for bracketed in filter(None, map(node.child_by_field_name, ("parameters", "body"))):
            parts += [child for child in bracketed.children if child.type in ("(", ")", "{", "}")]
        return sorted(map(self.parsed.span, parts))


def first_method(code: str, language: str | Language) -> Method | None:
    if get_language(language).name in _SCRIPTS and _PROPERTY.fullmatch(code):
        code += ","  # or `f: function () {}` would be read as a statement with a label
    parsed = parse(code, language)
    found = functions(parsed)
    return read_method(parsed, found[0]) if found else None


def read_method(parsed: Parsed, function: Function) -> Method | None:
    """None where the name is not the author's choice: a constructor, an operator, `__len__`."""
    name = re.split(r"::|\.", function.name)[-1].rstrip("=")
    if not split_words(name) or _has_fixed_name(parsed.language, function.node, name):
        return None
    leaves = list(_leaves(parsed, function, name))
    return Method(name, leaves, parsed, function) if any(leaf.hidden for leaf in leaves) else None


def _has_fixed_name(language: Language, node: Node, name: str) -> bool:
    if language.name == "cpp":
        return name == "operator" or node.child_by_field_name("type") is None
    return "structor" in node.type or bool(re.fullmatch(_FIXED_NAMES.get(language.name, ""), name))


def _leaves(parsed: Parsed, function: Function, name: str) -> Iterator[Leaf]:
    root = whole_definition(function.node)
    cursor, strings = root.walk(), parsed.language.strings
    pending: list[tuple[Node, str, Node, tuple[str, ...], int]] = [(root, "", root, (), 0)]
    fork = 0
    while pending:
        node, role, parent, above, depth = pending.pop()
        fork, kind = min(fork, depth - 1), node.type
        if kind in strings or not node.child_count:
            text = parsed.source[node.start_byte : node.end_byte].decode()
            hidden = text == name and _may_mean_the_method(parsed.language, role, parent)
            mentions = _mentions(parsed, node, name) if name in text and not hidden else ()
            if mentions:
                text = "".join(_between(parsed, parsed.span(node), mentions))
            if hidden and kind == "constant":  # as Ruby reads `HIDDEN`
                kind = "identifier"
            symbol = f"{role}:{kind if node.is_named else 'keyword'}"
            yield Leaf(text, node, (symbol, *above), depth, fork, hidden, mentions)
            fork = depth
            continue
        operator, children = _children(cursor, node)
        if kind == "block" and parsed.language.name == "python":
            children = [pair for pair in children if not _is_docstring(pair[0])]
        above = (f"{role}:{kind}{operator}", *above[: HEIGHT - 2])
        last = len(children) - 1
        for place in range(last, -1, -1):
            child, field = children[place]
            role = field or ("last" if place == last else "") + ("first" if place == 0 else "")
            pending.append((child, role, node, above, depth + 1))


def _children(cursor: TreeCursor, node: Node) -> tuple[str, list[tuple[Node, str | None]]]:
    """The node's operator, and the children that say more than its type does, each with its field."""
    operator, named, keywords = "", [], []
    cursor.reset(node)
    more = cursor.goto_first_child()
    while more and (child := cursor.node):
        if child.is_named:
            if child.type not in COMMENTS:
                named.append((child, cursor.field_name))
        elif cursor.field_name == "operator":
            operator = child.type
        elif child.type.isalpha():
            keywords.append((child, cursor.field_name))
        more = cursor.goto_next_sibling()
    if keywords and (not named or node.type == "modifiers"):  # `int`, `break;`, `public static`
        return operator, sorted(named + keywords, key=lambda pair: pair[0].start_byte)
    return operator, named


def _is_docstring(statement: Node) -> bool:
    return [child.type for child in statement.children] in (["string"], ["concatenated_string"])


def _mentions(parsed: Parsed, leaf: Node, name: str) -> tuple[Span, ...]:
    """Where a leaf holds a call of the name: `f"{name(n)}"`, or Ruby's `&:name`."""
    found, pending = [], [leaf]
    while pending:
        node = pending.pop()
        pending += reversed(node.children)
        if node.type.endswith(("identifier", "constant", "name", "simple_symbol")) and not node.child_count:
            start, end = parsed.span(node)
            if parsed.code[start:end].removeprefix(":") == name and parsed.language.name != "java":
                found.append(Span(end - len(name), end))
    return tuple(found)


def _between(parsed: Parsed, whole: Span, gaps: Sequence[Span]) -> list[str]:
    edges = [whole.start, *(edge for gap in gaps for edge in gap), whole.end]
    return [parsed.code[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _may_mean_the_method(language: Language, role: str, parent: Node) -> bool:
    """Only types could tell the recursive `left.size()` from `list.size()`, so both count."""
    if language.name != "java":  # where a bare name can be a function's
        return True
    if parent.type == "method_invocation":
        receiver = parent.child_by_field_name("object")
        return role == "name" and not (receiver and receiver.type == "super")
    return (parent.type, role) in (("method_declaration", "name"), ("method_reference", "last"))
