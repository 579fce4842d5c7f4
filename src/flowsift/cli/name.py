"""`flowsift name`."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from flowsift.cli.console import notice, print_json, printable
from flowsift.cli.evidence import evidence_json, print_evidence
from flowsift.cli.options import Json
from flowsift.errors import FlowsiftError

if TYPE_CHECKING:
    from flowsift.reduction import Reduction
    from flowsift.syntax import Language
    from flowsift.tasks.naming import Named, Namer, Naming

_LINES_NAMED = 5
_WIDEST = 40  # a longer heading sticks out
_LEAST_SHOWN = 0.005  # less would be printed as 0.00


def name(
    file: Annotated[Path, Argument(metavar="FILE", help="A whole source file, or bare methods.")],
    count: Annotated[int, Option("-k", min=1, max=5, help="Suggestions for each method.")] = 5,
    line: Annotated[int | None, Option(min=1, help="Name only the method at this line.")] = None,
    language: Annotated[
        str | None, Option("--language", "-l", help="The language, if the file's ending does not tell.")
    ] = None,
    model: Annotated[
        str | None, Option(help="A folder from `flowsift train name`, in place of the bundled model.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show the least of each method that keeps its first suggestion.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Suggest names for each method, with its own name hidden.

    Example: flowsift name Cache.java --line 40 --explain
    """
    from flowsift.syntax import language_of
    from flowsift.tasks.naming import Namer
    from flowsift.text import read_code

    code = read_code(file)
    if (chosen := language or language_of(file)) is None:
        raise FlowsiftError(f"{file}: cannot tell the language from the name; pass --language")
    namer = Namer.load(model)
    naming = namer.name(code, chosen, line)
    if line and not naming.results and not naming.skipped:
        raise FlowsiftError(f"{file}: there is no method at line {line}")

    explained = ((named, _evidence(namer, named, chosen) if explain else None) for named in naming.results)
    if as_json:
        results = [_as_json(named, count, evidence) for named, evidence in explained]
        print_json({"results": results, "skipped": [one._asdict() for one in naming.skipped]})
        return
    width = 1 if explain else min(max((len(_heading(named)) for named in naming.results), default=1), _WIDEST)
    for named, evidence in explained:
        print(printable(f"{_heading(named):{width}}  {_suggestions(named, count)}"))
        if evidence:
            print_evidence(evidence, named.start_line, "the first suggestion")
            print()
    _tell_what_was_left_out(file, naming)


def _evidence(namer: "Namer", named: "Named", language: "str | Language") -> "Reduction | None":
    try:
        return namer.explain(named, language)
    except FlowsiftError as error:  # one method must not cost the others their answers
        notice(f"no evidence for line {named.start_line}: {error}")
        return None


def _heading(named: "Named") -> str:
    return f"{named.start_line:4}  {named.name}"


def _suggestions(named: "Named", count: int) -> str:
    shown = named.suggestions[:1] + [one for one in named.suggestions[1:count] if one.score >= _LEAST_SHOWN]
    if not shown or shown[0].score < _LEAST_SHOWN:
        return "(no likely name)"
    return ", ".join(f"{one.name} {one.score:.2f}" for one in shown)


def _as_json(named: "Named", count: int, evidence: "Reduction | None") -> dict[str, Any]:
    return {
        "start_line": named.start_line,
        "end_line": named.end_line,
        "name": named.name,
        "suggestions": [one._asdict() for one in named.suggestions[:count]],
        "unread_tokens": named.unread_tokens,
    } | ({"evidence": evidence_json(evidence)} if evidence else {})


def _tell_what_was_left_out(file: Path, naming: "Naming") -> None:
    lines = defaultdict[str, list[int]](list)
    for one in naming.skipped:
        lines[f"skipped ({one.reason})"].append(one.start_line)
    for named in naming.results:
        if named.unread_tokens:
            lines["too long to read whole, so named from its start and end"].append(named.start_line)
    for what, numbers in lines.items():
        more = f" and {len(numbers) - _LINES_NAMED:,} more" if len(numbers) > _LINES_NAMED else ""
        listed = ", ".join(map(str, numbers[:_LINES_NAMED]))
        notice(f"{what}: {'lines' if numbers[1:] else 'line'} {listed}{more}")
    if not naming.results and not naming.skipped:
        notice(f"{file} has no method to name")
