"""`flowsift misuse`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from zlib import crc32

from typer import Argument, Exit, Option

from flowsift.cli.console import SKIPS_NAMED, counted, notice, print_json, printable, report_skipped
from flowsift.cli.evidence import evidence_json, print_evidence
from flowsift.cli.options import Json
from flowsift.cli.outputs import check_outputs
from flowsift.errors import FlowsiftError

if TYPE_CHECKING:
    from flowsift.reduction import Reduction
    from flowsift.tasks.misuse import Alarm, Report

_RULE = "variable-misuse"
_EXPLAIN_SECONDS = 20  # for one alarm
_FIELDS = ("path", "line", "column", "found", "suggested", "score", "function")


def misuse(
    path: Annotated[Path, Argument(metavar="PATH", help="A folder, or one Python file.")] = Path(),
    threshold: Annotated[
        float | None,
        Option(
            help="The least score to report, between 0 and 1. By default the model's own; less finds more."
        ),
    ] = None,
    check: Annotated[bool, Option("--check", help="Exit with 1 if there is any alarm.")] = False,
    sarif: Annotated[Path | None, Option(help="Write the findings here as SARIF.")] = None,
    model: Annotated[
        str | None, Option(help="A folder from `flowsift train misuse`, in place of the bundled model.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show the least of each function that keeps its alarm.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Find uses of a variable where another one belongs. Checks Python only.

    A comment with "flowsift: ignore-misuse" on an alarm's line silences it.

    Example: flowsift misuse src --check --sarif misuse.sarif
    """
    from flowsift.tasks.misuse import Detector, find_misuse

    check_outputs(sarif)
    detector = Detector.load(model)
    report = find_misuse(path, detector, threshold=threshold, workers=None)
    if check and report.skipped and not report.functions:
        raise FlowsiftError(
            "nothing could be checked; the first of those skipped is {} ({})".format(*_skips(report)[0])
        )
    root = path.resolve().parent if path.is_file() else path
    if sarif:
        sarif.write_text(json.dumps(_as_sarif(report, root), indent=1) + "\n")
    explained = (
        (alarm, detector.explain(alarm.code, threshold, _EXPLAIN_SECONDS) if explain else None)
        for alarm in report.results
    )
    if as_json:
        print_json(
            vars(report)
            | {"results": [_as_json(*one) for one in explained]}
            | {"skipped": [one._asdict() for one in report.skipped]}
        )
    else:
        for alarm, evidence in explained:
            _print(alarm, path if path.is_file() else path / alarm.path, evidence)
        _summarise(report)
    if check and report.results:
        raise Exit(1)


def _message(alarm: "Alarm") -> str:
    return f"`{alarm.found}` should probably be `{alarm.suggested}`"


def _as_json(alarm: "Alarm", evidence: "Reduction | None") -> dict[str, Any]:
    fields = {name: getattr(alarm, name) for name in _FIELDS}
    return fields | ({"evidence": evidence_json(evidence)} if evidence else {})


def _as_sarif(report: "Report", root: Path) -> dict[str, Any]:
    from flowsift.cli.sarif import Finding, Place, sarif

    findings = []
    for alarm in report.results:
        place = Place(alarm.path, alarm.line, alarm.line, (alarm.column, alarm.column + len(alarm.found)))
        identity = repr((alarm.path, alarm.function, alarm.found, _line_of(alarm).split()))
        findings.append(Finding(_RULE, _message(alarm), place, fingerprint=f"{crc32(identity.encode()):08x}"))
    notices = [f"Skipped {place} ({reason})" for place, reason in _skips(report)]
    return sarif(findings, {_RULE: "A variable is used where another one seems to belong."}, root, notices)


def _skips(report: "Report") -> list[tuple[str, str]]:
    return [(f"{path}:{line}" if line else path, reason) for path, reason, line in report.skipped]


def _line_of(alarm: "Alarm") -> str:
    return alarm.code.split("\n")[alarm.line - alarm.start_line]


def _print(alarm: "Alarm", file: Path, evidence: "Reduction | None") -> None:
    from rich.cells import cell_len

    print(printable(f"{file}:{alarm.line}:{alarm.column}: {_message(alarm)} ({min(alarm.score, 0.999):.3f})"))
    line = printable(_line_of(alarm)).replace("\t", " ")
    lead = line[: alarm.column - 1].lstrip()
    print(f"    {line.strip()}\n    {' ' * cell_len(lead)}{'^' * cell_len(alarm.found)}")
    if evidence:
        print_evidence(evidence, alarm.start_line, "the alarm")
        print()


def _summarise(report: "Report") -> None:
    silenced = f"; {counted(report.ignored, 'line')} silenced by a comment" if report.ignored else ""
    notice(f"{counted(len(report.results), 'alarm')} in {counted(report.functions, 'function')}{silenced}")
    report_skipped(_skips(report)[:SKIPS_NAMED], len(report.skipped), "--json")
    if others := report.other_languages:
        languages = ", ".join(f"{count:,} {name}" for name, count in others.most_common())
        notice(f"Only Python is checked, so not {counted(others.total(), 'file')}: {languages}")
