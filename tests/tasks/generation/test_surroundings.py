"""What surrounds the model: abstraction, patches, layout and the check of a translation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowsift import FlowsiftError
from flowsift.model.generation.jobs import Job
from flowsift.syntax import parse
from flowsift.tasks.generation.abstraction import abstract
from flowsift.tasks.generation.fidelity import differences
from flowsift.tasks.generation.layout import lay_out
from flowsift.tasks.generation.lowering import lowered
from flowsift.tasks.generation.methods import methods_of
from flowsift.tasks.generation.patching import patch
from flowsift.tasks.generation.pitfalls import pitfalls
from flowsift.tasks.generation.remainder import remainder

GREET = """@Deprecated
void greet(String who, Door door) {
    // first things first
    door.unlock(42, 'k');
    System.out.println("Hi, " + who); // aloud
    door.unlock(0, who);
}"""
ABSTRACT = (
    "void METHOD_1 ( java.lang.String VAR_1 , TYPE_1 VAR_2 ) { VAR_2 . METHOD_2 ( INT_1 , CHAR_1 ) ; "
    "java.lang.System.out.println ( STRING_1 + VAR_1 ) ; VAR_2 . METHOD_2 ( 0 , VAR_1 ) ; }"
)


def test_abstraction_follows_the_data_and_leaves_abstract_code_alone():
    assert abstract(GREET).line == abstract(ABSTRACT).line == ABSTRACT


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("( 0 , VAR_1 )", "( 1 , VAR_1 )", "(0, who)", "(1, who)"),
        ("( 0 , VAR_1 )", "( 0 )", "(0, who)", "(0)"),
        ("( 0 , VAR_1 )", "( 0 , VAR_1 . trim ( ) , ( VAR_2 ) )", "(0, who)", "(0, who.trim(), door)"),
        ("VAR_2 . METHOD_2 ( INT_1 , CHAR_1 ) ; ", "", "    door.unlock(42, 'k');\n", ""),
        ("VAR_1 ) ; }", "VAR_1 ) ; return ; }", "who);\n}", "who);\n    return;\n}"),
        ("void", "public void", "void", "public void"),
    ],
)
def test_a_patch_restores_names_and_touches_nothing_else(old, new, before, after):
    assert patch(abstract(GREET), ABSTRACT.replace(old, new)).code == GREET.replace(before, after)


def test_a_patch_cannot_invent_a_name():
    assert patch(abstract(GREET), ABSTRACT.replace("( 0 ,", "( VAR_3 ,")) is None


@given(
    st.integers(0, 38),
    st.integers(0, 6),
    st.lists(st.sampled_from("VAR_1 null + - ; return STRING_1 int".split()), max_size=3),
)
def test_a_patch_has_the_tokens_that_were_asked_for(start, size, added):
    abstraction, words = abstract(GREET), ABSTRACT.split()
    words[start : start + size] = added
    code = patch(abstraction, " ".join(words)).code
    for aside in ("@Deprecated", "// first things first\n", "// aloud\n"):
        assert code.count(aside) == 1
        code = code.replace(aside, "")
    assert "".join(code.split()) == "".join("".join(map(abstraction.spelling, words)).split())


def test_layout_keeps_comments_and_blank_lines_by_their_code():
    java = """@Timed int sum(int[] xs) throws Odd {
        int n = 0; // so far

        /* Each
         * in turn. */
        for (int x : xs) { n += f(/* raw */ x); }
        return n;
        // the end
    }"""
    csharp = "int Sum(int[] xs){int n = 0;foreach (int x in xs){n += F(x);}return n;}"
    assert (
        lay_out(parse(csharp, "c_sharp"), parse(java, "java"), "    ")
        == """// flowsift: not translated: throws Odd
    // flowsift: not translated: @Timed
    int Sum(int[] xs)
    {
        int n = 0; // so far

        /* Each
         * in turn. */
        foreach (int x in xs)
        {
            n += F(/* raw */ x);
        }
        return n;
        // the end
    }"""
    )


@pytest.mark.parametrize(
    ("code", "language", "line"),
    [
        ("int Twice(int a) => 2 * a;", "c_sharp", "int Twice(int a) {return 2 * a;}"),
        ("void Stop() => Halt();", "c_sharp", "void Stop() {Halt();}"),
        (
            'string S() { return $"{a}{b + 1} {{c}}"; }',
            "c_sharp",
            'string S() { return "" + a + (b + 1) + " {c}"; }',
        ),
        ('string S() { return @"c:\\""d"""; }', "c_sharp", 'string S() { return "c:\\\\\\"d\\""; }'),
        ("void f() { Set<A> s = new HashSet<>(); }", "java", "void f() { Set<A> s = new HashSet<A>(); }"),
        ("int f() { // one\n  return\n  x; }", "java", "int f() {return x; }"),
    ],
)
def test_shorthand_is_spelt_out(code, language, line):
    assert lowered(code, language) == line


