import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowsift import FlowsiftError
from flowsift.syntax import LANGUAGES, functions, get_language, language_of, parse, parsing, tokens

DOCUMENTED = {
    "python": 'class A:\n    @wraps\n    def add(a):\n        """Adds."""\n        return a\n',
    "java": "class A {\n  /** Adds. */\n  @Override int add(int a) { return a; }\n  abstract int b();\n}",
    "javascript": "// Adds.\nexport const add = (a) => { return [a].map(x => x); };",
    "typescript": "class A {\n  /** Adds. */\n  add(a: number) { return a; }\n}",
    "tsx": "/** Adds. */\nfunction add(a: number) { return <b>{a}</b>; }",
    "go": "package a\n\n// Unrelated.\n\n// Adds.\nfunc (t T) add(a int) int { return a }",
    "ruby": "class A\n  # Adds.\n  def add(a)\n    a\n  end\nend",
    "php": "<?php\nclass A {\n  /** Adds. */\n  public function add($a) { return $a; }\n}",
    "c_sharp": "class A {\n  /// Adds.\n  int add(int a) => a;\n}",
    "c": "int x; // Unrelated.\n/* Adds. */\nstatic int *add(int *a) { return a; }",
    "cpp": "// Adds.\ntemplate <class T> T &add(T &a) { return a; }",
    "rust": "/// Adds.\n#[inline]\nfn add(a: i32) -> i32 { a }",
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_finds_a_function_with_its_documentation(language):
    code = DOCUMENTED[language]
    (function,) = functions(parse(code, language))
    assert function.name == "add"
    assert code[slice(*function.doc)].strip('/*#" ') == "Adds."


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", "public A(int a) { this.a = a; }"),
        ("c_sharp", "public A(int a) : base(a) { }"),
        ("php", "public function a($a) { return '<?php'; }"),
        ("javascript", "async a(b) { return b; }"),
        ("cpp", "A(int a) : b(a) { }"),
        ("python", "    def a(self):\n        return 1"),
    ],
)
def test_a_bare_member_parses_and_its_frame_does_not_show(language, code):
    parsed = parse(code, language)
    assert not parsed.has_errors
    assert "".join(code[start:end] for start, end, _ in tokens(parsed)) == "".join(code.split())


@given(st.text(st.characters(exclude_characters='"\\\n\r\0', exclude_categories=["Cs"])))
def test_positions_count_characters(text):
    code = f'A() {{\n  f("{text}", last); }}'
    parsed = parse(code, "java")
    token = tokens(parsed)[-4]
    assert code[token.start : token.end] == "last"
    assert parsed.position(token.start) == (2, len(text) + 9)


def test_errors_are_located():
    parsed = parse("def a():\n    return 1\n\nx = = 2\n", "python")
    assert [parsed.position(start)[0] for start, _ in parsed.error_spans()] == [4]


def test_languages_by_alias_and_extension():
    assert get_language("C#") is language_of("a/B.CS") is LANGUAGES["c_sharp"]
    assert language_of("notes.txt") is None
    with pytest.raises(FlowsiftError, match=r"unknown language 'cobol'.*python"):
        get_language("cobol")


def test_a_long_text_gets_the_tree_that_a_short_one_would(monkeypatch):
    code = "def größe(x):\n    return '日本'\n" * 300
    through_a_callback = parse(code, "python")
    monkeypatch.setattr(parsing, "_ALWAYS_QUICK", 10**9)
    assert tokens(through_a_callback) == tokens(parse(code, "python"))


def test_a_parse_is_stopped_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_SECONDS", -1)
    with pytest.raises(FlowsiftError, match="parsing it passed the limit"):
        parse("x = 1\n" * 2000, "python")


@pytest.mark.parametrize(
    ("code", "language", "message"),
    [
        ("a" + "<bb" * 2001, "java", "angle brackets"),
        (
            "x = " + "[" * 5001 + "function f() {}," * 32 + "]" * 5001,
            "javascript",
            "deeper in the syntax tree",
        ),
    ],
    ids=["angles", "depth"],
)
def test_what_would_stall_tree_sitter_is_refused(code, language, message):
    with pytest.raises(FlowsiftError, match=message):
        functions(parse(code, language))


@pytest.mark.parametrize("directive", ["#else", "# else", "#elif Y"])
def test_c_sharp_methods_in_every_branch_of_a_directive_are_found(directive):
    code = f"class A {{\n#if X\nint F() {{ return 1; }}\n{directive}\nint G() {{ return 2; }}\n#endif\n}}"
    assert [(one.name, one.doc) for one in functions(parse(code, "c_sharp"))] == [("F", None), ("G", None)]


def test_c_sharp_branches_that_parse_only_one_at_a_time_still_parse():
    code = "class A {\n#if X\nint F() {\n#else\nint G() {\n#endif\nreturn 1; }\n}"
    assert not parse(code, "c_sharp").has_errors
