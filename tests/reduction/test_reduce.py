import ast
import itertools
import math
import pickle
import re

import numpy as np
import pytest

from flowsift import FlowsiftError, reduce
from flowsift.reduction import Memory, ModelError
from flowsift.reduction.cuts import Cuts
from flowsift.reduction.judge import Budget, Judge
from flowsift.reduction.program import Program
from flowsift.reduction.shrinker import Shrinker

JAVA = """public boolean f(Object other) {
    if (this == other) return true;
    if (!(other instanceof Point)) return false;
    Point that = (Point) other;
    return Double.compare(that.delay, delay) == 0 && name.equals(that.name);
}"""
PYTHON = '''def parse(self, header):
    """Read the date of a mail, as in RFC 2822."""
    if not header:  # nothing to read here
        return None
    for part in header.split(","):
        try:
            value = int(part)
        except ValueError:
            continue
    return value
'''


def needs(*words):
    return lambda programs: [all(word in program for word in words) for program in programs]


def weighs(**weights):
    def probability(program):
        return 1 / (1 + math.exp(1 - sum(weights.get(word, 0) for word in set(re.findall(r"\w+", program)))))

    return lambda programs: [{"yes": probability(p), "no": 1 - probability(p)} for p in programs]


def recording(predict, asked):
    return lambda programs: asked.extend(programs) or predict(programs)


def kept_texts(result):
    return [result.original[start:end] for start, end in result.kept]


def test_ddmin_asks_in_the_order_of_the_paper():
    asked = []
    result = reduce("1 2 3 4 5 6 7 8", recording(needs("1", "7", "8"), asked), strategy="ddmin")
    # Zeller and Hildebrandt's example: halves, quarters, their complements, and so on.
    expected = "12345678 1234 5678 12 34 56 78 345678 125678 1278 1 2 7 8 278 178 18 17"
    assert [program.replace(" ", "") for program in asked[:18]] == expected.split()
    assert result.code == "1 7 8"


def test_the_default_strategy_is_cheaper_and_smaller_than_ddmin():
    model = weighs(compare=3, Point=0.5)
    guided, baseline = (reduce(JAVA, model, "java", strategy=name) for name in ("guided", "ddmin"))
    assert guided.code == "compare;"
    assert 3 * guided.tokens_after <= baseline.tokens_after
    assert guided.counts.tokens_fed < baseline.counts.tokens_fed / 2


def test_a_floor_asks_for_more_evidence():
    model = weighs(compare=2, delay=2)
    assert reduce(JAVA, model, "java", must_parse=False).tokens_after == 1
    floored = reduce(JAVA, model, "java", must_parse=False, min_probability=0.9)
    assert kept_texts(floored) == ["compare", "delay"]
    assert floored.label == "yes" and floored.score == pytest.approx(0.9526, abs=1e-4)


def test_words_of_comments_and_strings_keep_their_delimiters():
    result = reduce(PYTHON, needs("date", "mail", "nothing"), "python", unit="word")
    assert result.code == '"""date mail,"""\n# nothing\n'
    assert kept_texts(result) == ["date", "mail,", "nothing"]


def test_python_blocks_are_indented_anew():
    def has_handler(programs):
        return [any(isinstance(node, ast.Try) for node in ast.walk(ast.parse(p))) for p in programs]

    result = reduce(PYTHON, has_handler, "python")
    assert re.fullmatch(r"try:\n    \w+\nexcept:\n    \w+\n", result.code)


def test_a_method_cut_from_its_class_must_still_parse():
    result = reduce("    def f(self):\n        return self.size + 1\n", needs("size", "return"), "python")
    assert (result.code, result.must_parse) == ("return size\n", True)


def test_syntax_errors_lift_the_constraint_and_say_so():
    result = reduce(JAVA[:-9], needs("compare"), "java")
    assert (result.code, result.must_parse, result.syntax_errors) == ("compare", False, True)


