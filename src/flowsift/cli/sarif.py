"""Findings as SARIF 2.1.0, which code hosts and editors show beside the code."""

import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from flowsift.text import valid_unicode

_ROOT = "SRCROOT"


class Place(NamedTuple):
    path: str  # relative to the root, with "/"
    start_line: int
    end_line: int
    columns: tuple[int, int] | None = None  # the first character, and the one after the last


class Finding(NamedTuple):
    rule: str
    message: str  # plain text
    place: Place
    related: Sequence[Place] = ()
    fingerprint: str = ""  # stays the same when the code moves


def sarif(
    findings: Iterable[Finding], rules: Mapping[str, str], root: Path, notices: Sequence[str] = ()
) -> dict[str, Any]:
    """`rules` describes each rule by its id. `root` is the folder that paths are relative to."""
    # Code hosts resolve a path against the top of the repository, whichever folder was checked.
    folder = root.resolve()
    top = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
    driver = {
        "name": "flowsift",
        "version": version("flowsift"),
        "rules": [_rule(rule, text) for rule, text in rules.items()],
    }
    run: dict[str, Any] = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, folder.relative_to(top)) for finding in findings],
    }
    if notices:
        notifications = [{"level": "warning", "message": _message(text)} for text in notices]
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": notifications}]
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(rule: str, text: str) -> dict[str, Any]:
    """The standard needs only the id, but GitHub asks for all three texts."""
    return {"id": rule, **dict.fromkeys(("shortDescription", "fullDescription", "help"), _message(text))}


def _result(finding: Finding, folder: Path) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": "warning",
        "message": _message(finding.message),
        "locations": [_location(finding.place, folder)],
    }
    if finding.related:
        result["relatedLocations"] = [
            {"id": number, **_location(place, folder)} for number, place in enumerate(finding.related, 1)
        ]
    if finding.fingerprint:
        result["partialFingerprints"] = {"flowsift/v1": finding.fingerprint}
    return result


def _location(place: Place, folder: Path) -> dict[str, Any]:
    region = {"startLine": place.start_line, "endLine": place.end_line}
    if place.columns:
        region["startColumn"], region["endColumn"] = place.columns
    uri = quote((folder / place.path).as_posix(), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": _ROOT}, "region": region}}


def _message(text: str) -> dict[str, str]:
    """Brackets would make a link, and braces a placeholder (sections 3.11.5 and 3.11.6 of the standard)."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]\\]", r"\\\g<0>", valid_unicode(text)))}
