"""Find the named functions of a file, each with the comment or docstring that documents it."""

from dataclasses import dataclass
from functools import cache

from tree_sitter import Node, Query, QueryCursor

from flowsift.errors import FlowsiftError
from flowsift.syntax.languages import COMMENTS, Language
from flowsift.syntax.parsing import Parsed, Span

# tree-sitter finds a node's parent or sibling by searching from the root, so both bound the time of a step.
MAX_DEPTH = 5_000
MAX_COMMENTS = 1_000  # in one run above a function; those further up are no part of its documentation

# Nodes that belong to the definition inside them: `@decorator def`, `export const f = () => ...`.
_WRAPPERS = frozenset(
    "decorated_definition template_declaration export_statement variable_declarator lexical_declaration "
    "variable_declaration assignment_expression expression_statement pair field_definition "
    "public_field_definition".split()
)
# Siblings that stand between a definition and its comment.
_ATTRIBUTES = frozenset({"attribute_item", "decorator"})


@dataclass(frozen=True)
class Function:
    name: str
    span: Span  # with decorators, without a comment above
    doc: Span | None  # a comment above it, or a docstring inside it
    node: Node


def functions(parsed: Parsed, *, anonymous: bool = False) -> list[Function]:
    """Functions with a body and, unless `anonymous`, a name; nested ones too, in source order."""
    captured = find_nodes(_function_query(parsed.language), parsed.root)
    captured.sort(key=lambda node: node.start_byte)
    # One in 32 will do: it takes many deep functions to cost time.
    if any(_depth(parsed.root, node) > MAX_DEPTH for node in captured[31::32]):
        raise FlowsiftError(f"functions lie deeper in the syntax tree than the limit of {MAX_DEPTH:,} levels")
    found = []
    for node in captured:
        name = definition_name(parsed, node)
        if (name or anonymous) and node.child_by_field_name("body"):
            whole = whole_definition(node)
            doc = docstring(parsed, node) or comment_above(parsed, whole)
            found.append(Function(name, parsed.span(whole), doc, node))
    return found


def find_nodes(query: Query, root: Node) -> list[Node]:
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(60_000)  # past 65,535 levels a query never lets go of a match, and crawls
    return [node for nodes in cursor.captures(root).values() for node in nodes]


def definition_name(parsed: Parsed, node: Node) -> str:
    """The name that a definition gives, or that it is assigned to; empty if it has none."""
    name = node.child_by_field_name("name") or node.child_by_field_name("operator")
    if name is None and (name := node.child_by_field_name("declarator")):
        # C and C++ bury the name under pointers, references and the parameter list.
        while name.type.endswith("declarator") and name.named_children:
            name = name.child_by_field_name("declarator") or name.named_children[-1]
    if name is None and (parent := node.parent) and parent.type in _WRAPPERS:
        name = next(filter(None, map(parent.child_by_field_name, ("name", "left", "key", "property"))), None)
    return parsed.text(name) if name and name != node else ""


def whole_definition(node: Node) -> Node:
    while (parent := node.parent) and parent.type in _WRAPPERS:
        if node.type == "variable_declarator" and parent.named_child_count > 1:
            break
        node = parent
    if parent and parent.type == "argument_list" and node.type == "method":  # Ruby's `private def`
        return parent.parent or node
    return node


def docstring(parsed: Parsed, node: Node) -> Span | None:
    body = node.child_by_field_name("body") if parsed.language.name == "python" else None
    first = body.named_child(0) if body and body.named_child_count else None
    if first and [child.type for child in first.children] == ["string"]:
        return parsed.span(first)
    return None


def comment_above(parsed: Parsed, node: Node) -> Span | None:
    """The unbroken run of comments, each on lines of its own, that ends just above a node."""
    code = parsed.code
    top, bottom = parsed.span(node).start, None
    above = _previous(node)
    for _ in range(MAX_COMMENTS):
        if not above or not (above.type in COMMENTS or above.type in _ATTRIBUTES):
            break
        start = parsed.span(above).start
        end = start + len(parsed.text(above).rstrip())
        if code.count("\n", end, top) > 1 or code[code.rfind("\n", 0, start) + 1 : start].strip():
            break
        if parsed.language.name == "c_sharp" and code.startswith("#", start):  # a directive; see `parse`
            break
        if bottom is None and above.type in COMMENTS:
            bottom = end
        top, above = start, _previous(above)
    return None if bottom is None else Span(top, bottom)


def _depth(root: Node, node: Node) -> int:
    depth, inner = 0, root.child_with_descendant(node)
    while inner and inner != node:
        depth, inner = depth + 1, inner.child_with_descendant(node)
    return depth


def _previous(node: Node) -> Node | None:
    # The comment above the first statement of a Python or Ruby body lies outside that body.
    return node.prev_sibling or (node.parent.prev_sibling if node.parent else None)


@cache
def _function_query(language: Language) -> Query:
    return Query(language.grammar, f"[{' '.join(f'({kind})' for kind in language.functions)}] @function")
