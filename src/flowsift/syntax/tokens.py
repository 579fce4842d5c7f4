"""Code as a flat list of tokens: the leaves of its tree, with a string or a comment as one."""

from typing import NamedTuple

from flowsift.syntax.languages import COMMENTS
from flowsift.syntax.parsing import Parsed


class Token(NamedTuple):
    start: int
    end: int
    kind: str  # the node's type, or "string" or "comment" whatever the grammar calls them


def tokens(parsed: Parsed) -> list[Token]:
    found = []
    strings = parsed.language.strings
    pending = [parsed.root]
    while pending:
        node = pending.pop()
        kind = node.type
        if kind in COMMENTS:
            kind = "comment"
        elif kind in strings and node.is_named:
            kind = "string"
        elif node.child_count:
            pending += reversed(node.children)
            continue
        start, end = parsed.span(node)
        if parsed.code[start:end].strip():
            found.append(Token(start, end, kind))
    return found
