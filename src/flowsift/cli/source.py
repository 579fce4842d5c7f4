"""Source code for the terminal: line numbers, syntax colours, and what a reduction kept."""

from collections.abc import Iterable

from rich.console import RenderableType
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from flowsift.cli.console import printable

KEPT_STYLE = "not dim bold black on bright_yellow"
_LEXERS = {"c_sharp": "csharp"}  # where Pygments has another name
_CONTEXT = 2  # lines shown on each side of one with something kept


def render_source(
    code: str,
    language: str | None,
    first_line: int = 1,
    kept: Iterable[tuple[int, int]] = (),
    *,
    fold: bool = False,
    marks: bool = False,
) -> RenderableType:
    """The code with the `kept` spans highlighted.

    `fold` counts the lines far from any kept span instead of showing them. `marks` also puts
    carets under the spans, for output without colour.
    """
    code = printable(code)
    text = _coloured(code, language)
    carets = [character if character in "\t\n" else " " for character in code]
    for start, end in kept:
        text.stylize(KEPT_STYLE, start, end)
        carets[start:end] = (blank if blank in "\t\n" else "^" for blank in code[start:end])
    lines = text.split("\n")
    underlines = "".join(carets).split("\n")
    near = {
        row + offset
        for row, underline in enumerate(underlines)
        if "^" in underline
        for offset in range(-_CONTEXT, _CONTEXT + 1)
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    hidden = 0
    for row, line in enumerate([*lines, None]):
        if line is not None and fold and row not in near:
            hidden += 1
            continue
        if hidden:
            table.add_row("", Text(f"... {hidden:,} {'line' if hidden == 1 else 'lines'}", "dim"))
            hidden = 0
        if line is not None:
            line.expand_tabs(4)
            table.add_row(str(first_line + row), line)
            if marks and "^" in underlines[row]:
                table.add_row("", Text(underlines[row].expandtabs(4).rstrip()))
    return table


def _coloured(code: str, language: str | None) -> Text:
    if language is None:
        return Text(code)
    from pygments.lexers import get_lexer_by_name

    # Offsets must survive, so the lexer may neither strip lines nor expand tabs.
    lexer = get_lexer_by_name(
        _LEXERS.get(language, language), stripnl=False, ensurenl=False, startinline=True
    )
    coloured = Syntax(code, lexer, theme="ansi_dark", background_color="default").highlight(code)
    return Text(code, spans=coloured.spans)
