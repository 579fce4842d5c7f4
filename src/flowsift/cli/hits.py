"""Search hits for the terminal."""

from pathlib import Path

from rich.console import Console, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text

from flowsift.cli.console import printable
from flowsift.cli.source import render_source
from flowsift.index.filetypes import has_lexer
from flowsift.tasks.search import Evidence, Hit

_LINES_SHOWN = 10


def show_hits(hits: list[Hit], folder: Path) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 160
    in_colour = console.color_system is not None and not console.no_color
    for place, hit in enumerate(hits, 1):
        console.print(_heading(place, hit, folder / hit.path), soft_wrap=True)
        language = hit.language if in_colour and has_lexer(hit.language) else None
        if evidence := hit.evidence:
            source = render_source(
                hit.code, language, hit.code_line, evidence.kept, fold=True, marks=not in_colour
            )
            _print(console, source)
            _print(console, _reasons(hit, evidence))
        else:
            lines = hit.code.split("\n")
            first = max(0, min(hit.line - hit.code_line, len(lines) - _LINES_SHOWN))
            shown = lines[first : first + _LINES_SHOWN]
            _print(console, render_source("\n".join(shown), language, hit.code_line + first))
            if (last := hit.code_line + first + len(shown) - 1) < hit.end_line:
                console.print(f"{'...':>{len(str(last))}}  to line {hit.end_line}", style="dim")
        console.print()


def _print(console: Console, table: RenderableType) -> None:
    """Without the spaces that a table pads its rows with."""
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def _heading(place: int, hit: Hit, file: Path) -> Text:
    link = Style(bold=True, color="magenta", link=file.absolute().as_uri())
    name = ".".join(filter(None, (hit.scope, hit.name)))
    return Text.assemble(
        f"{place}. ",
        (printable(f"{file}:{hit.line}").replace("\n", " "), link),
        (printable(f"  {name}") if name else "", "bold"),
        (f"  {hit.score:.2f}", "dim"),
    )


def _reasons(hit: Hit, evidence: Evidence) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    table.add_column(overflow="fold")
    checked = "1-minimal" if evidence.minimal else "not minimal"
    table.add_row("evidence", Text(printable(" ".join(evidence.code.split())), "bold"))
    table.add_row(
        "",
        f"{evidence.tokens_after} of {evidence.tokens_before} tokens keep it in the model's "
        f"top {evidence.model_place} of {evidence.candidates} (model score {evidence.score_before:.2f} -> "
        f"{evidence.score_after:.2f}; {checked}, {evidence.calls} calls)",
    )
    parts = [
        f"{signal} {added:+.2f}"
        + (f" ({', '.join(words[:6])})" if (words := hit.matched.get(signal)) else "")
        for signal, added in hit.signals.items()
        if abs(added) >= 0.005
    ]
    table.add_row("score", Text(printable(", ".join(parts))))
    return table
