import json
import shutil
import subprocess
import sys

import pytest

from flowsift import FlowsiftError, Namer
from flowsift.cli import main
from flowsift.syntax import get_language, parse
from flowsift.tasks.naming.spelling import marked_like, spell

CODE = """\
class Größe {
    Größe() {}

    /** Calls first. */
    public void first(int maxSize) {
        this.maxSize = maxSize;
    }

    long second(int n) {
        return n < 2 ? 1 : n * second(n - 1);
    }
}
"""


@pytest.fixture(scope="module")
def namer():
    return Namer.load()


@pytest.fixture
def name(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "A.java").write_text(CODE, "utf-8")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["flowsift", "name", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("java", "public int f() { return zebraCount; }", "getZebraCount"),
        ("python", "def f(self, zebra_count):\n    self.zebra_count = zebra_count", "set_zebra_count"),
        ("c_sharp", "public void F(int zebraCount) { this.zebraCount = zebraCount; }", "SetZebraCount"),
        ("tsx", "class A { f(zebraCount: number) { this.zebraCount = zebraCount; } }", "setZebraCount"),
    ],
)
def test_names_follow_the_custom_of_the_language(namer, language, code, expected):
    [named] = namer.name(code, language).results
    assert expected in dict(named.suggestions)
    scores = [one.score for one in named.suggestions]
    assert scores == sorted(scores, reverse=True)
    assert 0 < sum(scores) <= 1.001


@pytest.mark.parametrize(
    ("language", "own", "words", "expected"),
    [
        ("python", "_f", "sha 256 digest", "_sha256_digest"),
        ("python", "f", "class", "class_"),
        ("go", "f", "is empty", "isEmpty"),
        ("go", "F", "type", "Type"),
        ("go", "f", "type", "type_"),
        ("ruby", "f?", "empty", "empty?"),
    ],
)
def test_a_suggestion_can_stand_in_for_the_name(language, own, words, expected):
    language = get_language(language)
    assert marked_like(own, spell(words.split(), language), language) == expected


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("c_sharp", "class A { protected void F() { Close(false); } }"),
        ("cpp", "class A { int f() { return size; } };"),
        ("ruby", "class A\n  def f(index)\n    @rules << index\n  end\nend"),
        ("javascript", "run(function f(n) { return `${n.kids.map(f)}`; });"),
    ],
)
def test_the_prediction_that_is_explained_is_the_one_that_is_shown(namer, language, code):
    [named] = namer.name(code, language).results
    question = namer.pose(named.code, language)
    assert question.predict([question.code]) == [dict(named.suggestions)]


def test_a_line_means_its_innermost_method(namer):
    [named] = namer.name("def outer():\n    def inner():\n        return 1\n", "python", line=3).results
    assert named.name == "inner"


def test_a_method_s_own_name_has_no_say(namer):
    renamed = CODE.replace("first", "close").replace("second", "factorial")
    before, after = (
        [one.suggestions for one in namer.name(code, "java").results] for code in (CODE, renamed)
    )
    assert before == after


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("java", CODE),
        (
            "python",
            'class A:\n    @cache\n    def f(self):\n        """Doc."""\n        return len(self.items)\n',
        ),
        ("javascript", "const a = {\n  f: function (size) {\n    this.size = size;\n  },\n};"),
    ],
)
def test_evidence_parses_and_keeps_the_suggestion(namer, language, code):
    named = namer.name(code, language).results[0]
    evidence = namer.explain(named, language)
    assert evidence.minimal
    assert evidence.tokens_after < evidence.tokens_before
    assert not parse(evidence.code, language).has_errors
    [again] = namer.pose(evidence.code, language).predict([evidence.code])
    assert evidence.label == max(again, key=again.get) == named.suggestions[0].name


def test_a_question_hides_the_name_and_attention_ranks_its_tokens(namer):
    question = namer.pose("int getURL() { return url + getURL(); }", "java")
    assert (question.code, question.truth) == ("int METHOD_NAME() { return url + METHOD_NAME(); }", "getUrl")
    assert question.reduce().tokens_protected == 6
    attended = namer.attention(question)
    assert sorted(question.code[slice(*one.span)] for one in attended) == ["METHOD_NAME"] * 2 + ["int", "url"]
    weights = [one.weight for one in attended]
    assert weights == sorted(weights, reverse=True)
    with pytest.raises(FlowsiftError, match="no method"):
        namer.pose("int x;", "java")


def test_what_is_left_out_is_told(namer):
    nested = "void n() { new A() {" * 18 + "}; }" * 18
    code = f"class A {{\nvoid broken() {{ + }}\nint = ;\nvoid big() {{ {'g(a);' * 100} }}\n{nested}\n}}"
    results, skipped = namer.name(code)
    assert skipped == [
        (2, "broken", "syntax error"),
        (3, "", "syntax error"),
        (5, "n", "inside more than 16 methods"),
    ]
    assert (results[0].name, results[0].unread_tokens) == ("big", 202 - 128)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_is_the_same_however_the_file_was_saved(name, tmp_path, encoding):
    (tmp_path / "B.java").write_text(CODE, encoding, newline="\r\n")
    status, out, err = name("B.java", "--json", "-k", "2")
    assert (status, out, err) == (0, name("A.java", "--json", "-k", "2")[1], "")
    first, second = json.loads(out)["results"]
    assert (first["start_line"], first["name"], second["start_line"]) == (5, "first", 9)
    assert [[*one] for one in first["suggestions"]] == [["name", "score"]] * 2
    assert first["suggestions"][0]["name"] == "setMaxSize"


def test_one_method_is_explained(name):
    [result] = json.loads(name("A.java", "--line", "6", "--explain", "--json")[1])["results"]
    assert result["evidence"].keys() == {"code", "tokens_before", "tokens_after", "calls"}
    assert "maxSize" in result["evidence"]["code"]
    _, out, err = name("A.java", "--explain")
    assert "tokens keep the first suggestion" in out
    assert err == "skipped (the language fixes its name): line 2\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.java"], "No such file"),
        (["notes.txt"], "pass --language"),
        (["binary.java"], "binary file"),
        (["A.java", "--line", "3"], "no method at line 3"),
        (["A.java", "--model", "."], "holds no naming model"),
        (["A.java", "--model", "damaged"], "missing or damaged"),
    ],
)
def test_bad_input_gets_one_line(name, namer, tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("hello")
    (tmp_path / "binary.java").write_bytes(b"\0\1\2")
    shutil.copytree(namer.folder, tmp_path / "damaged")
    (tmp_path / "damaged/namer.onnx").write_bytes(b"cut")
    status, out, err = name(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_naming_and_scoring_need_no_torch():
    script = (
        "import sys, flowsift, flowsift.training.naming.evaluation;"
        "flowsift.Namer.load().name('void f() {}'); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_bundled_namer_keeps_to_its_size(namer):
    assert sum(file.stat().st_size for file in namer.folder.iterdir()) <= 6_000_000
