import inspect
import textwrap
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowsift import FlowsiftError
from flowsift.flow import closures
from flowsift.tasks.misuse import slots
from flowsift.tasks.misuse.inputs import inputs
from flowsift.tasks.misuse.reading import MAX_SLOTS, read

PLAIN = "def f(a, b):\n    c, d = g(a, key=[b, 1])\n    if c is None:\n        return 'x y'\n    return d\n"
REAL = [
    inspect.getsource(function)
    for module in (closures, slots)
    for function in vars(module).values()
    if inspect.isfunction(function) and function.__module__ == module.__name__
]


def assert_read_alike(first, second):
    for one, other in zip(inputs([first], True), inputs([second], True), strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize(
    "code",
    [
        PLAIN.replace("c is None", "(c is None)").replace("return d", "return (d)"),
        PLAIN.replace("g(a, key=[b, 1])", "g(\n  a,  # it's a, b\n  key=[b, 1,],\n)"),
        PLAIN.replace("    c, d =", '    """Reads a.\n\n    And b."""\n\n    c, d = \\\n'),
        PLAIN.replace("    ", "\t").replace("'x y'", '"x y" "z"'),
        textwrap.indent(PLAIN, "        "),
    ],
)
def test_formatting_makes_no_difference(code):
    assert_read_alike(read(code), read(PLAIN))


@pytest.mark.parametrize("code", REAL, ids=lambda code: code.split("(")[0])
def test_a_planted_bug_leaves_no_trace_that_a_written_one_would_not(code):
    reading, random = read(code), Random(0)
    plain_uses = [use for use, slot in enumerate(reading.uses) if slot not in reading.definitions]
    for use in random.sample(plain_uses, min(len(plain_uses), 4)):
        variable = random.randrange(len(reading.variables))
        start = reading.starts[reading.uses[use]]
        rest = code[start:].removeprefix(reading.variables[reading.used[use]])
        assert_read_alike(
            reading.with_use(use, variable), read(code[:start] + reading.variables[variable] + rest)
        )


def test_uses_are_found_in_f_strings_but_not_in_attributes_or_keywords():
    code = "def f(größe, b):\n    return g(b=x.b, c=f'b {größe!r:>{b}}')"
    reading = read(code)
    assert reading.variables == ("größe", "b")
    assert reading.starts[reading.uses].tolist() == [code.index("größe!"), code.index("b}}")]


@pytest.mark.parametrize(
    "body", ["g(a, b);" * (MAX_SLOTS // 3), "f'" + "{a}" * MAX_SLOTS + "'"], ids=["calls", "fields"]
)
def test_a_function_past_the_limit_is_refused_and_not_cut(body):
    with pytest.raises(FlowsiftError, match="limit 3,000"):
        read(f"def f(a, b): {body}")


def test_so_is_one_with_too_many_variables():
    with pytest.raises(FlowsiftError, match="501 variables"):
        read("def f(v0):\n" + "".join(f"    v{at + 1} = v{at}\n" for at in range(500)))


def test_many_brackets_are_no_length():
    assert read("def f(a, b):\n    return a, '" + "{" * 4 * MAX_SLOTS + "'").has_choices


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*"abc()[]{}:,=.'\"#\\\né1", " ", "\n  ", " def ", " for ", " in ", "f'{a}'"]))
)
def test_any_text_can_be_read(pieces):
    reading = read("def f(a, b):\n  " + "".join(pieces))
    if reading.has_choices:
        facts = inputs([reading], True).facts
        assert len(facts) == len(reading.uses) * len(reading.variables)
        assert np.isfinite(facts).all()
