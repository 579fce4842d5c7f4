"""`flowsift compare`."""

import re
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from flowsift.cli.clones import Explain, Model
from flowsift.cli.console import print_json, printable
from flowsift.cli.evidence import evidence_json, print_evidence
from flowsift.cli.options import Json
from flowsift.errors import FlowsiftError


def compare(
    first: Annotated[
        str, Argument(metavar="A", help="A file; or FILE:NAME or FILE:LINE for one function of it.")
    ],
    second: Annotated[str, Argument(metavar="B", help="Likewise. The order makes no difference.")],
    language: Annotated[
        str | None, Option("--language", "-l", help="For a file whose ending does not tell.")
    ] = None,
    explain: Explain = False,
    as_json: Json = False,
    model: Model = None,
) -> None:
    """The probability that two functions or programs do the same.

    \b
    Examples:
      flowsift compare Main.java main.rb
      flowsift compare util.py:slugify text.js:40 --explain
    """
    from flowsift.tasks import clones

    sides = [_side(argument, language) for argument in (first, second)]
    one, other = sides
    found = clones.compare(one.code, other.code, (one.language, other.language), model, explain=explain)
    if as_json:
        result = {"probability": found.probability, "clone": found.kind is not None, "kind": found.kind}
        evidence = {"evidence": list(map(evidence_json, found.evidence))} if found.evidence else {}
        print_json(result | evidence)
        return
    print(f"{f'clones ({found.kind})' if found.kind else 'not clones'}: probability {found.probability:.3f}")
    for argument, side, reduction in zip((first, second), sides, found.evidence or (), strict=False):
        print(printable(f"\n{argument}"))
        print_evidence(reduction, side.first_line, "the match" if found.kind else "what likeness there is")


class _Side(NamedTuple):
    code: str
    language: str
    first_line: int


def _side(argument: str, language: str | None) -> _Side:
    from flowsift.syntax import functions, get_language, language_of, parse
    from flowsift.text import read_text

    named = None if Path(argument).exists() else re.fullmatch(r"(.+?\.\w+|.+?):(.+)", argument)
    file = Path(named[1] if named else argument)
    code = read_text(file)
    if not (grammar := language_of(file) or (language and get_language(language))):
        raise FlowsiftError(f"{file}: its ending names no language that flowsift reads; give --language")
    if not named:
        return _Side(code, grammar.name, 1)
    parsed, wanted = parse(code, grammar), named[2]
    spans = [
        function.span
        for function in functions(parsed)
        for first, last in [(parsed.position(at)[0] for at in function.span)]
        if function.name == wanted or (wanted.isdecimal() and first <= int(wanted) <= last)
    ]
    if not spans:
        names = ", ".join(list(dict.fromkeys(function.name for function in functions(parsed)))[:10]) or "none"
        where = "at line" if wanted.isdecimal() else "named"
        raise FlowsiftError(f"{file} has no function {where} {wanted}; its first ones are: {names}")
    if len(spans) > 1 and not wanted.isdecimal():
        lines = ", ".join(str(parsed.position(span.start)[0]) for span in spans)
        raise FlowsiftError(f"{file} defines {wanted} at lines {lines}; choose one as {file}:LINE")
    return _Side(code[slice(*spans[-1])], grammar.name, parsed.position(spans[-1].start)[0])
