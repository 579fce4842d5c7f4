"""A reduction in the terminal, while it runs and when it is done."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from textwrap import indent

from rich.console import Console
from rich.text import Text

from flowsift.cli.console import printable
from flowsift.cli.source import render_source
from flowsift.reduction import Progress, Reduction
from flowsift.reduction.report import caveats, headline, summary

UNFOLDED_LINES = 40


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    """One line on standard error that keeps itself up to date, if that is a terminal."""
    with Console(stderr=True).status("Asking the model about the original") as status:

        def update(progress: Progress) -> None:
            score = "" if progress.score is None else f", at {progress.score:.3g}"
            status.update(
                f"{progress.tokens_now:,} of {progress.tokens_before:,} tokens left{score}, "
                f"after {progress.calls:,} calls. Ctrl-C stops with the best so far."
            )

        yield update


def show(result: Reduction, alternatives_asked: int) -> None:
    console = Console(highlight=False)

    def say(sentence: str, style: str = "") -> None:
        console.print(Text(printable(sentence), style), soft_wrap=True)

    def quote(title: str, code: str) -> None:
        say(f"\n{title}", "bold")
        say(indent(code.rstrip() or "(the empty program)", "    "))

    say(headline(result) + "\n", "bold")
    fold = result.original.count("\n") > UNFOLDED_LINES
    marks = console.no_color or console.color_system is None
    console.print(render_source(result.original, result.language, 1, result.kept, fold=fold, marks=marks))
    quote("Reduced to", result.code)
    for other in result.alternatives:
        quote("Also minimal" + ("" if other.score is None else f", at {other.score:.3g}"), other.code)
    if len(result.alternatives) < alternatives_asked:
        say(f"\nFound {len(result.alternatives)} of the {alternatives_asked} other results asked for.")
    say(f"\n{summary(result)}")
    for caveat in caveats(result):
        say(caveat, "yellow")
