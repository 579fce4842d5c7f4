"""Spell out shorthand that one language has, the other lacks, and the training pairs hardly show."""

import json
from collections.abc import Iterator

from tree_sitter import Node

from flowsift.errors import FlowsiftError
from flowsift.syntax import Parsed, parse
from flowsift.tasks.generation.lines import Change, flatten, nodes_of, replaced

_SIMPLE = frozenset(
    "identifier member_access_expression invocation_expression element_access_expression".split()
)
_STANDS_ALONE = frozenset("argument return_statement variable_declarator arrow_expression_clause".split())


def lowered(code: str, language: str) -> str:
    """The method as one line."""
    parsed = parse(code, language)
    changes = [change for node in nodes_of(parsed.root) for change in _changes(parsed, node)]
    return flatten(parse(replaced(code, changes), language) if changes else parsed)


def _changes(parsed: Parsed, node: Node) -> Iterator[Change]:
    start, end = parsed.span(node)
    if node.type.startswith("preproc"):
        raise FlowsiftError("it has a preprocessor directive")
    if node.type == "arrow_expression_clause" and (parent := node.parent):
        result = parent.child_by_field_name("returns") or parent.child_by_field_name("type")
        returns = result and parsed.text(result) != "void" and node.children[-1].type != "throw_expression"
        yield start, parsed.span(node.children[-1]).start, "{return " if returns else "{"
        yield parsed.span(parent).end, parsed.span(parent).end, "}"
    elif node.type == "verbatim_string_literal":
        yield start, end, json.dumps(parsed.text(node)[2:-1].replace('""', '"'), ensure_ascii=False)
    elif node.type == "interpolated_string_expression" and (text := _concatenation(parsed, node)):
        yield start, end, text if node.parent and node.parent.type in _STANDS_ALONE else f"({text})"
    elif node.type == "internal":  # Java's nearest is to say nothing
        yield start, end, ""
    elif node.type == "local_variable_declaration":
        yield from _diamonds(parsed, node)


def _concatenation(parsed: Parsed, node: Node) -> str | None:
    """None for a verbatim or raw string, and for one with a format."""
    start, end = parsed.span(node)
    holes = [child for child in node.children if child.type == "interpolation"]
    if parsed.code[start : start + 4] == '$"""' or parsed.code[start : start + 2] != '$"':
        return None
    if any(hole.child_count != 3 for hole in holes):
        return None
    parts, done = list[str](), start + 2
    for hole in [*holes, None]:
        text = parsed.code[done : parsed.span(hole).start if hole else end - 1]
        if text or not parts:  # a string comes first, or two numbers would be added
            parts.append('"' + text.replace("{{", "{").replace("}}", "}") + '"')
        if hole:
            value, done = hole.children[1], parsed.span(hole).end
            parts.append(parsed.text(value) if value.type in _SIMPLE else f"({parsed.text(value)})")
    return " + ".join(parts)


def _diamonds(parsed: Parsed, declaration: Node) -> Iterator[Change]:
    """`List<T> all = new ArrayList<>()`."""
    declared = declaration.child_by_field_name("type")
    for declarator in declaration.children_by_field_name("declarator"):
        value = declarator.child_by_field_name("value")
        made = value and value.type == "object_creation_expression" and value.child_by_field_name("type")
        if declared and declared.type == "generic_type" and made and parsed.text(made).endswith("<>"):
            yield *parsed.span(made.children[-1]), parsed.text(declared.children[-1])
