"""`flowsift embed`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from flowsift.cli.console import SKIPS_NAMED, counted, notice, print_json, printable, report_skipped
from flowsift.errors import FlowsiftError

if TYPE_CHECKING:
    from flowsift.tasks.embed import Embedded

_SECONDS_BETWEEN_LINES = 10


def embed(
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A source tree, or a JSON Lines or Parquet file.")
    ],
    out: Annotated[Path, Option("--out", "-o", help="The .parquet or .npy file to write.")],
    model: Annotated[
        str | None, Option(help="A hub name, folder or checkpoint, not the bundled model.")
    ] = None,
    language: Annotated[
        str | None,
        Option(
            "--language", "-l", help="The language of every row ('text' for prose); in a tree, only this one."
        ),
    ] = None,
    field: Annotated[str | None, Option(help="The field that holds the code.")] = None,
    id_field: Annotated[str | None, Option(help="The field that holds the id.")] = None,
    device: Annotated[str, Option(help="cpu, cuda or cuda:N.")] = "cpu",
    workers: Annotated[int | None, Option(min=1, help="Processes. By default, one for each core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the counts as JSON.")] = False,
) -> None:
    """Write a vector for each function of a tree or a data set.

    Repeat the command to resume.

    \b
    Examples:
      flowsift embed path/to/repo -o vectors.npy
      flowsift embed functions.jsonl -l java -o vectors.parquet --scheduler tcp://head:8786
    """
    from flowsift.tasks import embed as task

    if workers and scheduler:
        raise FlowsiftError("--workers counts this machine's processes, so it cannot go with --scheduler")

    started = shown_at = time.monotonic()

    def show(done: "Embedded") -> None:
        nonlocal shown_at
        if (now := time.monotonic()) - shown_at >= _SECONDS_BETWEEN_LINES:
            notice(f"{done.rows:,} rows, {(done.rows - done.resumed) / (now - started):,.0f} a second")
            shown_at = now

    try:
        done = task.embed(
            source,
            out,
            model,
            language=language,
            field=field,
            id_field=id_field,
            device=device,
            workers=workers,
            scheduler=scheduler,
            progress=show,
        )
    except KeyboardInterrupt:
        notice("Interrupted. Repeat the command to resume.")
        raise
    if as_json:
        print_json(vars(done) | {"skipped": [entry._asdict() for entry in done.skipped]})
        return
    ids = f", and their ids to {task.ids_file(out)}" if out.suffix == ".npy" else ""
    print(printable(f"Wrote {counted(done.rows, 'vector')} of {done.dimension} numbers to {out}{ids}."))
    if done.resumed:
        notice(f"An earlier run had done {done.resumed:,} of them.")
    if done.plain_text and language is None:
        notice(f"Read {counted(done.plain_text, 'row')} as plain text, for want of a grammar.")
    report_skipped(done.skipped[:SKIPS_NAMED], done.left_out, "--json")
