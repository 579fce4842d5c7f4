import re

import pytest

from flowsift.flow import data_flow
from flowsift.flow.possible import possible_flow
from flowsift.flow.program import DEFINE, READ
from flowsift.syntax import parse

FUNCTIONS = [
    "def f(a, b):\n    if a:\n        c = b\n    else:\n        b = 1\n    return g(b, c)",
    "def f(a):\n    for b in a:\n        c = [d for d in b if a]\n        a += c\n    del b\n    return a",
    "def f(a):\n    def g(b):\n        return a + b\n    a = 2\n    c = lambda d: d + a\n    return 'é', c",
    "def f(a):\n    try:\n        b = h(a)\n    except E as c:\n        b = c\n    finally:\n        h(b)",
]


@pytest.mark.parametrize("code", FUNCTIONS)
def test_it_is_the_data_flow_of_every_renaming(code):
    flow = possible_flow(parse(code, "python"))
    for use in (at for at, action in flow.actions.items() if action == READ):
        for name in {code[at] for at in flow.actions}:
            graph = data_flow(code[:use] + name + code[use + 1 :])
            edges = [(graph.nodes[source].start, graph.nodes[target].start) for source, target in graph.edges]
            expected = {source for source, target in edges if target == use}
            assert {at for at, target in flow.reaching if target == use and code[at] == name} == expected


def test_only_local_variables_count():
    code = "@wraps(z)\ndef f(a):\n    global g\n    g = a.a\n    a += len(k=g)\n    return f"
    flow = possible_flow(parse(code, "python"))
    parameter, read, _, update = (found.start() for found in re.finditer(r"\ba\b", code))
    assert flow.actions == {parameter: DEFINE, read: READ, update: READ | DEFINE}
