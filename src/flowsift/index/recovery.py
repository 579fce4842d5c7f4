"""Find the functions that a syntax error hid.

After an unclosed bracket the parser takes all that follows for a part of the broken function. The indentation
still shows where the next one starts, so each such block is parsed by itself.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from flowsift.index.definitions import Definition, definitions
from flowsift.syntax import parse

_HEAD = re.compile(r"\s*(?:def |[\w<~].*\(.*[^;\s]\s*$)")
_CONTINUES = re.compile(r"\s*(?:$|[{})\]]|(?:end|rescue|ensure|where)\b)")
_CLOSES = re.compile(r"\s*(?:\}|end\b)")
_PREAMBLE = re.compile(r"\s*(?:[#@*\[]|/[/*])")
_MAX_LINES = 2000  # of a block


def recover(lines: list[str], language: str, owners: list[Definition | None], long_function: int) -> None:
    """Correct `owners`, the innermost definition around each line."""
    indents = [len(line) - len(line.lstrip()) for line in lines]
    for row, line in enumerate(lines):
        owner = owners[row]
        in_function = owner is not None and owner.kind == "function"
        if owner and (row < owner.line or (in_function and indents[row] > indents[owner.line - 1])):
            continue
        if not _HEAD.match(line[:500]):
            continue
        rows = _block(lines, indents, row)
        parsed = parse("\n".join(lines[rows.start : rows.stop]), language)
        if parsed.has_errors or not (found := list(definitions(parsed, long_function))):
            continue
        if owner and in_function:
            cut = replace(owner, end_line=max(rows.start - (not lines[rows.start - 1].strip()), owner.line))
            for at in range(owner.start_line - 1, owner.end_line):
                if owners[at] == owner:
                    owners[at] = cut if at < rows.start else None
        for definition in _moved(found, rows.start, owner):
            for at in range(definition.start_line - 1, definition.end_line):
                owners[at] = definition


def _block(lines: list[str], indents: list[int], head: int) -> range:
    """A head with its comments and decorators, what is indented below it, and its closing line."""
    first, stop, indent = head, head + 1, indents[head]
    while first and _PREAMBLE.match(lines[first - 1]) and indents[first - 1] >= indent:
        first -= 1
    for row in range(head + 1, min(len(lines), head + _MAX_LINES)):
        if not lines[row].strip():
            continue
        if indents[row] < indent or (indents[row] == indent and not _CONTINUES.match(lines[row])):
            break
        stop = row + 1
        if indents[row] == indent and _CLOSES.match(lines[row]):
            break
    return range(first, stop)


def _moved(found: list[Definition], rows: int, around: Definition | None) -> Iterator[Definition]:
    scope = "" if around is None else around.scope if around.kind == "function" else around.name
    for one in found:
        lines = {key: getattr(one, key) + rows for key in ("start_line", "line", "end_line")}
        yield replace(one, scope=one.scope or scope, **lines)
