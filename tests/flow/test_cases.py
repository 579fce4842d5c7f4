"""The constructs of each language, in `cases/LANGUAGE.txt`. The expected edges are model-labelled.

A case is `== its name`, the code, and `-- ` with edges such as `x1,x2>x3`, where `x3` is the third word
`x` in the code. Every edge into a name that the line ends an edge at has to be listed; `>x` lists none.
"""

import re
from pathlib import Path

import pytest

from flowsift.flow import data_flow

ALSO = {"javascript": ["typescript", "tsx"], "typescript": ["tsx"], "c": ["cpp"]}


def cases():
    for path in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        for case in path.read_text("utf-8").split("\n== ")[1:]:
            name, code, expected = re.fullmatch(r"(.*?)\n(.*)\n-- (.*)", case, re.DOTALL).groups()
            for language in [path.stem, *ALSO.get(path.stem, [])]:
                yield pytest.param(language, code, expected, id=f"{language}: {name}")


def label(code, node):
    word = node.name.lstrip("$@")
    count = len(re.findall(rf"\b{word}\b", code[: node.end]))
    return f"{word}{count}"


@pytest.mark.parametrize(("language", "code", "expected"), list(cases()))
def test_case(language, code, expected):
    graph = data_flow(code, language)
    assert not graph.errors
    wanted, judged = set(), set()
    for group in expected.split():
        sources, targets = (side.split(",") for side in group.split(">"))
        wanted |= {f"{source}>{target}" for source in sources if source for target in targets}
        judged |= {target.rstrip("0123456789") for target in targets}
    labels = [label(code, node) for node in graph.nodes]
    found = {f"{labels[a]}>{labels[b]}" for a, b in graph.edges if labels[b].rstrip("0123456789") in judged}
    assert found == wanted, f"missing {sorted(wanted - found)}, false {sorted(found - wanted)}"
