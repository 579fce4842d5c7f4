import gc
import random
import re
from pathlib import Path

import pytest

import flowsift
from flowsift import FlowsiftError
from flowsift.flow import Occurrence, data_flow, flow_of, limits
from flowsift.flow.limits import MAX_NESTING
from flowsift.flow.tables import table_of
from flowsift.syntax import LANGUAGES, parse

CASES = Path(__file__).parent / "cases"


def named_edges(graph):
    return [(graph.nodes[a].name, graph.nodes[b].name) for a, b in graph.edges]


def test_positions_count_characters_of_the_code_as_given():
    graph = flowsift.data_flow('function f($é) {\r\n\t$b = "世$é";\r\n}', language="php")
    assert graph.nodes == [
        Occurrence("$é", 1, 12, 11, 13),
        Occurrence("$b", 2, 2, 19, 21),
        Occurrence("$é", 2, 9, 26, 28),
    ]
    assert graph.edges == [(0, 2), (2, 1)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_empty_code_has_an_empty_graph(language):
    graph = data_flow("", language)
    assert (graph.nodes, graph.edges, graph.errors) == ([], [], [])


def test_a_syntax_error_is_reported_and_the_rest_is_analysed():
    code = "def f(a):\n    b = a\n    $$$\n    return b\n"
    graph = data_flow(code)
    assert named_edges(graph) == [("a", "a"), ("b", "b"), ("a", "b")]
    assert ["$" in code[start:end] for start, end in graph.errors] == [True]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("ruby", "def f(a)\n  b = a\n  g(b"),
        ("rust", "fn f(a: T) { let b = a; g(b "),
        ("java", "int f(int a) { int b = a; g(b "),
    ],
)
def test_a_function_that_is_cut_off_keeps_its_parameters(language, code):
    graph = data_flow(code, language)
    assert graph.errors
    assert {("a", "a"), ("a", "b")} <= set(named_edges(graph))


def test_the_class_around_a_bare_method_is_no_node():
    assert named_edges(data_flow("m(a) { return _.map(a); }", "javascript")) == [("a", "a")]


def test_operands_adds_literals_callees_and_members():
    parsed = parse("def f(a, o):\n    x = g(a.b, 'two words', 0)\n    o.m = a\n    return x", "python")
    plain, original = named_edges(flow_of(parsed)), named_edges(flow_of(parsed, operands=True))
    assert set(original) - set(plain) == {
        ("g", "x"),
        ("b", "x"),
        ("'two words'", "x"),
        ("0", "x"),
        ("a", "m"),
    }
    assert set(plain) < set(original)


@pytest.mark.parametrize(
    "expression",
    ["a + " * 20_000 + "a", "a && " * 5_000 + "a", "[" * 5_000 + "a" + "]" * 5_000, "a" + ".b()" * 5_000],
    ids=["sum", "conjunction", "brackets", "calls"],
)
def test_expressions_have_no_depth_limit(expression):
    graph = data_flow(f"function f(a) {{ x = {expression}; }}", "javascript")
    assert len(graph.edges) == 2 * expression.count("a")


def test_an_else_if_chain_is_not_nesting():
    count = MAX_NESTING + 1
    graph = data_flow(f"void f() {{ {'if (g()) x = 1; else ' * count} x = 2; h(x); }}", "java")
    assert len(graph.edges) == count + 1


def test_nesting_up_to_the_limit_works_and_beyond_it_is_refused():
    def loops(depth):
        return f"void f(int x) {{ {'while (g()) {' * depth} x = x; {'}' * depth} }}"

    assert data_flow(loops(MAX_NESTING - 1), "java").edges == [(0, 2), (1, 2), (2, 1)]
    with pytest.raises(FlowsiftError, match="2,000"):
        data_flow(loops(MAX_NESTING), "java")
    assert gc.isenabled()


def test_finally_inside_finally_does_not_multiply():
    code = f"void f(int x) {{ {'try { if (g()) return; } finally {' * 300} h(x); {'}' * 300} }}"
    assert data_flow(code, "java").edges == [(0, 1)]


@pytest.mark.parametrize("code", ["if a: x = 1\ng(x)\n" * 30, f"{'x, ' * 30} = g({'a, ' * 30})"])
def test_too_many_edges_are_refused(code, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EDGES", 100)
    with pytest.raises(FlowsiftError, match="edges"):
        data_flow(code)


def test_too_many_crossing_jumps_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MERGES", 1000)
    body = "".join(f"l{i}: g(x{i}); x{i} = 1; if (g()) goto l{i // 2};" for i in range(60))
    with pytest.raises(FlowsiftError, match="merge"):
        data_flow(f"void f() {{ {body} }}", "c")


def test_tables_name_only_kinds_that_a_grammar_has_and_each_once():
    known = {}
    for language in LANGUAGES.values():
        grammar = language.grammar
        kinds = map(grammar.node_kind_for_id, range(grammar.node_kind_count))
        known.setdefault(table_of(language), set()).update(kinds)
    for table, kinds in known.items():
        named = " ".join(table.rules).split()
        assert set(named) - kinds == set()
        assert len(named) == len(set(named))


@pytest.mark.parametrize("language", LANGUAGES)
def test_damaged_code_gives_a_well_formed_graph(language):
    rng = random.Random(language)
    samples = re.findall(r"\n== .*?\n(.*?)\n-- ", (CASES / f"{language}.txt").read_text("utf-8"), re.DOTALL)
    for _ in range(300):
        pieces = re.findall(r"\w+|\W", rng.choice(samples) + "\n" + rng.choice(samples))
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(pieces))
            pieces[at : at + rng.randint(0, 2)] = [rng.choice([*pieces, "é", *[""] * 20])]
        code = "".join(pieces)
        graph = flow_of(parse(code, language), operands=rng.random() < 0.3)
        assert all(node.name and code[node.start : node.end] == node.name for node in graph.nodes), code
        assert [node.start for node in graph.nodes] == sorted({node.start for node in graph.nodes}), code
        assert {end for edge in graph.edges for end in edge} == set(range(len(graph.nodes))), code