def test_protected_tokens_stay_and_both_reduction_figures_are_given():
    result = reduce("a b c a d e f g h i", needs("e"), protect=["a", (2, 3)])
    assert result.code == "a b a e"
    assert (result.reduction, result.reduction_of_removable) == (6 / 10, 6 / 7)


def test_a_predicted_position_is_followed_as_tokens_go():
    def pointer(programs):  # at the `x` after `bad`, else at the first
        return [p.origin(p.index("x", max(p.find("bad"), 0))) for p in programs]

    code = "x = 1\nuse(x)\nbad = 2 * x\nprint(x)\n"
    result = reduce(code, pointer, "python", must_parse=False, protect=["x"])
    assert result.label == code.index("* x") + 2
    assert kept_texts(result) == ["x", "x", "bad", "x", "x"]


def test_a_definition_goes_together_with_its_uses_and_no_others():
    program = Program("x = 1\nuse(x)\nx = 2\nshow(x, x)\n", "python")
    judge = Judge(program, needs(), Budget(), Memory())
    judge.begin(None, None)
    cuts = Cuts(judge, Shrinker(program), hopeless=lambda kept: False).remaining()
    assert [program.render(next(cuts)) for _ in range(2)] == [
        "use()\nx = 2\nshow(x, x)\n",
        "x = 1\nuse(x)\nshow\n",
    ]


def test_candidates_that_valid_refuses_never_reach_the_model():
    asked = []
    result = reduce(JAVA, recording(needs("delay"), asked), "java", valid=lambda text: " f(" in text)
    assert all(" f(" in program for program in asked)
    assert result.code == "boolean f() {\n    delay;\n}"


@pytest.mark.parametrize("strategy", ["guided", "ddmin"])
def test_no_node_of_the_result_can_go(strategy):
    result = reduce(JAVA, needs("instanceof Point"), "java", unit="node", strategy=strategy)
    assert "return" not in result.code and "Double" not in result.code


@pytest.mark.parametrize("strategy", ["guided", "ddmin"])
def test_the_empty_program_is_noticed(strategy):
    result = reduce(JAVA, lambda programs: ["always"] * len(programs), "java", strategy=strategy)
    assert result.empty_suffices and result.label == "always"
    assert not reduce(JAVA, needs("delay"), "java", strategy=strategy).empty_suffices


@pytest.mark.parametrize("code", ["", " \n", "x", "# only a comment"])
def test_programs_with_next_to_nothing_in_them(code):
    result = reduce(code, lambda programs: [bool(p.strip()) for p in programs], "python")
    assert (result.code, result.minimal) == (code, True)


def test_alternatives_are_other_minimal_results():
    def model(programs):
        return ["compare" in p or "equals" in p or ("Object" in p and "true" in p) for p in programs]

    result = reduce(JAVA, model, "java", must_parse=False, alternatives=5)
    found = sorted(" ".join(other.code.split()) for other in [result, *result.alternatives])
    assert found == ["Object true", "compare", "equals"]
    assert result.trace[-1].code == result.code


def test_memory_saves_calls_on_the_next_program():
    model, memory = weighs(compare=3), Memory()
    first = reduce(JAVA, model, "java", memory=memory)
    second = reduce(
        "int g(int a) { log(a); return Integer.compare(a, limit); }", model, "java", memory=memory
    )
    assert first.code == second.code == "compare;"
    assert second.calls == 2  # the original, and the final check


def test_the_trace_leads_from_the_original_to_the_result():
    progress = []
    result = reduce(JAVA, weighs(compare=1, delay=1), "java", strategy="ddmin", on_progress=progress.append)
    assert (result.trace[0].code, result.trace[-1].code) == (JAVA, result.code)
    for before, after in itertools.pairwise(result.trace):
        assert after.tokens == before.tokens - len(after.removed) and after.score >= 0.5
    assert result.counts.tried > result.counts.valid > result.counts.preserving == len(result.trace)
    assert progress[-1].tokens_now == result.tokens_after
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("scored", [False, True])
def test_a_model_that_is_not_deterministic_is_reported(scored):
    rng = np.random.default_rng(1)

    def model(programs):
        return [{"a": 0.6 + rng.random() / 5, "b": 0.2} if scored else rng.integers(3) for _ in programs]

    result = reduce(JAVA, model, "java")
    assert (result.deterministic, result.minimal) == (False, False)


