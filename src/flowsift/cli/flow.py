"""`flowsift flow`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flowsift.cli.console import notice, print_json
from flowsift.cli.outputs import check_outputs
from flowsift.errors import FlowsiftError

_ERRORS_NAMED = 5


def flow(
    file: Annotated[Path, Argument(metavar="FILE", help="A whole source file, or one bare function.")],
    language: Annotated[
        str | None, Option("--language", "-l", help="The language, if the file's ending does not tell.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the nodes and edges as JSON.")] = False,
    out: Annotated[
        Path | None, Option("--out", "-o", help="Write a picture: a .svg, .html or .dot file.")
    ] = None,
) -> None:
    """Show where each variable's value comes from.

    Example: flowsift flow parser.py -o parser.html
    """
    from flowsift.cli import flow_display as display
    from flowsift.flow import flow_of
    from flowsift.syntax import language_of, parse
    from flowsift.text import read_code

    if out and out.suffix.lower() not in display.FORMATS:
        raise FlowsiftError(f"{out}: the name must end in one of {', '.join(display.FORMATS)}")
    code = read_code(file)
    check_outputs(out, inputs=[file])
    chosen = language or language_of(file)
    if chosen is None:
        raise FlowsiftError(f"{file}: cannot tell the language from the name; pass --language")

    parsed = parse(code, chosen)
    graph = flow_of(parsed)
    errors = [(parsed.position(start), parsed.position(end)) for start, end in graph.errors]
    if errors:
        places = ", ".join(f"{line}:{column}" for (line, column), _ in errors[:_ERRORS_NAMED])
        more = f" and {len(errors) - _ERRORS_NAMED:,} more places" if len(errors) > _ERRORS_NAMED else ""
        notice(f"{file}: syntax error at {places}{more}; this is the graph of what parses")
    if out:
        out.write_text(display.FORMATS[out.suffix.lower()](graph, code, file.name), encoding="utf-8")
        notice(f"wrote {out}: {display.summary(graph)}")
    if as_json:
        print_json(
            {
                "nodes": [{"name": n.name, "line": n.line, "column": n.column} for n in graph.nodes],
                "edges": graph.edges,
                "errors": [
                    {"line": start[0], "column": start[1], "end_line": end[0], "end_column": end[1]}
                    for start, end in errors
                ],
            }
        )
    elif not out:
        print(display.as_text(graph, code))
