"""`flowsift clones`."""

import gc
import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from flowsift.cli.console import counted, notice, overwrite_line, print_json
from flowsift.cli.options import Json
from flowsift.cli.outputs import check_outputs
from flowsift.cli.search import Tree
from flowsift.errors import FlowsiftError

if TYPE_CHECKING:
    from flowsift.tasks.clones import Group

_SHOWN, _EXPLAINED = 20, 5  # groups, unless -k says otherwise
_SECONDS_BETWEEN_LINES = 10  # of progress, in a log

Model = Annotated[
    str | None,
    Option(help="A folder from `train clones` or a clone checkpoint, in place of the bundled model."),
]
Explain = Annotated[bool, Option("--explain", help="Reduce both sides to what the match rests on.")]


def clones(
    path: Tree = Path(),
    quick: Annotated[
        bool, Option("--quick", help="Use no model: find all but the rewritten copies.")
    ] = False,
    k: Annotated[
        int | None,
        Option(
            "-k",
            min=1,
            help=f"How many groups to list. By default {_SHOWN}, all in JSON, {_EXPLAINED} with --explain.",
        ),
    ] = None,
    explain: Explain = False,
    min_tokens: Annotated[int, Option(min=5, help="Leave out functions with a shorter body.")] = 25,
    trivia: Annotated[bool, Option("--trivia", help="Compare accessors and the like too.")] = False,
    tests: Annotated[bool, Option("--tests", help="Also group test cases that are merely similar.")] = False,
    threshold: Annotated[
        float, Option(help="The least confidence in a rewritten copy, between 0 and 1. Less finds more.")
    ] = 0.4,
    language: Annotated[list[str] | None, Option("--language", "-l", help="Only this language.")] = None,
    include: Annotated[list[str] | None, Option(help="Only paths that match, as in .gitignore.")] = None,
    exclude: Annotated[list[str] | None, Option(help="No paths that match, as in .gitignore.")] = None,
    check: Annotated[bool, Option("--check", help="Exit with 1 if there is any group.")] = False,
    baseline: Annotated[
        Path | None, Option(help="Report only clones that this file lacks, and exit with 1 if there are any.")
    ] = None,
    update_baseline: Annotated[
        bool, Option("--update-baseline", help="Accept today's clones: write them to the --baseline file.")
    ] = False,
    sarif: Annotated[Path | None, Option(help="Write the findings here as SARIF.")] = None,
    html: Annotated[Path | None, Option(help="Write a side-by-side report here.")] = None,
    as_json: Json = False,
    model: Model = None,
) -> None:
    """Group duplicated functions, in one language or across them.

    Copies may be exact, renamed, edited or rewritten. The groups that would save most code come first.
    A comment with "flowsift: ignore-clone", in a function or just above it, marks a deliberate copy.

    \b
    Examples:
      flowsift clones path/to/repo --exclude vendor/ --html clones.html
      flowsift clones --baseline clones.json --update-baseline
      flowsift clones --baseline clones.json --sarif clones.sarif
    """
    gc.set_threshold(100_000)  # Nearly all that is made stays in use.
    from flowsift.cli import clone_output
    from flowsift.tasks.clones import Baseline, find_clones
    from flowsift.tasks.clones.groups import Options
    from flowsift.tasks.clones.loading import load_matcher

    if update_baseline and not baseline:
        raise FlowsiftError("--update-baseline needs --baseline, to name the file")
    if quick and model and not explain:
        raise FlowsiftError("--quick uses no model, so it cannot go with --model")
    check_outputs(sarif, html, baseline)
    options = Options(quick, min_tokens, trivia, tests, threshold)
    accepted = None
    if baseline and update_baseline:
        Baseline.check_replaceable(baseline)
    elif baseline:
        accepted = Baseline.load(baseline)
        accepted.check(options)
    matcher = load_matcher(model) if explain or not quick else None
    progress = _Progress()
    found = find_clones(
        path,
        matcher,
        **vars(options),
        language=language or (),
        include=include or (),
        exclude=exclude or (),
        workers=None,
        progress=progress,
    )
    if (check or baseline) and (language or include or exclude) and not (found.compared or found.left_out):
        raise FlowsiftError(f"the filters leave no function in {path} to check")
    known = 0
    if baseline and update_baseline:
        Baseline.of(found).save(baseline)
        notice(f"Wrote {counted(len(found.groups), 'group')} to {baseline}.")
    elif accepted:
        new = [group for group in accepted.mark(found).groups if group.is_new]
        known, found = len(found.groups) - len(new), replace(found, groups=new)
    listed = k or (_EXPLAINED if explain else len(found.groups) if as_json else _SHOWN)
    if explain and matcher:
        from flowsift.tasks.clones.explain import explain_group

        explained: list[Group] = []
        for group in (top := found.groups[:listed]):
            progress("Explaining", len(explained), len(top))
            explained.append(explain_group(matcher, group))
        progress("Explaining", len(top), len(top))
        found = replace(found, groups=explained + found.groups[listed:])

    folder = path if path.is_dir() else path.parent
    if sarif:
        sarif.write_text(json.dumps(clone_output.as_sarif(found, folder), indent=1) + "\n")
    if html:
        from flowsift.cli.clone_report import report

        html.write_text(report(found, path.resolve().name, known), encoding="utf-8", errors="replace")
    if as_json:
        print_json(clone_output.as_json(found, listed, known))
    else:
        clone_output.show(found, listed, known, folder)
    if found.groups and (check or accepted) and not update_baseline:
        raise Exit(1)


class _Progress:
    """One line that changes, on a terminal; a line now and then, in a log."""

    def __init__(self) -> None:
        self._shown_at = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        line = f"{stage}: {done:,} of {total:,}"
        if sys.stderr.isatty():
            overwrite_line(line, erase=done >= total)
        elif time.monotonic() - self._shown_at >= _SECONDS_BETWEEN_LINES:
            notice(line)
            self._shown_at = time.monotonic()
