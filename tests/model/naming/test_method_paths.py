import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowsift.model.naming.methods import HEIGHT, first_method
from flowsift.model.naming.paths import MAX_LEAVES, PathReader, batch_of
from flowsift.model.naming.settings import END, RESERVED, UNKNOWN, NamerSettings

READER = PathReader(NamerSettings("code2seq", ["java"], 16, [*RESERVED], [*RESERVED], [*RESERVED, "get"]))

expressions = st.recursive(
    st.sampled_from(["a", "this.b", "1", '"text"', "f()"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["({} + {})", "g({}, {})", "c[{}][{}]"]), inner, inner
    ),
    max_leaves=8,
)
statements = st.builds(str.format, st.sampled_from(["x = {};", "if ({}) {{ break; }}"]), expressions)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", "int %(int n) { return %(n - 1) + this.%(0) + left.%(1) + Tree.%(2); }"),
        ("java", "void %(List<T> all) { all.forEach(this::%); new Task() { void %() {} }; }"),
        ("python", "def %(self, n):\n    return self.%(n - 1) + sum(map(%, n))"),
        ("javascript", "const % = (n) => %(n - 1);"),
        ("javascript", "%: function (n) { return this.%(n - 1); }"),
        ("ruby", "def %(n)\n  %(n - 1) + %\nend"),
        ("go", "func (t *Tree) %() int { return t.left.%() }"),
        ("cpp", "int Tree::%() { return left->%(); }"),
        ("c", "static int *%(int n) { return %(n - 1); }"),
        ("c_sharp", "int %<T>(int n) => %<T>(n - 1);"),
        ("php", "public function %($n) { return $this->%($n) + self::%(1); }"),
        ("python", 'def %(n):\n    return f"<{%(n - 1)}>"'),
        ("javascript", "function %(n) { return `<ul>${n.kids.map(%)}</ul>`; }"),
        ("c_sharp", 'string %(int n) { return $"{%(n - 1)}"; }'),
        ("ruby", 'def %(n)\n  "#{%(n - 1)}" + kids.map(&:%)\nend'),
        ("php", 'function %() { return "{$this->%()}"; }'),
        ("rust", "fn %(n: u8) -> u8 { Self::%(n) }"),
    ],
)
def test_the_name_is_hidden_wherever_it_may_mean_the_method(language, code):
    method = first_method(code.replace("%", "depth"), language)
    assert method.name == "depth"
    assert method.hidden_code == code.replace("%", "METHOD_NAME")
    assert all(leaf.hidden or "depth" not in leaf.text for leaf in method.leaves)


def test_java_variables_and_the_overridden_method_stay():
    method = first_method("int size(int size) { return this.size + size + super.size(); }", "java")
    assert method.hidden_code == "int METHOD_NAME(int size) { return this.size + size + super.size(); }"


@pytest.mark.parametrize(
    ("language", "plain", "documented"),
    [
        ("java", "int f() { return 1; }", "/** Does f. */\nint /* f */ f() { // f\n return 1; /* f */ }"),
        ("python", "def f():\n    return 1", 'def f():\n    "Does " "f."\n    return 1'),
        ("python", "def f():\n    return 1", 'def f():\n    # f\n    """Does f."""\n    return 1  # f'),
    ],
)
def test_comments_change_nothing(language, plain, documented):
    def seen(code):
        return [leaf._replace(node=None) for leaf in first_method(code, language).leaves]

    assert seen(documented) == seen(plain)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", "class A { A() {} }"),
        ("python", "def __len__(self): return 0"),
        ("cpp", "A::A() {}"),
        ("cpp", "bool operator==(A a, A b) { return true; }"),
        ("ruby", "def +(other)\n  1\nend"),
    ],
)
def test_a_name_that_the_language_fixes_is_not_asked_for(language, code):
    assert first_method(code, language) is None


def test_the_frame_is_the_six_tokens_that_every_method_has():
    code = "@Override public List<T> f(int[] a) throws E { { g(); } }"
    assert [code[slice(*span)] for span in first_method(code, "java").frame] == ["List", "f", *"(){}"]


def line_of(node):
    return [node.id, *line_of(node.parent)] if node else []


@given(st.lists(statements, min_size=1, max_size=4), st.sampled_from([1, 30]))
def test_each_path_turns_at_the_lowest_common_ancestor(body, repeats):
    reading = READER.read(first_method(f"public int f(int a) {{ {' '.join(body * repeats)} }}", "java"))
    lines = [line_of(leaf.node) for leaf in reading.leaves]
    paths = reading.paths.paths.tolist()
    for left, right, *steps in paths:
        top = next(node for node in lines[left] if node in lines[right])
        assert steps == [min(lines[end].index(top), HEIGHT - 1) for end in (left, right)]
    assert {right for _, right, *_ in paths} == set(range(len(lines)))
    assert len({frozenset(path[:2]) for path in paths}) == len(paths) <= 3 * MAX_LEAVES


@pytest.mark.parametrize(
    "code",
    [
        "int f() { " + "g(a);" * 2000 + "return last; }",
        "int f() { return " + "(" * 3000 + "last" + ")" * 3000 + "; }",
        "@A({" + "a," * 300 + "}) int f() { return last; }",
    ],
    ids=["long", "deep", "annotated"],
)
def test_an_outsize_method_keeps_its_name_and_its_end(code):
    leaves = READER.read(first_method(code, "java")).leaves
    assert len(leaves) <= MAX_LEAVES
    assert (sum(leaf.hidden for leaf in leaves), leaves[-1].text) == (1, "last")


def test_a_word_outside_the_vocabulary_can_be_copied():
    reading = READER.read(first_method("int f() { return zebraCount; }", "java"))
    ids = READER.name_ids("getZebraCount", reading)
    assert READER.name_words(ids, [*reading.copyable]) == ["get", "zebra", "count"]
    assert READER.name_ids("absent", reading) == [UNKNOWN, END]


def test_a_batch_holds_each_ancestry_once():
    method = first_method("int f() { return a + b; }", "java")
    symbols = sorted({symbol for leaf in method.leaves for symbol in leaf.ancestry})
    reader = PathReader(
        NamerSettings("code2seq", ["java"], 16, [*RESERVED, *symbols], [*RESERVED], [*RESERVED])
    )
    paths = reader.read(method).paths
    batch = batch_of([paths, paths])
    assert len(batch.ancestries) == len(method.leaves)
    assert (batch.ancestries[batch.leaves] == paths.ancestries).all()
