"""A function as training data, and the filters that CodeSearchNet applies to functions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from flowsift.index.walk import SourceFile
from flowsift.syntax import Function, Parsed, functions, language_of, parse
from flowsift.syntax.words import split_words
from flowsift.training.comments import summary

MIN_LINES, MAX_CHARACTERS = 3, 10_000
SYNTAX_ERROR = "syntax error"

_BOILERPLATE = re.compile(
    r"__.*|initialize|constructor|to_s|inspect|to_?string|equals|(?:get)?hash_?code", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Example:
    language: str
    code: str  # without its documentation
    query: str = ""  # the documentation's first paragraph; empty if there is none that would serve
    name: str = ""
    doc: str = ""  # the documentation as it was written
    doc_at: int = 0  # where in `code` it stood
    project: str = ""
    path: str = ""
    line: int = 0

    @property
    def documented(self) -> str:
        return self.code[: self.doc_at] + self.doc + self.code[self.doc_at :]


def examples(parsed: Parsed, project: str = "", path: str = "") -> Iterator[tuple[Example, str | None]]:
    """Each function of a file, with the reason to leave it out if there is one."""
    for function in functions(parsed):
        start, end = function.span
        code, doc, doc_at = parsed.code[start:end], "", 0
        if function.doc and function.doc.start > start:
            code, doc, doc_at = cut_out(code, function.doc.start - start, function.doc.end - start)
        elif function.doc:
            doc = parsed.code[slice(*function.doc)] + "\n"
        line, _ = parsed.position(start)
        example = Example(
            parsed.language.name, code, summary(doc), function.name, doc, doc_at, project, path, line
        )
        yield example, _unfit(function, code)


def file_examples(file: SourceFile, project: str = "") -> Iterator[tuple[Example, str | None]]:
    language = language_of(file.path)
    return (
        examples(parse(file.read(), language, whole_file=True), project, file.path) if language else iter(())
    )


def cut_out(code: str, start: int, end: int) -> tuple[str, str, int]:
    """The code without a docstring, the docstring with the space after it, and where it stood."""
    rest = code[end:].lstrip()
    return code[:start] + rest, code[start : len(code) - len(rest)], start


def _attribute(function: Function) -> str:
    """Rust's `#[test]` stands before the function, not in it."""
    before = function.node.prev_sibling
    return (before.text or b"").decode() if before and before.type == "attribute_item" else ""


def _unfit(function: Function, code: str) -> str | None:
    if function.node.has_error:
        return SYNTAX_ERROR
    if not {"test", "tests"}.isdisjoint(split_words(f"{function.name} {_attribute(function)}")):
        return "test"
    if _BOILERPLATE.fullmatch(function.name) or "structor" in function.node.type:
        return "constructor or standard method"
    if sum(map(bool, map(str.strip, code.split("\n")))) < MIN_LINES:
        return "too short"
    return "too long" if len(code) > MAX_CHARACTERS else None
