"""Rules for variables that the grammar does not mark as such, or puts somewhere else."""

import re

from tree_sitter import Node

from flowsift.flow.program import READ, TENTATIVE
from flowsift.flow.rules.patterns import Name
from flowsift.flow.selectors import select
from flowsift.flow.walk import Rule, Steps, Walk

_PLACEHOLDER = re.compile(rb"\{\{|\{([^\W\d]\w*)(?=[:}])|(?<=[:.<>^])([^\W\d]\w*)(?=\$)")


class Mention(Rule):
    """Reads the names at a path, if they match `only` and, with `sigil` in front, are variables."""

    def __init__(self, path: str, *, only: str = ".+", sigil: str = "") -> None:
        self.names, self.only, self.sigil = select(path), re.compile(only.encode()), sigil.encode()

    def visit(self, walk: Walk, node: Node) -> Steps:
        for name in self.names(node):
            if self.only.fullmatch(walk.text(name)):
                walk.read(name.start_byte, name.end_byte, READ | TENTATIVE, self.sigil)
        return ()


class MacroTokens(Rule):
    """The unparsed arguments of a macro. Names count as reads, also the `{name}` of a format string."""

    def __init__(self, *, strings: str, not_after: str, not_before: str) -> None:
        self.strings, self.not_after, self.not_before = strings.split(), not_after.split(), not_before.split()

    def visit(self, walk: Walk, node: Node) -> Steps:
        tokens = node.children
        kinds = ["", *(token.type for token in tokens), ""]
        for token, before, kind, after in zip(tokens, kinds, kinds[1:], kinds[2:], strict=False):
            if kind in self.strings:
                for match in _PLACEHOLDER.finditer(walk.source, *token.byte_range):
                    if match.lastindex:
                        walk.read(*match.span(match.lastindex), READ | TENTATIVE)
            elif not isinstance(walk.rule(token), Name):
                yield token
            elif before not in self.not_after and after not in self.not_before:
                walk.read(token.start_byte, token.end_byte, READ | TENTATIVE)


class Heredoc(Rule):
    """Evaluates, at its marker, a text of kind `body` that starts on the next line or after another."""

    def __init__(self, body: str) -> None:
        self.body = body

    def visit(self, walk: Walk, node: Node) -> Steps:
        line_end = walk.source.find(b"\n", node.end_byte)
        if node.start_byte not in walk.heredocs and line_end >= 0:
            earlier = walk.heredocs.get(line_end)
            inside = (earlier.end_byte if earlier else line_end) + 1
            found = walk.root.descendant_for_byte_range(inside, inside + 1)
            while found and found.type != self.body:
                found = found.parent
            if found and found.start_byte > node.start_byte:
                walk.heredocs[node.start_byte] = walk.heredocs[line_end] = found
        body = walk.heredocs.get(node.start_byte)
        return body.named_children if body else ()
