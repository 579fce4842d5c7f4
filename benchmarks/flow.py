"""Check and time the data flow.

    python benchmarks/flow.py conformance FOLDER     labelled cases, real functions, speed against parsing
    python benchmarks/flow.py trees FOLDER...        every source file below the folders
    python benchmarks/flow.py scaling                time against length and nesting

Times are CPU seconds of this process.
"""

import gzip
import json
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tree_sitter
import typer

from flowsift import FlowsiftError
from flowsift.flow import data_flow, flow_of
from flowsift.syntax import functions, language_of, parse
from flowsift.text import read_text

_INSTALLED = {"site-packages", "node_modules"}

app = typer.Typer(help=__doc__, pretty_exceptions_enable=False, rich_markup_mode=None)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def wrong_edges(case: dict) -> list[str]:
    graph = data_flow(case["code"], case["language"])
    names = [f"{node.name}@{node.line}:{node.column}" for node in graph.nodes]
    edges = [[names[source], names[target]] for source, target in graph.edges]
    missing = [f"missing {edge}" for edge in case["must"] if edge not in edges]
    return missing + [f"false {edge}" for edge in case["must_not"] if edge in edges]


def compare_with_parsing(language: str, codes: list[str]) -> tuple[float, float]:
    """The bare parse is tree-sitter alone, on bytes that are already in the right frame."""
    parsed = [parse(code, language) for code in codes]
    parser = tree_sitter.Parser(parsed[0].language.grammar)
    bare = seconds(lambda: all(parser.parse(each.source) for each in parsed), 7)
    whole = seconds(lambda: all(data_flow(code, language) for code in codes), 7)
    edges = sum(len(flow_of(each).edges) for each in parsed)
    print(f"{language:11} {len(codes):9} {edges:7} {bare * 1e3:9.1f} {whole * 1e3:13.1f} {whole / bare:6.1f}")
    return bare, whole


@app.command()
def conformance(folder: Path) -> None:
    cases = [json.loads(line) for line in (folder / "flow-cases.jsonl").read_text("utf-8").splitlines()]
    failed = {case["id"]: wrong for case in cases if (wrong := wrong_edges(case))}
    print(f"{len(cases) - len(failed)} of {len(cases)} cases pass", *failed.items(), sep="\n")
    codes = defaultdict(list)
    with gzip.open(folder / "reference-graphs.jsonl.gz", "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            codes[record["language"]].append(record["code"])
    print("language    functions   edges  parse ms  data_flow ms  ratio")
    bare, whole = map(sum, zip(*(compare_with_parsing(*group) for group in codes.items()), strict=True))
    print(f"{'all':29} {bare * 1e3:9.1f} {whole * 1e3:13.1f} {whole / bare:6.1f}")


@app.command()
def trees(folders: list[Path], every: int = 1, each_function: bool = False) -> None:
    """Analyse every EVERY-th file whole, and with --each-function its functions alone too."""
    totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    paths = sorted(
        path
        for folder in folders
        for path in folder.rglob("*")
        if language_of(path) and path.is_file() and not _INSTALLED & set(path.relative_to(folder).parts)
    )
    for path in paths[::every]:
        language = language_of(path)
        total = totals[language.name]
        try:
            code = read_text(path)
            start = time.process_time()
            parsed = parse(code, language, whole_file=True)
            middle = time.process_time()
            graph = flow_of(parsed)
            total["flow s"] += time.process_time() - middle
            total["parse s"] += middle - start
            total["files"] += 1
            total["with syntax errors"] += bool(graph.errors)
            total["edges"] += len(graph.edges)
            for function in functions(parsed) if each_function else []:
                data_flow(code[function.span.start : function.span.end], language)
                total["functions"] += 1
        except FlowsiftError as error:
            print(f"refused {path}: {error}")
    for name, total in totals.items():
        ratio = 1 + total["flow s"] / total["parse s"]
        print(
            f"{name:11}",
            *(f"{key} {round(value, 2):,.10g};" for key, value in total.items()),
            f"ratio {ratio:.1f}",
        )


def repeated(template: str, count: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(count))


SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "straight line": (2000, lambda n: repeated("x = x + a;\n", n)),
    "branches, n variables": (
        2000,
        lambda n: repeated("let v# = a; if (a) v# = 1;\n", n) + repeated("g(v#);\n", n),
    ),
    "one try, n variables": (
        2000,
        lambda n: f"try {{{repeated('v# = g();', n)}}} catch {{{repeated('g(v#);', n)}}}",
    ),
    "one loop, n breaks": (
        2000,
        lambda n: f"while (a) {{{repeated('v# = a; if (g(v#)) break;', n)}}}{repeated('g(v#);', n)}",
    ),
    "switch, n cases": (
        2000,
        lambda n: f"switch (a) {{{repeated('case #: v# = a; break;', n)}}}{repeated('g(v#);', n)}",
    ),
    "else-if chain": (2000, lambda n: repeated("if (a == #) v# = a; else ", n) + ";" + repeated("g(v#);", n)),
    "closures": (2000, lambda n: repeated("g(() => x + a);\n", n) + "x = 1;"),
    "sum of n terms": (2000, lambda n: "x = " + "a + " * n + "a;"),
    "nested loops": (150, lambda n: repeated("for (let i# = 0; i# < a; i#++) {", n) + "x = x + a;" + "}" * n),
    "nested finally": (150, lambda n: "try { g(a); } finally {" * n + "x = a;" + "}" * n),
    "nested closures": (150, lambda n: repeated("g(p# => { g(p#, a);", n) + "});" * n),
    "nested branches, n variables": (
        150,
        lambda n: repeated("if (a) { v# = a;", n) + "}" * n + repeated("g(v#);", n),
    ),
}


@app.command()
def scaling() -> None:
    print(f"{'JavaScript shape':30}     n      ms  ms at 10 n  growth")
    for shape, (size, body) in SHAPES.items():
        codes = [f"function f(a) {{ let x = 0; {body(n)} return x; }}" for n in (size, 10 * size)]
        small, large = (seconds(partial(data_flow, code, "javascript"), 2) for code in codes)
        print(f"{shape:30} {size:5} {small * 1e3:7.1f} {large * 1e3:11.1f} {large / small:7.1f}")


if __name__ == "__main__":
    app()
