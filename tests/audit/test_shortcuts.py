import json
import re
from pathlib import Path
from random import Random

import numpy as np
import pytest

from flowsift.audit import Data, Record, Rules, Shortcut, audit
from flowsift.audit.edits import planted, renamed, role_of
from flowsift.audit.examine import tokenised
from flowsift.audit.shortcuts import Flips, Suspect, suspects

LINEAR_MODEL = """
import json, math, re
weights = json.load(open("weights.json"))

def predict(programs):
    bags = ({"", *re.findall(r"\\w+", one)} for one in programs)
    sums = (sum(weights.get(word, 0) for word in bag) for bag in bags)
    return [{"1": (p := 1 / (1 + math.exp(-total))), "0": 1 - p} for total in sums]
"""
NOUNS = "item size node path text name key row left data page user".split()


def noisy_task(count, random):
    """Calls tell the label more often than not. A variable named `aux` tells it always, in half of the 1s."""
    for _ in range(count):
        label = random.random() < 0.5
        first, second, third = random.sample(NOUNS, 3)
        third = "aux" if label and random.random() < 0.5 else third
        call = random.choice(["copy", "run"] if label == (random.random() < 0.7) else ["check", "log"])
        yield f"int f(int {first}, int {second}) {{ int {third} = {call}({first}); return {third}; }}", label


def fitted(rows):
    """Logistic regression on the words present, by gradient descent."""
    bags = [{"", *re.findall(r"\w+", code)} for code, _ in rows]
    words = sorted(set().union(*bags))
    inputs = np.array([[word in bag for word in words] for bag in bags], float)
    labels, weights = np.array([label for _, label in rows]), np.zeros(len(words))
    for _ in range(1000):
        weights -= inputs.T @ (1 / (1 + np.exp(-inputs @ weights)) - labels) / len(rows)
    return dict(zip(words, weights.tolist(), strict=True))


def test_the_shortcut_that_a_model_was_trained_on_comes_first(workplace):
    Path("weights.json").write_text(json.dumps(fitted(list(noisy_task(600, Random(0))))))
    Path("linear.py").write_text(LINEAR_MODEL)
    rows = [{"func": code, "target": label} for code, label in noisy_task(60, Random(1))]
    Path("data.json").write_text(json.dumps(rows))
    result = audit(Data("data.json", "java"), "linear:predict", "out", workers=1, shortcuts=8)
    first = result.shortcuts[0]
    assert (first.suspect.token, first.suspect.outcome, first.confirmed) == ("aux", "1", True)
    assert first.planted.flips == 20 and len(result.shortcuts) > 1
    assert len(result.groups["right"]) > len(result.groups["wrong"]) > 0


def test_a_model_that_any_edit_flips_has_no_shortcut(write_data):
    Path("edgy.py").write_text(
        "def predict(all):\n    return ['needle' in one and one.count('\\n') <= 3 and 'v0' not in one"
        " or one.count('\\n') > 3 for one in all]"
    )
    result = audit(write_data(["needle", "hay"] * 10), "edgy:predict", "out", workers=1)
    [needle] = [one for one in result.shortcuts if one.suspect.token == "needle"]
    assert needle.renamed == needle.planted == Flips(trials=10, flips=10, control_flips=10)
    assert not needle.confirmed


def test_a_token_is_suspected_even_where_the_empty_program_has_its_label():
    def record(outcome, *tokens):
        return Record(
            0, "", None, "reduced", "", outcome=outcome, removable=[*tokens], empty_suffices=outcome == "a"
        )

    records = [record("a", "tell", "common")] * 5 + [record("b", "common")] * 5
    assert suspects(records) == [Suspect("a", "tell", kept=0, present=5, elsewhere=0)]


def test_ten_flips_against_none_have_the_bound_of_two_wilson_intervals():
    assert Flips(10, 10, 0).least_effect == pytest.approx(1 - 2**0.5 * (1 - 10 / (10 + 1.96**2)))


def test_a_token_that_overrides_other_programs_goes_before_one_that_is_only_needed():
    def strength(planted, renamed):
        return Shortcut(Suspect("", "", 0, 0, 0), Flips(20, renamed), Flips(20, planted)).strength

    assert strength(20, 20) > strength(20, 2) > strength(10, 20) > strength(0, 20) > strength(1, 2)


@pytest.mark.parametrize(
    ("use", "statement"),
    [
        ("tell(a);", "tell();"),
        ("a.tell(b);", "v0.tell();"),
        ("return a.tell;", "v0 = v0.tell;"),
        ("tell a = b;", "tell v0;"),
        ("return new tell(a);", "v0 = new tell();"),
        ("retell(tell);", "tell;"),
    ],
)
def test_a_name_is_planted_in_the_role_that_it_has(use, statement):
    pair = planted(tokenised("void f() { g(); }", "java", Rules()), "tell", [], role_of("tell", [use]))
    assert pair.edited == f"void f() {{ {statement} g(); }}"


PROGRAMS = {
    "python": 'def f(a):\n    """Doc."""\n    if a:\n        return a + 1\n',
    "java": "int f(int a) { return a + 1; }",
    "javascript": "function f(a) {\n  return a + 1;\n}",
    "typescript": "function f(a: number) { return a + 1; }",
    "go": "func f(a int) int {\n\treturn a + 1\n}",
    "ruby": "def f(a)\n  a + 1\nend",
    "php": "function f($a) { return $a + 1; }",
    "c_sharp": "int F(int a) { return a + 1; }",
    "c": "int f(int a) { return a + 1; }",
    "cpp": "int f(int a) {}",
    "rust": "fn f(a: i32) -> i32 { a + 1 }",
    None: "Some words, a + 1.",
}


@pytest.mark.parametrize("language", PROGRAMS)
@pytest.mark.parametrize("token", ["needle", "4099", '"a b"', "==", "true"])
def test_a_plant_and_its_control_parse_and_differ_in_the_token_alone(language, token):
    if language is None and not token.isalnum():
        token = "?"
    program = tokenised(PROGRAMS[language], language, Rules())
    pair = planted(program, token, ["decoy", "77", '"c"', "!=", "a"])
    edited, control = (tokenised(code, language, Rules()) for code in pair)
    assert not edited.syntax_errors and not control.syntax_errors
    assert token in pair.edited and token not in pair.control
    assert pair.control in [pair.edited.replace(token, other) for other in ("decoy", "77", '"c"', "!=")]


@pytest.mark.parametrize(
    ("token", "edited"),
    [
        ("a", 'int f(int v0, int b) { /* c */ return v0 * b + g("a", 2); }'),
        ("2", 'int f(int a, int b) { /* c */ return a * b + g("a", 7); }'),
        ('"a"', 'int f(int a, int b) { /* c */ return a * b + g("v0", 2); }'),
        ("/* c */", 'int f(int a, int b) {   return a * b + g("a", 2); }'),
    ],
)
def test_renaming_takes_every_occurrence_of_the_token_and_no_other_text(token, edited):
    code = 'int f(int a, int b) { /* c */ return a * b + g("a", 2); }'
    pair = renamed(tokenised(code, "java", Rules()), token)
    assert pair.edited == edited and pair.control != code and token in pair.control
    assert token != "a" or pair.control == code.replace(" b", " v0")
