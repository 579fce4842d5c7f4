"""`translate` and `refine` with the bundled model, as a user runs them."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from flowsift import FlowsiftError, Refiner, Translator
from flowsift.cli import app
from flowsift.syntax import parse

JAVA = """import java.util.List;

/** Counts things. */
public class Tally extends Base {
    private int limit = 250; // at most

    public Tally(int limit) {
        this.limit = limit;
    }

    public boolean exceeds(int[] zebras) {
        int herd = 0;
        // One by one.
        for (int zebra : zebras) {
            herd += zebra * 17;
        }
        report("größe", herd);
        return herd > limit;
    }
}
"""
CSHARP = """import java.util.List;

/** Counts things. */
public class Tally extends Base {
    private int limit = 250; // at most

    public Tally(int limit)
    {
        this.limit = limit;
    }

    public virtual bool Exceeds(int[] zebras)
    {
        int herd = 0;
        // One by one.
        foreach (int zebra in zebras)
        {
            herd += zebra * 17;
        }
        Report("größe", herd);
        return herd > limit;
    }
}
"""
BUGGY = """class Shelf {
    int weigh(int[] loads) {
        int weight = 0;
        for (int i = 0; i <= loads.length; i++) { // all of them
            weight += loads[i];
        }
        return weight;
    }
}
"""


@pytest.fixture(scope="module")
def translator():
    return Translator.load()


@pytest.fixture(scope="module")
def refiner():
    return Refiner.load()


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_file_keeps_its_shape_and_what_is_left_is_marked(translator):
    lines = translator.translate(JAVA, "csharp").code.splitlines(keepends=True)
    assert "".join(line for line in lines if "flowsift:" not in line) == CSHARP
    marks = [line.strip() for line in lines if "flowsift:" in line]
    assert marks == [f"// flowsift: not translated: {kind}" for kind in ("import", "class header", "field")]


def test_bare_methods_and_constructors_go_back_to_java(translator):
    translation = translator.translate("\n".join(CSHARP.splitlines()[6:-1]), "java")
    assert translation.code == "\n".join(JAVA.splitlines()[6:-1])
    assert not translation.left


def test_a_long_or_broken_method_is_named_and_left_whole(translator, refiner):
    long = "void busy() {\n" + "  step(1, 2);\n" * 200 + "}"
    broken = "void torn() { int a = ; }"
    code = f"class A {{\n{long}\n{broken}\nint one() {{ return 1; }}\n}}"
    for outcome in (translator.translate(code, "csharp"), refiner.refine(code)):
        assert [(one.name, one.start_line) for one in outcome.skipped] == [("busy", 2), ("torn", 204)]
        assert outcome.skipped[0].reason.startswith("too long")
        assert long in outcome.code and broken in outcome.code
    assert "not translated: busy (too long" in translator.translate(code, "csharp").code


def test_a_part_of_a_translation_is_explained(tmp_path):
    (file := tmp_path / "Tally.java").write_text(JAVA, encoding="utf-8")
    results = json.loads(run("translate", file, "--explain", "--part", "foreach", "--json").stdout)["results"]
    assert [(one["start_line"], one["end_line"], "evidence" in one) for one in results] == [
        (7, 9, False),
        (11, 19, True),
    ]
    evidence = results[1]["evidence"]
    assert "for" in evidence["code"] and "report" not in evidence["code"]
    assert evidence["tokens_after"] < evidence["tokens_before"] / 2
    assert not parse(evidence["code"], "java").has_errors


def test_a_fix_is_a_diff_in_the_codes_own_names(tmp_path):
    (file := tmp_path / "Shelf.java").write_text(BUGGY)
    changed = [line for line in run("refine", file).stdout.splitlines()[2:] if line[0] in "+-"]
    line = BUGGY.splitlines()[3]
    assert changed == [f"-{line}", f"+{line.replace('<=', '<')}"]
    assert file.read_text() == BUGGY


def test_sound_code_draws_no_fix(refiner):
    assert not refiner.refine(BUGGY.replace("<=", "<") + JAVA).results


def test_a_fix_is_explained(refiner):
    [fix] = refiner.refine(BUGGY).results
    evidence = refiner.explain(fix)
    assert evidence.label == fix.summary == "<= → <"
    assert "<=" in evidence.code and evidence.tokens_after < evidence.tokens_before


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("A.java", ["translate", "--to", "java"], "is Java by its name"),
        ("A.java", ["translate", "--to", "go"], "not to go"),
        ("A.txt", ["translate"], "pass --to"),
        ("A.java", ["translate", "--line", 1], "no method at line 1"),
        ("A.java", ["translate", "--explain", "--part", "giraffe"], "no translated method has"),
        ("A.py", ["refine"], "refine takes Java"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, name, arguments, message):
    (tmp_path / name).write_text(JAVA, encoding="utf-8")
    with pytest.raises(FlowsiftError, match=message):
        run(*arguments, tmp_path / name)


def test_it_runs_and_scores_without_torch(tmp_path):
    (tmp_path / "test.java").write_text("public int getSize() {return size;}\n")
    (tmp_path / "test.cs").write_text("public virtual int GetSize(){return size;}\n")
    program = "import sys; sys.modules['torch'] = None; from flowsift.cli import main; main()"
    command = [sys.executable, "-c", program, "eval", "translate", tmp_path, "--to", "java", "--json"]
    [scores] = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["results"]
    assert (scores["name"], scores["exact_match"]) == ("C# to Java", 100)
