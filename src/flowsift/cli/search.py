"""`flowsift search`, `flowsift index` and `flowsift mcp`."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from flowsift.cli.console import (
    SKIPS_NAMED,
    counted,
    notice,
    overwrite_line,
    print_json,
    printable,
    report_skipped,
)
from flowsift.cli.options import Json
from flowsift.errors import FlowsiftError, require_extra

if TYPE_CHECKING:
    from flowsift.tasks.search import Index


Tree = Annotated[Path, Argument(help="A folder, or one file.")]
Model = Annotated[str | None, Option(help="A model tuned for search: a folder, a checkpoint or a hub name.")]


def search(
    query: Annotated[str, Argument(help="Words, a name or a piece of code; - reads it from standard input.")],
    path: Tree = Path(),
    k: Annotated[int, Option("-k", help="How many hits.")] = 10,
    explain: Annotated[bool, Option("--explain", help="Show why each hit has its place.")] = False,
    language: Annotated[list[str] | None, Option("--language", "-l", help="Only this language.")] = None,
    include: Annotated[
        list[str] | None, Option("--include", "--path", help="Only paths that match, as in .gitignore.")
    ] = None,
    exclude: Annotated[list[str] | None, Option(help="No paths that match, as in .gitignore.")] = None,
    grep: Annotated[bool, Option("--grep", help="Print path:line:text, for editors.")] = False,
    as_json: Json = False,
    model: Model = None,
) -> None:
    """Find code by what it does, by its name, or by a piece like it.

    The tree is indexed on first use, in your cache folder, and the index refreshes itself.
    Filters may be repeated.

    \b
    Examples:
      flowsift search "parse a date from a mail header" path/to/repo --explain
      flowsift search HTTPAdapter -l python --exclude tests/ --grep
    """
    from flowsift.text import decode

    if grep and (as_json or explain):
        raise FlowsiftError("--grep prints one line a hit, so it cannot go with --json or --explain")
    index = _open(path, model)
    text = decode(sys.stdin.buffer.read()) if query == "-" else query
    hits = index.search(
        text, k, explain=explain, language=language or (), include=include or (), exclude=exclude or ()
    )
    if as_json:
        skipped = [entry._asdict() for entry in index.skipped]
        print_json({"results": [hit.as_json() for hit in hits], "skipped": skipped})
        return
    folder = path if path.is_dir() else path.parent
    if grep:
        for hit in hits:
            line = hit.code.split("\n")[hit.line - hit.code_line].strip()[:200]
            print(printable(f"{folder / hit.path}:{hit.line}:{line}").replace("\n", " "))
    else:
        from flowsift.cli.hits import show_hits

        show_hits(hits, folder)
    report_skipped(index.skipped[:SKIPS_NAMED], len(index.skipped), "`flowsift index`")
    if not hits:
        filtered = " with these filters" if language or include or exclude else ""
        notice(f"No source file to search in {path}{filtered}.")


def index(
    path: Tree = Path(),
    full: Annotated[
        bool, Option("--full", help="Also encode every chunk, so that no search has to.")
    ] = False,
    clear: Annotated[bool, Option("--clear", help="Delete the tree's index instead.")] = False,
    as_json: Json = False,
    model: Model = None,
) -> None:
    """Build or clear the index of a tree ahead of time.

    \b
    Example:
      flowsift index path/to/repo
    """
    if clear:
        from flowsift.index.store import clear_store

        clear_store(Path(os.path.realpath(path)))
        if as_json:
            print_json({"cleared": str(path)})
        else:
            print(printable(f"Cleared the index of {path}."))
        return
    done = _open(path, model).refresh(encode=full)
    if as_json:
        print_json(done._asdict() | {"skipped": [entry._asdict() for entry in done.skipped]})
    else:
        print(f"{counted(done.files, 'file')} in the index; {done.files_read:,} read just now.")
        report_skipped(done.skipped, len(done.skipped), "--json")


def mcp(
    folders: Annotated[
        list[Path] | None, Argument(help="The folders that agents may search; by default the current one.")
    ] = None,
    model: Model = None,
) -> None:
    """Serve search, similar code and explanations to agents.

    It speaks MCP, on standard input and output.

    \b
    Example:
      flowsift mcp path/to/repo
    """
    require_extra("mcp", "flowsift mcp")
    from flowsift.cli.mcp_server import build_server

    build_server(folders or [Path()], model).run()


def _open(path: Path, model: str | None) -> "Index":
    # Together these take a fifth off the time of a search: the collector has little to find in so short a
    # life, and numpy's threads would only take a core from the model.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from flowsift.tasks.search import Index

    return Index(path, model, workers=None, progress=_show_progress if sys.stderr.isatty() else None)


def _show_progress(done: int, total: int) -> None:
    overwrite_line(f"Indexing: {done:,} of {total:,} files", erase=done >= total)
