import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowsift.syntax import parse
from flowsift.tasks.clones.traits import FAMILIES, NAMING, traits

SAME = {
    "python": "def f(xs, n):\n    t = 0\n    for i in range(n):\n        if xs[i] % 7 == 3:\n            t +="
    " abs(xs[i])\n    return t\n",
    "java": "int f(int[] xs, int n) { "
    "int t = 0; for (int i = 0; i < n; i++) { "
    "if (xs[i] % 7 == 3) t += Math.abs(xs[i]); } return t; }",
    "c_sharp": "public virtual int F(int[] xs, int n) { "
    "var t = 0; for (int i = 0; i < n; i++) { "
    "if (xs[i] % 7 == 3) t += Math.Abs(xs[i]); } return t; }",
    "javascript": "function f(xs, n) { "
    "let t = 0; for (let i = 0; i < n; i++) { "
    "if (xs[i] % 7 === 3) t += Math.abs(xs[i]); } return t; }",
    "typescript": "const f = (xs: number[], n: number): number => { "
    "let t = 0; for (let i = 0; i < n; ++i) { "
    "if (xs[i] % 7 === 3) t += Math.abs(xs[i]); } return t; }",
    "go": "func f(xs []int, n int) int { "
    "t := 0; for i := 0; i < n; i++ { "
    "if xs[i]%7 == 3 { t += abs(xs[i]) } }; return t }",
    "ruby": "def f(xs, n)\n  t = 0\n  n.times do |i|\n    t += xs[i].abs if xs[i] % 7 == 3\n"
    "  end\n  t\nend\n",
    "php": "function f($xs, $n) { "
    "$t = 0; for ($i = 0; $i < $n; $i++) { "
    "if ($xs[$i] % 7 == 3) $t += abs($xs[$i]); } return $t; }",
    "c": "int f(int *xs, int n) { "
    "int t = 0; for (int i = 0; i < n; i++) { "
    "if (xs[i] % 7 == 3) t += abs(xs[i]); } return t; }",
    "cpp": "int f(const std::vector<int> &xs, int n) { "
    "int t = 0; for (int i = 0; i < n; i++) { "
    "if (xs[i] % 7 == 3) t += std::abs(xs[i]); } return t; }",
    "rust": "fn f(xs: &[i32], n: usize) -> i32 { "
    "let mut t = 0; for i in 0..n { "
    "if xs[i] % 7 == 3 { t += xs[i].abs(); } } t }",
}


def logic(code, language="python"):
    return {trait for trait in traits(parse(code, language)) if trait[0] not in (*NAMING, "uses")}


@pytest.mark.parametrize("language", SAME)
def test_one_function_has_the_same_traits_in_every_language(language):
    assert ("operands", "%(index,number)") in logic(SAME[language], language) == logic(SAME["python"])


def test_a_value_is_followed_through_variables():
    assert ("edge", "+ *") in logic("def f(a, b):\n    t = a * b\n    u = t\n    return u + 1")
    assert ("edge", "+ *") not in logic("def f(a, b):\n    t = a * b\n    t = a\n    return t + 1")


def test_constants_are_folded():
    assert logic("m = 10 ** 9 + 7") == logic("long m = 1_000_000_007L;", "java")


def test_a_program_is_read_without_its_template():
    plain = "n = int(input())\nprint(n * n % 5)\n"
    template = "import sys\nMOD = 998244353\ndef ni():\n    return int(sys.stdin.readline())\n"
    template += "def unused(a, b):\n    return a ^ b\n"
    assert logic(template + plain.replace("int(input())", "ni()")) == logic(plain)


@pytest.mark.parametrize(
    "code",
    ["x = " + "1 + " * 3000 + "y", "a[" * 60 + "i" + "]++" * 60, "f(" * 900 + ")" * 900, "x = 9 ** 9e9"],
)
def test_deep_code_is_read_in_bounded_time(code):
    assert traits(parse(code, "javascript"))


@settings(max_examples=150)
@given(
    st.sampled_from(list(SAME)), st.sampled_from(list(SAME.values())), st.integers(0, 150), st.integers(0, 30)
)
def test_broken_code_has_traits_of_known_families(language, code, start, length):
    found = traits(parse(code[:start] + code[start + length :], language))
    assert {family for family, _ in found} <= set(FAMILIES)
