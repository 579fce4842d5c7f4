"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import io
import sys
from typing import Annotated

import typer

from flowsift.cli.audit import audit
from flowsift.cli.clones import clones
from flowsift.cli.compare import compare
from flowsift.cli.console import notice
from flowsift.cli.corpus import corpus
from flowsift.cli.embed import embed
from flowsift.cli.flow import flow
from flowsift.cli.generate import refine, translate
from flowsift.cli.misuse import misuse
from flowsift.cli.name import name
from flowsift.cli.reduce import reduce
from flowsift.cli.search import index, mcp, search
from flowsift.cli.training import evaluate, train
from flowsift.errors import FlowsiftError

app = typer.Typer(
    help="Code models that show their evidence.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("flowsift", version("flowsift"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


app.command()(search)
app.command()(index)
app.command()(mcp)
app.command()(flow)
app.command()(embed)
app.command()(clones)
app.command()(compare)
app.command()(translate)
app.command()(refine)
app.command()(name)
app.command()(misuse)
app.command()(reduce)
app.command()(audit)
app.command()(corpus)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="eval")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="flowsift")
    except (FlowsiftError, OSError) as error:
        named_file = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if named_file else str(error)  # type: ignore[union-attr]
        notice("flowsift: " + " ".join(message.splitlines()))
        sys.exit(2)
