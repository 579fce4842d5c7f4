"""`flowsift corpus`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flowsift.cli.console import notice, print_json


def corpus(
    projects: Annotated[list[Path], Argument(metavar="DIR...", help="Source trees, one project each.")],
    out: Annotated[Path, Option("--out", "-o", help="The folder to write.")],
    valid: Annotated[list[Path] | None, Option(help="A project to validate on. Repeat for more.")] = None,
    test: Annotated[list[Path] | None, Option(help="A project to test on. Repeat for more.")] = None,
    exclude: Annotated[
        list[Path] | None,
        Option(help="A source tree or data file: drop whatever is close to it. Repeat for more."),
    ] = None,
    per_project: Annotated[
        int | None, Option(min=1, help="Take at most so many functions from each.")
    ] = None,
    language: Annotated[list[str] | None, Option(help="Take this language only. Repeat for more.")] = None,
    unfiltered: Annotated[
        bool,
        Option(
            "--unfiltered", help="Keep every function that parses: tests, constructors and one-liners too."
        ),
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the counts as JSON.")] = False,
) -> None:
    """Turn source trees into training data.

    Example: flowsift corpus ~/src/api ~/src/web -o corpus
    """
    from flowsift.training.corpus import MANIFEST, PARTS, build_corpus

    summary = build_corpus(
        projects,
        out,
        valid=valid or (),
        test=test or (),
        exclude=exclude or (),
        per_project=per_project,
        languages=language or (),
        unfiltered=unfiltered,
        on_project=lambda name: notice(f"reading {name}"),
    )
    if as_json:
        print_json(vars(summary))
        return
    for part in reversed(PARTS):
        found, documented = summary.functions[part].total(), summary.documented[part].total()
        print(f"{part:5} {found:9,} functions, {documented:,} documented")
    print(f"split by {summary.split_by}")
    for reason, count in summary.dropped.most_common():
        print(f"dropped {count:,}: {reason}")
    if summary.skipped:
        print(f"skipped {len(summary.skipped):,} files, named in {out / MANIFEST}")
