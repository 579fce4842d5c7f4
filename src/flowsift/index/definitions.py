"""Where a file defines things: functions and types by its syntax tree, other names by their look."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tree_sitter import Node

from flowsift.syntax import Parsed, Span
from flowsift.syntax.functions import comment_above, definition_name, whole_definition

Kind = Literal["function", "type", "block"]

MAX_DEPTH = 200  # levels of the syntax tree; code below that is searched as part of what is around it

_TYPES_WITH_BODY = frozenset(
    "class class_definition class_declaration abstract_class_declaration interface_declaration "
    "enum_declaration record_declaration struct_declaration trait_declaration annotation_type_declaration "
    "module class_specifier struct_specifier union_specifier enum_specifier trait_item".split()
)
_TYPES = frozenset(
    "type_spec type_alias type_alias_declaration type_definition struct_item enum_item union_item "
    "macro_definition".split()
)

_MODIFIERS = (
    "public|private|protected|internal|export|default|static|final|abstract|sealed|open|data|case|inline|"
    r"override|suspend|async|extern|local|declare|enum|value|implicit|lazy|partial|pub(?:\(\w+\))?|@\w+"
)
_DECLARATION = re.compile(
    rf"^[ \t]*(?:(?:{_MODIFIERS}) +){{0,5}}"
    r"(?:class|struct|enum|interface|trait|object|protocol|actor|record|type|typealias|data|newtype|module|"
    r"def(?:p|module|macro|protocol|n)?|fun|func|function|fn|sub|proc|message|service|# *define)"
    r" +(?:<[^>\n]{1,80}> *)?([\w.]++)(?! *[;*&])",
    re.MULTILINE,
)
_ASSIGNMENT = re.compile(
    r"^[ \t]*+(?:\w[\w<>\[\],]*+ +){0,6}[*$]?([\w.]++)(?:\[\w*\])? *+"
    r"(?::: |\(\) *\{|(?::[^=\n]{1,80})?=(?![=>]| *require\b))",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Definition:
    name: str
    scope: str  # the definitions around it, such as "Session" for a method
    kind: Kind
    start_line: int  # with its decorators and the comment above it
    line: int  # of its name
    end_line: int
    span: Span  # without the comment


def definitions(parsed: Parsed, long_function: int) -> Iterator[Definition]:
    """Outer ones before those inside them. A function of up to `long_function` bytes keeps its inner ones."""
    function_types = parsed.language.functions
    pending = [(node, "", False, 0) for node in reversed(parsed.root.named_children)]
    while pending:
        node, scope, in_function, depth = pending.pop()
        node_type = node.type
        kind: Kind | None = None
        if node_type in function_types:
            kind = "function" if node.child_by_field_name("body") else None
        elif node_type in _TYPES or (node_type in _TYPES_WITH_BODY and node.child_by_field_name("body")):
            kind = "type"
        elif node_type == "impl_item" and (implemented := node.child_by_field_name("type")):
            scope = _short(parsed.text(implemented).partition("<")[0])
        elif node_type == "mod_item":
            scope = definition_name(parsed, node)
        if kind and (name := _short(definition_name(parsed, node))):
            yield _definition(parsed, node, name, scope, kind)
            scope = f"{scope}.{name}"[-200:] if scope else name
            in_function = kind == "function"
            if in_function and node.end_byte - node.start_byte <= long_function:
                continue
        # Small nodes are nearly all of a tree, and a definition that small is better left in its context.
        smallest = 200 if in_function else 6
        pending += [
            (child, scope, in_function, depth + 1)
            for child in reversed(node.named_children)
            if child.end_byte - child.start_byte >= smallest and depth < MAX_DEPTH
        ]


def declared_names(code: str) -> list[str]:
    """Names after a word such as `class` or `fun`, in any language."""
    return _DECLARATION.findall(code)


def assigned_names(code: str) -> list[str]:
    """Constants, fields and the like, in any language."""
    return _ASSIGNMENT.findall(code)


def _definition(parsed: Parsed, node: Node, name: str, scope: str, kind: Kind) -> Definition:
    whole = node.parent if node.parent and node.parent.type == "type_declaration" else None
    whole = whole if whole and whole.named_child_count == 1 else whole_definition(node)
    span = parsed.span(whole)
    start = (comment_above(parsed, whole) or span).start
    named_at = parsed.span(node.child_by_field_name("name") or node).start
    end = span.end - (parsed.code[span.end - 1] == "\n")
    start_line, line, end_line = (parsed.position(offset)[0] for offset in (start, named_at, end))
    return Definition(name, scope, kind, start_line, line, end_line, span)


def _short(name: str) -> str:
    """A name is any text that a function is assigned to, which can be a long expression."""
    return " ".join(name[:200].split())
