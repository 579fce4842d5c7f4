"""All of a file that is no method with a body: imports, class headers, fields. It stays, and is marked."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from flowsift.syntax import Parsed
from flowsift.syntax.languages import COMMENTS
from flowsift.tasks.generation.methods import UNREAD_BRANCH

_MEMBER_LISTS = frozenset(
    "class_body interface_body enum_body enum_body_declarations declaration_list".split()
)
_NAMES = {
    "method": "signature",
    "local variable": "field",
    "constant": "field",
    "using directive": "using",
    "file scoped namespace": "namespace",
    "global statement": "statement",
}


class Left(NamedTuple):
    """A run of declarations of one kind."""

    kind: str
    number: int
    start: int
    start_line: int
    end_line: int


def remainder(parsed: Parsed, method_starts: set[int]) -> list[Left]:
    left = []
    for kind, group in groupby(_declarations(parsed, method_starts), key=lambda found: found[0]):
        run = [span for _, span in group]
        if kind:
            first, last = (parsed.position(at)[0] for at in (run[0][0], run[-1][1]))
            left.append(Left(kind, len(run), run[0][0], first, last))
    return left


def _declarations(parsed: Parsed, method_starts: set[int]) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each with its kind, which is empty for a method."""
    pending: list[Node] = parsed.root.named_children[::-1]
    while pending:
        node = pending.pop()
        (start, end), body = parsed.span(node), node.child_by_field_name("body")
        kind = node.type.removesuffix("_declaration").replace("_", " ")
        if kind.startswith("preproc"):  # the grammar leaves the "#" outside, and takes in the line's end
            start, end = parsed.code.rfind("#", 0, start + 1), start + len(parsed.text(node).rstrip())
            kind = "#else branch" if node.type == UNREAD_BRANCH else "directive"
        is_directive = parsed.code.startswith("#", start)  # `parse` reads most of "#else" as comments
        if is_directive and node.type in COMMENTS:
            kind = "directive"
        if node.type in _MEMBER_LISTS:
            pending += reversed(node.named_children)
        elif body and body.type in _MEMBER_LISTS:
            pending.append(body)
            if node.start_byte >= len(parsed.frame.before):
                yield f"{kind} header", (start, parsed.span(body).start)
        elif is_directive or node.type not in COMMENTS:
            kind = "syntax error" if node.has_error else _NAMES.get(kind, kind)
            yield "" if start in method_starts else kind, (start, end)
