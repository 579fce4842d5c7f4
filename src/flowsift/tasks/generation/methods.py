"""The methods of a file, and a model's candidates for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.model.generation.generator import Candidate, Generator
from flowsift.model.generation.notation import Source
from flowsift.syntax import Parsed, Span, functions, parse
from flowsift.tasks.generation.lines import nodes_of

UNREAD_BRANCH = "preproc_else"  # C#'s grammar takes all from #elif or #else to #endif as one token
MAX_CHARACTERS = 50_000  # of a method, comments included; far beyond what any model reads


@dataclass(frozen=True)
class Method:
    name: str
    start_line: int
    end_line: int
    span: Span
    code: str
    indent: str  # of the line on which it begins


class Skipped(NamedTuple):
    name: str
    start_line: int
    end_line: int
    reason: str

    @classmethod
    def of(cls, method: Method, reason: str) -> "Skipped":
        return cls(method.name, method.start_line, method.end_line, reason)


def methods_of(parsed: Parsed, line: int | None = None) -> tuple[list[Method], list[Skipped]]:
    """The outermost methods and constructors, or the one at `line`; and what does not parse."""
    methods, skipped, done = [], [], 0
    for function in functions(parsed):
        if function.span.start < done:
            continue
        done = function.span.end
        first, last = _lines(parsed, function.span)
        start = parsed.line_starts[first - 1]
        before = parsed.code[start : min(function.span.start, start + 200)]
        indent = before.removesuffix(before.lstrip())
        method = Method(function.name, first, last, function.span, parsed.code[slice(*function.span)], indent)
        if function.node.has_error:
            skipped.append(Skipped.of(method, "it has a syntax error"))
        else:
            methods.append(method)
    named = {number for one in skipped for number in range(one.start_line, one.end_line + 1)}
    for first, last in dict.fromkeys(_lines(parsed, span) for span in parsed.error_spans()):
        if first not in named:
            skipped.append(Skipped("", first, last, f"it does not parse as {parsed.language.name}"))
    if parsed.language.name == "c_sharp":
        branches = (node for node in nodes_of(parsed.root) if node.type == UNREAD_BRANCH)
        skipped += [
            Skipped("", *_lines(parsed, parsed.span(one)), "it is an #else branch") for one in branches
        ]
    if line is None:
        return methods, skipped
    methods = [one for one in methods if one.start_line <= line <= one.end_line]
    skipped = [one for one in skipped if one.start_line <= line <= one.end_line]
    if not methods and not skipped:
        raise FlowsiftError(f"there is no method at line {line}")
    return methods, skipped


def candidates_for(
    generator: Generator, codes: Sequence[str], read: Callable[[str], Source], beam: int
) -> list[list[Candidate] | FlowsiftError]:
    """For each method, the model's outputs or the reason why it cannot read the method."""
    outcomes: dict[int, list[Candidate] | FlowsiftError] = {}
    sources = {}
    for row, code in enumerate(codes):
        try:
            if len(code) > MAX_CHARACTERS:
                raise FlowsiftError(f"too long: {len(code):,} characters")
            sources[row] = read(code)
        except FlowsiftError as error:
            outcomes[row] = error
    outcomes.update(zip(sources, generator.generate(list(sources.values()), beam), strict=True))
    return [outcomes[row] for row in range(len(codes))]


def is_one_method(code: str, language: str) -> bool:
    parsed = parse(code.strip(), language)
    found = [] if parsed.has_errors else functions(parsed)
    return bool(found) and found[0].span == (0, len(parsed.code))


def _lines(parsed: Parsed, span: Span) -> tuple[int, int]:
    return parsed.position(span.start)[0], parsed.position(max(span.end - 1, span.start))[0]