def test_a_directive_inside_a_method_is_refused():
    with pytest.raises(FlowsiftError, match="preprocessor"):
        lowered("void F() {\n#if DEBUG\nG();\n#endif\n}", "c_sharp")


@pytest.mark.parametrize(
    ("old", "new", "lost", "added"),
    [
        ("", "", [], []),
        ('"a"', '"b"', ['"a"'], ['"b"']),
        ("limit", "_limit", ["limit"], ["_limit"]),
        ("Log(n);", "", ["n", "log", ";"], []),
        ("Log(n)", "Log(all)", ["n"], ["all"]),
        ("<=", "<", ["<="], ["<"]),
    ],
)
def test_the_check_finds_what_a_translation_changed(old, new, lost, added):
    java = 'boolean ok(List<String> all, int n) throws Bad {log(n);return all.size() <= limit && has("a");}'
    csharp = 'virtual bool Ok(IList<string> all, int n){Log(n);return all.Count <= limit && Has("a");}'
    found = differences(java, csharp.replace(old, new), Job.TO_CSHARP)
    assert (found.lost, found.added) == (lost, added)


def test_a_call_of_the_base_constructor_is_the_same_in_both():
    assert not differences("A(int n) {super(n);}", "A(int n): base(n){}", Job.TO_CSHARP)


def test_a_directive_is_marked_above_its_line():
    code = "class A {\n  #region Sums\n  #endregion\n}"
    assert [(one.kind, code[one.start]) for one in remainder(parse(code, "c_sharp"), set())][1:] == [
        ("directive", "#")
    ]


def test_both_branches_of_a_directive_are_read_and_the_directives_marked():
    parsed = parse("class A {\n#if X\nint F(){return 1;}\n#else\nint G(){return 2;}\n#endif\n}", "c_sharp")
    methods, skipped = methods_of(parsed)
    assert ([one.name for one in methods], skipped) == (["F", "G"], [])
    left = remainder(parsed, {one.span.start for one in methods})
    assert [(one.kind, one.start_line) for one in left[1:]] == [("directive", line) for line in (2, 4, 6)]


def test_an_else_branch_that_does_not_parse_is_listed_and_marked():
    parsed = parse("class A {\n#if X\nint F(){return 1;}\n#else\nint G({return 2;}\n#endif\n}", "c_sharp")
    [method], [skipped] = methods_of(parsed)
    assert (skipped.start_line, skipped.end_line) == (4, 5)
    left = [(one.kind, one.start_line, one.end_line) for one in remainder(parsed, {method.span.start})]
    assert left[1:] == [("directive", 2, 2), ("#else branch", 4, 5), ("directive", 6, 6)]


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("return (a + b) * 2;", "return a + b * 2;"),
        ("return a - b;", "return b - a;"),
        ("if (a) {X();Y();} b = 1;", "if (a) {x();y(); b = 1;}"),
        ("this.a = a;", "a = a;"),
        ("G(a);", "g(a, a);"),
        ("Lib.Go(ElemGroup);", "Lib.go(elemGroup);"),
        ("return typeof(State).Name;", "return State.name;"),
    ],
)
def test_the_check_sees_brackets_order_and_bare_names(source, output):
    assert differences(f"int F(){{{source}}}", f"int f() {{{output}}}", Job.TO_JAVA)
    assert not differences(f"int F(){{{source}}}", f"int f() {{{source}}}", Job.TO_JAVA)


@pytest.mark.parametrize(
    ("job", "source", "output", "found"),
    [
        (Job.TO_CSHARP, "", 'boolean F(){return G(x -> "final");}', ["->", "boolean"]),
        (
            Job.TO_CSHARP,
            "",
            "int F(){return s.Substring(f(2), 5) + s.Substring(1) + 0755 + 0.05;}",
            ["0755", "Substring"],
        ),
        (Job.TO_CSHARP, "void f(int lock) {}", "override void F(int lock){}", ["lock", "override"]),
        (Job.TO_CSHARP, "@Override void f(int lock) {}", "override void F(int @lock){}", []),
        (Job.TO_JAVA, "", "List<int> f(string s, Object object) {return object;}", ["int", "string"]),
        (Job.TO_JAVA, "", 'boolean f(String a) {return a == b || a == null || c != "c";}', ['!=""', "a==b"]),
    ],
)
def test_pitfalls_are_found_outside_literals(job, source, output, found):
    assert pitfalls(source, output, job) == found
