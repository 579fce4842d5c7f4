"""Parse whole files and bare functions.

tree-sitter counts bytes, and a bare function may need a frame around it. `Parsed` hides both:
every position that it gives out counts characters of the code as it was passed in.
"""

import re
import time
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from flowsift.errors import FlowsiftError
from flowsift.syntax.languages import Frame, Language, get_language

MAX_CHARACTERS = 8_000_000
# tree-sitter's recovery from some syntax errors is quadratic. Real code takes under a second a megabyte.
MAX_SECONDS, MAX_SECONDS_A_MEGABYTE = 5, 5
MAX_OPEN_ANGLES = 2_000  # `a<b<c<...`: one step of recovery, which nothing can stop, would take gigabytes
_ALWAYS_QUICK = 4096  # bytes

_PHP_TAG = re.compile(r"\A\s*<|^\s*<\?(php|=)", re.IGNORECASE | re.MULTILINE)
_PHP_METHOD = re.compile(r"\s*(public|protected|private)\s")
_OPEN_ANGLES = re.compile(rb"(?:<[\w\s.,?]++){2,}+")
_ELSE_DIRECTIVE = re.compile(r"^([ \t]*)#[e ](?=lse\b|lif\b|else\b|elif\b)", re.MULTILINE)
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


class Span(NamedTuple):
    """Characters `start` up to, and without, `end`."""

    start: int
    end: int


@dataclass(frozen=True)
class Parsed:
    code: str
    language: Language
    tree: tree_sitter.Tree
    source: bytes  # what the tree's byte offsets index: the code inside its frame
    frame: Frame

    @property
    def root(self) -> Node:
        return self.tree.root_node

    @property
    def has_errors(self) -> bool:
        return self.root.has_error

    def offset(self, byte: int) -> int:
        """The character at a byte offset of the tree. Bytes of the frame map to the code's two ends."""
        byte -= len(self.frame.before)
        if not self.code.isascii():
            ends, surplus = self._wide_characters
            byte -= surplus[bisect_right(ends, byte)]
        return min(max(byte, 0), len(self.code))

    def span(self, node: Node) -> Span:
        if self._bytes_are_characters:
            return Span(node.start_byte, node.end_byte)
        return Span(self.offset(node.start_byte), self.offset(node.end_byte))

    def text(self, node: Node) -> str:
        start, end = self.span(node)
        return self.code[start:end]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a character, both from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def error_spans(self) -> list[Span]:
        """The regions that did not parse. A missing token has an empty span."""
        spans, pending = [], [self.root]
        while pending:
            node = pending.pop()
            faulty = [child for child in node.children if child.has_error]
            if node.is_error or (node.has_error and not faulty):
                spans.append(self.span(node))
            else:
                pending += reversed(faulty)
        return spans

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.code))]

    @cached_property
    def _bytes_are_characters(self) -> bool:
        return len(self.source) == len(self.code)

    @cached_property
    def _wide_characters(self) -> tuple[list[int], list[int]]:
        """The byte at which each multi-byte character ends, and the bytes in excess up to there."""
        ends, surplus = [], [0]
        for match in _NON_ASCII.finditer(self.code):
            surplus.append(surplus[-1] + len(_encode(match.group())) - 1)
            ends.append(match.end() + surplus[-1])
        return ends, surplus


def parse(code: str, language: str | Language, *, whole_file: bool = False) -> Parsed:
    """Parse code, in the first of the language's frames that fits it, or else the one that fits best.

    `whole_file` says that the code is no fragment, which saves the retries after a syntax error.
    """
    language = get_language(language)
    if len(code) > MAX_CHARACTERS:
        raise FlowsiftError(f"the code has {len(code):,} characters; the limit is {MAX_CHARACTERS:,}")
    frames = language.frames[:1] if whole_file else language.frames
    if language.name == "php" and _PHP_TAG.search(code):
        frames = (Frame(),)
    elif language.name == "php" and _PHP_METHOD.match(code):
        frames = frames[::-1]  # failing to parse it outside a class would take longer than parsing it
    texts = [code]
    if language.name == "c_sharp" and _ELSE_DIRECTIVE.search(code):
        # The grammar takes all from #else to #endif as one token. As a comment, the directive hides nothing.
        texts.insert(0, _ELSE_DIRECTIVE.sub(r"\1//", code))
    attempts = []
    for text, frame in product(texts, frames):
        source = _encode(frame.before + text + frame.after)
        parsed = Parsed(code, language, _tree(source, language), source, frame)
        if not parsed.has_errors or len(texts) == len(frames) == 1:
            return parsed
        attempts.append(parsed)
    return min(attempts, key=lambda parsed: sum(end - start + 1 for start, end in parsed.error_spans()))


def _tree(source: bytes, language: Language) -> tree_sitter.Tree:
    parser = tree_sitter.Parser(language.grammar)
    if len(source) <= _ALWAYS_QUICK:
        return parser.parse(source)
    if any(run.count(b"<") > MAX_OPEN_ANGLES for run in _OPEN_ANGLES.findall(source)):
        raise FlowsiftError(f"the code nests angle brackets deeper than the limit of {MAX_OPEN_ANGLES:,}")
    allowed = MAX_SECONDS + MAX_SECONDS_A_MEGABYTE * len(source) / 1e6
    deadline = time.thread_time() + allowed
    try:  # only a parse that reads through a callback can be stopped
        return parser.parse(
            lambda at, _: source[at:], progress_callback=lambda *_: time.thread_time() > deadline
        )
    except ValueError:
        raise FlowsiftError(
            f"the code is so far from {language.name} that parsing it passed the limit of {allowed:.0f} s"
        ) from None


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")
