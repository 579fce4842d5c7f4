"""An audit in the terminal, while it runs and when it is done."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from flowsift.audit import Audit, Progress
from flowsift.audit.report import caveats, headline, summary_rows
from flowsift.audit.shortcuts import Flips
from flowsift.cli.console import notice, printable

_SHORTCUTS_SHOWN = 8
_CELL = 40  # characters
_SECONDS_BETWEEN_LINES = 30


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    """A line on standard error that keeps itself up to date; in a log, a new one now and then."""
    console, shown_at, failed = Console(stderr=True), time.monotonic(), 0
    with console.status("Loading the programs and the model") as status:

        def update(progress: Progress) -> None:
            nonlocal shown_at, failed
            failed += bool(progress.failure)
            if progress.failure and failed == 1:  # it may be a mistake that will fail them all
                reason = " ".join(progress.failure.reason.split())
                notice(f"Going on after a failure on {progress.failure.id}: {reason}")
            what = "programs" if progress.stage == "programs" else "trials of shortcuts"
            status.update(
                line := f"{progress.done:,} of {progress.total:,} {what}"
                + f", {failed:,} failed" * bool(failed)
            )
            if not console.is_terminal and time.monotonic() - shown_at > _SECONDS_BETWEEN_LINES:
                notice(line)
                shown_at = time.monotonic()

        yield update


def show(audit: Audit) -> None:
    console = Console(highlight=False)

    def say(sentence: str, style: str = "") -> None:
        console.print(Text(printable(sentence), style), soft_wrap=True)

    say(headline(audit) + (f" An earlier run had done {audit.resumed:,}." if audit.resumed else ""), "bold")
    console.print(_table(summary_rows(audit), texts=1))
    confirmed = sum(shortcut.confirmed for shortcut in audit.shortcuts)
    say(
        f"\nShortcuts, by predictions flipped: {confirmed} confirmed of {len(audit.shortcuts)} tested.",
        "bold",
    )
    if audit.shortcuts:
        rows = [
            [
                one.suspect.token,
                one.suspect.outcome,
                *_flips(one.planted),
                *_flips(one.renamed),
                "yes" if one.confirmed else "no",
            ]
            for one in audit.shortcuts[:_SHORTCUTS_SHOWN]
        ]
        titles = ["Token", "Label", "Planted", "Control", "Renamed", "Control", "Confirmed"]
        console.print(_table([titles, *rows], texts=2))
    say("")
    for caveat in caveats(audit):
        say(" ".join(caveat.split()), "yellow")
    say(f"Report: {audit.report}")


def _flips(tally: Flips) -> list[str]:
    return [f"{count}/{tally.trials}" if tally.trials else "" for count in (tally.flips, tally.control_flips)]


def _table(rows: Sequence[Sequence[str]], texts: int) -> Table:
    """The first row has the titles, and the first `texts` columns are no numbers."""
    columns = (
        Column(title, justify="left" if place < texts else "right", overflow="fold")
        for place, title in enumerate(rows[0])
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows[1:]:
        table.add_row(*(Text(printable(_shortened(cell))) for cell in row))
    return table


def _shortened(cell: str) -> str:
    line = " ".join(cell.split())
    return line if len(line) <= _CELL else line[: _CELL - 3] + "..."