@pytest.mark.parametrize("batch_size", [1, 4])
@pytest.mark.parametrize("max_calls", [1, 2, 7])
def test_a_spent_budget_gives_the_best_so_far(max_calls, batch_size):
    model = needs("compare", "Object", "equals")
    result = reduce(JAVA, model, "java", max_calls=max_calls, batch_size=batch_size)
    assert (result.calls, result.minimal, result.stopped) == (max_calls, False, "budget")
    assert model([result.code]) == [True]


def test_a_spent_time_budget_stops_after_the_original():
    result = reduce(JAVA, needs("compare"), "java", max_seconds=0)
    assert (result.code, result.calls, result.stopped) == (JAVA, 1, "budget")


def test_ctrl_c_gives_the_best_so_far():
    def interrupt_once_smaller(progress):
        if progress.tokens_now < progress.tokens_before:
            raise KeyboardInterrupt

    result = reduce(JAVA, needs("compare", "Point"), "java", on_progress=interrupt_once_smaller)
    assert (result.minimal, result.stopped) == (False, "interrupted")
    assert result.tokens_after < result.tokens_before and "compare" in result.code


def test_a_model_that_raises_has_not_changed_its_prediction():
    with pytest.raises(ModelError, match="call 2: ZeroDivisionError") as caught:
        reduce(JAVA, lambda programs: [1 // len(p) for p in programs], "java")
    assert caught.value.candidates == ("",)


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        ("label", {}, "must return a list"),
        ([], {}, "0 answers for 1 programs"),
        ([0.3], {}, "set a threshold"),
        ([None], {}, "not a label"),
        ([np.array([0.2, 0.8])], {}, "not a label"),
        ([{"a": -2.0, "b": 3.0}], {}, "between 0 and 1"),
        ([{"a": math.nan}], {}, "must be a number"),
        (["a"], {"min_probability": 0.5}, "needs probabilities"),
        ([{"a": 1.0}], {"threshold": 0.5}, "needs a score"),
        ([{"a": 0.6, "b": 0.4}], {"min_probability": 0.9}, "scores 0.6, below the 0.9"),
        ([0.1], {"threshold": 0.5}, "scores 0.1, below the 0.5"),
        ([1], {"protect": ["nowhere"]}, "no such token"),
        ([1], {"unit": "byte"}, "unknown unit"),
        ([1], {"batch_size": 0}, "at least 1"),
        ([1], {"threshold": 1, "min_probability": 1}, "not both"),
        ([1], {"valid": lambda text: False}, "refuses the original"),
    ],
)
def test_what_cannot_work_is_refused(answers, options, message):
    with pytest.raises(FlowsiftError, match=message):
        reduce(JAVA, lambda programs: answers, "java", **options)


def test_numpy_answers_are_understood():
    labels = reduce(JAVA, lambda programs: np.array([p.count("delay") for p in programs]), "java", False)
    scores = reduce(JAVA, lambda ps: np.array([p.count("name") for p in ps], "f"), "java", False, threshold=1)
    assert (labels.label, labels.code, scores.code) == (2, "delay delay", "name")


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", "int f() { return " + "(" * 3000 + "needle" + ")" * 3000 + "; }"),
        ("javascript", "x = " + " + ".join(f"a{n}" for n in range(1500)) + " + needle;"),
        ("python", "".join(f"def f{n}(a):\n    return a + {n}\n" for n in range(1000)) + "needle()\n"),
    ],
    ids=["deep", "chain", "long"],
)
def test_deep_and_long_programs_take_few_calls(language, code):
    result = reduce(code, needs("needle"), language)
    assert result.code.strip(";\n") == "needle" and result.calls < 60
