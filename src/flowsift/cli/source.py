"""Source code for the terminal: line numbers, syntax colours, and what a reduction kept."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.syntax import Syntax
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
    text = _coloured(printable(code), language)
    for start, end in kept:
        text.stylize(KEPT_STYLE, start, end)
    return _Listing(list(text.split("\n")), first_line, fold, marks)


@dataclass(frozen=True)
class _Listing:
    lines: list[Text]
    first_line: int
    fold: bool
    marks: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        digits = len(str(self.first_line + len(self.lines) - 1))
        margin = " " * (digits + 2)
        marked = [row for row, line in enumerate(self.lines) if _kept_in(line)]
        near = {row + offset for row in marked for offset in range(-_CONTEXT, _CONTEXT + 1)}
        for shown, group in groupby(range(len(self.lines)), lambda row: row in near or not self.fold):
            rows = list(group)
            if not shown:
                yield Text(f"{margin}... {len(rows):,} {'line' if len(rows) == 1 else 'lines'}", "dim")
                continue
            for row in rows:
                number = Text(f"{self.first_line + row:>{digits}}  ", "dim")
                for part in self.lines[row].wrap(
                    console, max(options.max_width - len(margin), 1), tab_size=4
                ):
                    numbered = Text.assemble(number, part)
                    numbered.rstrip()
                    yield numbered
                    if self.marks and _kept_in(part):
                        yield Text(margin + _carets(part))
                    number = Text(margin)


def _kept_in(line: Text) -> set[int]:
    return {at for start, end, style in line.spans if style == KEPT_STYLE for at in range(start, end)}


def _carets(line: Text) -> str:
    kept = _kept_in(line)
    return "".join(" ^"[at in kept] * cell_len(character) for at, character in enumerate(line.plain)).rstrip()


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
