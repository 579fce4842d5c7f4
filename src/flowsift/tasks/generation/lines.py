"""A method as one line, which is how the data has it and how a model reads it."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from flowsift.syntax import Parsed, Span, Token, tokens

Change = tuple[int, int, str]  # a start, an end, and the text that replaces what is between

_ANNOTATIONS = frozenset({"annotation", "marker_annotation", "attribute_list"})
_BRACKETS = frozenset("(){}[];,.")


def nodes_of(root: Node) -> Iterator[Node]:
    """In source order, parents first."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)


def replaced(code: str, changes: Iterable[Change]) -> str:
    """A change that lies inside another is dropped."""
    parts, done = [], 0
    for start, end, text in sorted(changes):
        if start >= done:
            parts += [code[done:start], text]
            done = end
    return "".join(parts) + code[done:]


def split_asides(parsed: Parsed, keep: str = "") -> tuple[list[Token], list[Token]]:
    """The tokens of the code proper, and what the data has none of: comments, and annotations but `keep`."""
    asides: list[Token] = []
    for node in nodes_of(parsed.root):
        is_aside = node.type in _ANNOTATIONS and parsed.text(node) != keep
        if is_aside and not (asides and parsed.span(node).start < asides[-1].end):
            asides.append(Token(*parsed.span(node), "annotation"))
    inside = {at for start, end, _ in asides for at in range(start, end)}
    rest = [token for token in tokens(parsed) if token.start not in inside]
    comments = [token for token in rest if token.kind == "comment"]
    return [token for token in rest if token.kind != "comment"], sorted(asides + comments)


def flatten(parsed: Parsed) -> str:
    code, parts, last = parsed.code, [], None
    for start, end, _ in split_asides(parsed, keep="@Override")[0]:
        if last and (gap := code[last.end : start]):
            # The data joins lines with nothing between them.
            joined = "\n" in gap and not _BRACKETS.isdisjoint((code[last.end - 1], code[start]))
            follows_aside = gap.strip() and code[last.end - 1] == "("
            parts.append("" if joined or follows_aside else " ")
        parts.append(code[start:end])
        last = Span(start, end)
    return "".join(parts)
