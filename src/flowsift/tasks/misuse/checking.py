"""Check the Python functions of a source tree."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from flowsift.cluster import Crash, outcomes
from flowsift.cores import cores
from flowsift.errors import FlowsiftError
from flowsift.index.walk import SourceFile, unreadable, walk
from flowsift.syntax import Function, Parsed, functions, language_of, parse
from flowsift.tasks.misuse.detector import LANGUAGE, Detector
from flowsift.tasks.misuse.slots import tokens
from flowsift.tasks.misuse.vetoes import silenced_lines

SYNTAX_ERROR = "syntax error"

_SHEBANG = re.compile(rb"#!.*python")
_BYTES_FOR_PROCESSES = 250_000  # less is checked before they have started


class Alarm(NamedTuple):
    path: str
    line: int
    column: int
    found: str
    suggested: str
    score: float
    function: str
    start_line: int  # of the function
    code: str  # the function, from the start of that line


class Skipped(NamedTuple):
    path: str
    reason: str
    line: int | None = None  # None for a whole file


@dataclass
class Report:
    results: list[Alarm] = field(default_factory=list)  # at most one for a function, by path and line
    skipped: list[Skipped] = field(default_factory=list)
    functions: int = 0  # that were checked
    ignored: int = 0  # lines that a comment silences
    other_languages: Counter[str] = field(default_factory=Counter)  # files

    def add(self, other: "Report") -> None:
        self.results += other.results
        self.skipped += other.skipped
        self.functions += other.functions
        self.ignored += other.ignored


def find_misuse(
    path: str | Path,
    detector: Detector | None = None,
    *,
    threshold: float | None = None,
    workers: int | None = 1,
) -> Report:
    """`path` is a folder or a file. `threshold` replaces the model's own. `workers=None` uses every core."""
    detector = detector or Detector.load()
    threshold = detector.settings.threshold if threshold is None else threshold
    if not 0 <= threshold <= 1:
        raise FlowsiftError(f"the threshold is {threshold}; it must lie between 0 and 1")
    root = Path(path).resolve(strict=True)
    listing = walk(root)
    report = Report(skipped=[Skipped(*one) for one in listing.skipped])
    files = []
    for file in listing.files:
        language = language_of(file.path)
        is_script = not Path(file.path).suffix and (root.is_file() or _runs_python(file))
        if language.name == LANGUAGE if language else is_script:
            files.append(file)
        elif root.is_file():
            raise FlowsiftError(f"{path} is no Python file, and only Python is checked for misuse")
        elif language:
            report.other_languages[language.name] += 1

    if (workers or cores()) > 1 and sum(file.status.st_size for file in files) > _BYTES_FOR_PROCESSES:
        job = partial(_check_in_worker, detector.folder, threshold)
        for file, outcome in outcomes(job, files, workers=workers):
            report.add(_skipping(file, outcome.reason) if isinstance(outcome, Crash) else outcome)
    else:
        for file in files:
            report.add(_check_file(detector, threshold, file))
    report.results.sort()
    report.skipped.sort(key=lambda one: (one.path, one.line or 0))
    return report


def _runs_python(file: SourceFile) -> bool:
    try:
        with Path(file.location).open("rb") as stream:
            return bool(_SHEBANG.match(stream.read(200)))
    except OSError:
        return True  # so that it is listed as unreadable


_worker_detector = cache(Detector)


def _check_in_worker(folder: Path, threshold: float, file: SourceFile) -> Report:
    return _check_file(_worker_detector(folder), threshold, file)


def _skipping(file: SourceFile, reason: str) -> Report:
    return Report(skipped=[Skipped(file.path, reason)])


def _check_file(detector: Detector, threshold: float, file: SourceFile) -> Report:
    try:
        parsed = parse(file.read(), LANGUAGE, whole_file=True)
    except FlowsiftError as error:
        return _skipping(file, str(error))
    except OSError as error:
        return _skipping(file, unreadable(error))
    report = Report()
    sound = [function for function in functions(parsed) if not function.node.has_error]
    report.skipped += [Skipped(file.path, SYNTAX_ERROR, line) for line in _lost_lines(parsed, sound)]
    for function, count in _outermost(sound):
        start_line, _ = parsed.position(function.span.start)
        start = parsed.line_starts[start_line - 1]
        code = parsed.code[start : function.span.end]
        try:
            suspicion = detector.suspect(code)
        except FlowsiftError as error:
            report.skipped.append(Skipped(file.path, str(error), start_line))
            continue
        report.functions += count
        report.ignored += len(silenced_lines(code))
        if suspicion and suspicion[1] >= threshold:
            (offset, found, suggested), score = suspicion
            line, column = parsed.position(start + offset)
            where = function.name, start_line, code
            report.results.append(Alarm(file.path, line, column, found, suggested, score, *where))
    return report


def _lost_lines(parsed: Parsed, sound: list[Function]) -> list[int]:
    """Of the functions that have an error or were swallowed by one; failing that, of the first error."""
    if not parsed.has_errors:
        return []
    lines = {parsed.position(token.start)[0] for token in tokens(parsed.code) if token.text == "def"}
    lines -= {parsed.position(parsed.span(function.node).start)[0] for function in sound}
    return sorted(lines) or [parsed.position(error.start)[0] for error in parsed.error_spans()[:1]]


def _outermost(found: list[Function]) -> Iterator[tuple[Function, int]]:
    """Each with how many functions it comprises: an inner one shares the variables around it."""
    first = 0
    for at in range(1, len(found) + 1):
        if at == len(found) or found[at].span.start >= found[first].span.end:
            yield found[first], at - first
            first = at
