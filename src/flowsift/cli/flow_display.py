"""A data-flow graph as terminal text, as DOT, and drawn onto its source."""

import json
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import groupby

from flowsift.cli.console import printable
from flowsift.flow import Graph, Occurrence


def summary(graph: Graph) -> str:
    counts = {"node": len(graph.nodes), "edge": len(graph.edges), "unparsed region": len(graph.errors)}
    shown = [(noun, count) for noun, count in counts.items() if count or noun in ("node", "edge")]
    return ", ".join(f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in shown)


def as_text(graph: Graph, code: str) -> str:
    """The lines that have a node, and under each where its values come from."""
    sources = defaultdict(list)
    for source, target in graph.edges:
        sources[graph.nodes[target]].append(_label(graph.nodes[source]))
    lines, rows = code.split("\n"), []
    width = len(str(graph.nodes[-1].line)) if graph.nodes else 0
    for number, nodes in groupby(graph.nodes, key=lambda node: node.line):
        rows.append(f"{number:{width}} | {lines[number - 1].expandtabs(4).rstrip()}")
        fed = [node for node in nodes if node in sources]
        column = max((len(_label(node)) for node in fed), default=0)
        rows += [f"{'':{width}} :   {_label(node):{column}} <- {', '.join(sources[node])}" for node in fed]
    return printable("\n".join([*rows, summary(graph)]))


def as_dot(graph: Graph, code: str, title: str) -> str:
    rows = [f"digraph {_quoted(title)} {{", '  node [shape=box, style=rounded, fontname="monospace"];']
    rows += [f"  {index} [label={_quoted(_label(node))}];" for index, node in enumerate(graph.nodes)]
    rows += [f"  {source} -> {target};" for source, target in graph.edges]
    return "\n".join([*rows, "}\n"])


def _as_picture(template: str, graph: Graph, code: str, title: str) -> str:
    from jinja2 import Environment, PackageLoader

    from flowsift.cli.flow_picture import lay_out

    environment = Environment(
        loader=PackageLoader("flowsift.cli"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(template).render(
        picture=lay_out(graph, code), title=printable(title), summary=summary(graph)
    )


def _label(node: Occurrence) -> str:
    return f"{node.name}@{node.line}:{node.column}"


def _quoted(text: str) -> str:
    return json.dumps(printable(text), ensure_ascii=False)


FORMATS: dict[str, Callable[[Graph, str, str], str]] = {
    ".svg": partial(_as_picture, "flow.svg"),
    ".html": partial(_as_picture, "flow.html"),
    ".dot": as_dot,
}
