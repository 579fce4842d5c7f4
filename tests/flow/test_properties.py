"""Random programs, against two references that share nothing with the analysis."""

import random
from contextlib import suppress

import pytest

from flowsift.flow import data_flow


def line_edges(code, language):
    graph = data_flow(code, language)
    assert not graph.errors
    return {(graph.nodes[a].line, graph.nodes[b].line) for a, b in graph.edges if graph.nodes[b].name in "xy"}


def python_block(rng, depth, in_loop, exceptions):
    def clause(head, looping=in_loop):
        return [head, *("    " + line for line in python_block(rng, depth - 1, looping, exceptions))]

    def maybe(head):
        return clause(head) if rng.random() < 0.4 else []

    lines = []
    for _ in range(rng.randint(1, 3)):
        name = rng.choice("xy")
        match rng.choice(["set", "use"] * 2 + ["if", "while", *["try"] * exceptions] * (depth > 0)):
            case "set":
                lines.append(f"{name} = line(LINE)")
            case "use":
                lines.append(f"use(LINE, {name})")
            case "if":
                lines += clause("if pick():") + maybe("elif pick():") + maybe("else:")
            case "while":
                lines += clause("while pick():", True) + maybe("else:")
            case "try":
                handlers = clause("except KeyError:") + maybe("else:") if rng.random() < 0.6 else []
                lines += clause("try:") + handlers + (maybe("finally:") if handlers else clause("finally:"))
    if rng.random() < 0.25:
        lines.append(
            rng.choice(["return", *["break", "continue"] * in_loop, *["raise KeyError"] * exceptions])
        )
    return lines


def observed_edges(code, rng, exceptions):
    """Run the function along many random paths. Each variable holds the line that set it."""
    seen = set()

    def line(number):
        if exceptions and rng.random() < 0.15:
            raise KeyError
        return number

    names = {"line": line, "pick": lambda: rng.random() < 0.5, "use": lambda at, x: seen.add((x, line(at)))}
    exec(code, names)
    for _ in range(3000):
        with suppress(KeyError):
            names["f"](1, 1)
    return seen


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("exceptions", [False, True])
def test_edges_are_what_python_does(exceptions):
    for seed in range(150):
        rng = random.Random(seed)
        body = [*python_block(rng, 2, False, exceptions), "use(LINE, x)", "use(LINE, y)"]
        lines = ["def f(x, y):", *("    " + line for line in body)]
        code = "\n".join(line.replace("LINE", str(number)) for number, line in enumerate(lines, 1))
        found, seen = line_edges(code, "python"), observed_edges(code, rng, exceptions)
        assert seen <= found, code
        if not exceptions:  # the analysis lets any statement raise, and a run only some
            reached = {use for _, use in seen}
            assert {edge for edge in found if edge[1] in reached} == seen, code


def test_any_tangle_of_gotos_gives_the_textbook_answer():
    for seed in range(400):
        rng = random.Random(seed)
        lines = range(2, rng.randint(5, 22))
        kinds = {
            line: rng.choice(["x = 1;", "g(x);", "if (g()) goto L{};"] * 4 + ["goto L{};"]) for line in lines
        }
        targets = {line: rng.choice(lines) for line in lines}
        body = [f"L{line}: {kinds[line].format(targets[line])}" for line in lines]
        code = "\n".join(["void f(int x) {", *body, "}"])

        states, pending = set(), [(2, 1)]  # a line, and the definition that holds before it
        while pending:
            line, definition = state = pending.pop()
            if line in lines and state not in states:
                states.add(state)
                if "goto" in kinds[line]:
                    pending.append((targets[line], definition))
                if not kinds[line].startswith("goto"):
                    pending.append((line + 1, line if "=" in kinds[line] else definition))

        reached = {line for line, _ in states}
        found = {edge for edge in line_edges(code, "c") if edge[1] in reached}
        assert found == {(definition, line) for line, definition in states if kinds[line] == "g(x);"}, code
