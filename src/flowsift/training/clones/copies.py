"""Pairs of functions that do the same, drawn from a corpus without anybody's labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from flowsift.syntax import Span, functions, parse
from flowsift.syntax.words import split_words
from flowsift.training.examples import Example
from flowsift.training.rewriting import rename_variables

SIZES = range(150, 1500)  # characters: less has no logic, and more is slow to encode
_MOST_NAMESAKES = 40  # a name that more functions have, such as `run`, says little
_MOST_UNEQUAL = 2  # the ratio of two lengths


class Copy(NamedTuple):
    origin: str  # how the pair came about
    first: str
    first_language: str
    second: str
    second_language: str


def namesakes(examples: Sequence[Example], random: Random) -> Iterator[Copy]:
    """Functions of different projects with one name or one summary. Their names are hidden."""
    keys: list[Callable[[Example], str]] = [lambda one: one.name, lambda one: one.query]
    for key in keys:
        alike = defaultdict(list)
        for example in examples:
            if len(example.code) in SIZES and (words := tuple(split_words(key(example)))):
                alike[words].append(example)
        for group in alike.values():
            random.shuffle(group)
            waiting = group if len(group) <= _MOST_NAMESAKES else []
            while waiting:
                first = waiting.pop()
                if second := next((other for other in waiting if _may_pair(first, other)), None):
                    waiting.remove(second)
                    yield Copy(
                        "namesake",
                        _nameless(first, "f"),
                        first.language,
                        _nameless(second, "g"),
                        second.language,
                    )


def ports(java: Sequence[str], c_sharp: Sequence[str]) -> Iterator[Copy]:
    for first, second in zip(java, c_sharp, strict=True):
        if len(first) in SIZES and "beforeClientExecution" not in first:  # a quarter are this one template
            yield Copy("port", first, "java", second, "c_sharp")


def restructured(example: Example, random: Random) -> Copy:
    """The function beside a copy with other names, and with statements dropped or swapped."""
    code = example.code
    for _ in range(random.randint(1, 3)):
        if pairs := _neighbouring_statements(code, example.language):
            one, other = random.choice(pairs)
            gap = code[one.end : other.start]
            swapped = gap + code[one.start : one.end] if random.random() < 0.5 else ""
            code = code[: one.start] + code[other.start : other.end] + swapped + code[other.end :]
    code = rename_variables(code.replace(example.name, "f"), example.language)
    return Copy("restructured", example.code, example.language, code, example.language)


def _neighbouring_statements(code: str, language: str) -> list[tuple[Span, Span]]:
    parsed = parse(code, language)
    pairs = []
    pending = [function.node for function in functions(parsed)[:1]]
    while pending:
        node = pending.pop()
        pending += node.named_children
        if node.type in (
            "block",
            "statement_block",
            "statement_list",
            "compound_statement",
            "body_statement",
        ):
            spans = [parsed.span(child) for child in node.named_children if "comment" not in child.type]
            pairs += [pair for pair in pairwise(spans) if pair[0].end - pair[0].start < len(code) / 4]
    return pairs


def _may_pair(first: Example, second: Example) -> bool:
    shorter, longer = sorted((len(first.code), len(second.code)))
    return first.project != second.project and longer <= _MOST_UNEQUAL * shorter


def _nameless(example: Example, name: str) -> str:
    return re.sub(rf"(?<!\w){re.escape(example.name)}(?!\w)", name, example.code)
