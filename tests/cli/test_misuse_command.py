import json

import pytest
from typer.testing import CliRunner

from flowsift import FlowsiftError, find_misuse
from flowsift.cli import app
from flowsift.tasks.misuse import checking

BOX = """class Box:
    def __init__(self, width, height):
        self.width = width
        self.größe = "é"; self.height = width

    def scaled(self, factor):
        def scale(length):
            return length * factor

        return Box(scale(self.width), scale(self.height))
"""
ALARM = {"path": "shapes/box.py", "line": 4, "column": 41, "found": "width", "suggested": "height"}


def run(*arguments):
    return CliRunner().invoke(app, ["misuse", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "shapes").mkdir()
    (tmp_path / "shapes/box.py").write_text(BOX, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_json_gives_the_place_and_the_repair(tree, encoding, newline):
    (tree / "shapes/box.py").write_text(BOX, encoding=encoding, newline=newline)
    report = json.loads(run(tree, "--json").stdout)
    (result,) = report["results"]
    assert result.items() >= ALARM.items()
    assert (report["functions"], report["skipped"]) == (3, [])


def test_text_points_at_the_use(tree):
    heading, line, carets = run(tree / "shapes/box.py").stdout.splitlines()
    assert heading.startswith(f"{tree}/shapes/box.py:4:41: `width` should probably be `height`")
    assert line[carets.index("^") :] == "width"


def test_explain_adds_evidence(tree):
    evidence = json.loads(run(tree, "--json", "--explain").stdout)["results"][0]["evidence"]
    assert evidence["tokens_after"] < evidence["tokens_before"]
    assert "tokens keep the alarm" in run(tree, "--explain").stdout


def test_sarif_has_the_region_and_a_fingerprint_that_survives_a_move(tree):
    def finding():
        run(tree, "--sarif", tree / "out.sarif")
        return json.loads((tree / "out.sarif").read_text())["runs"][0]["results"][0]

    first = finding()
    region = first["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 4, "endLine": 4, "startColumn": 41, "endColumn": 46}
    (tree / "shapes/box.py").write_text(f"\n\n{BOX}", encoding="utf-8")
    assert finding()["partialFingerprints"] == first["partialFingerprints"]


def test_the_gate_and_the_comment_that_opens_it(tree):
    assert (run(tree).exit_code, run(tree, "--check").exit_code) == (0, 1)
    silenced = BOX.replace("height = width", "height = width  # flowsift: ignore-misuse")
    (tree / "shapes/box.py").write_text(silenced, encoding="utf-8")
    result = run(tree, "--check")
    assert result.exit_code == 0
    assert "1 line silenced" in result.stderr


def test_a_comment_silences_its_own_line_only(tmp_path):
    code = "def __init__(self, width, height, left, top):\n    self.width = width\n    self.left = left\n"
    code += "    self.height = width{}\n    self.top = left{}\n"

    def alarms(*endings):
        (tmp_path / "a.py").write_text(code.format(*endings))
        return [alarm.line for alarm in find_misuse(tmp_path, threshold=0.5).results]

    comment, string = "  # flowsift: ignore-misuse", "; log('# flowsift: ignore-misuse')"
    assert (alarms(comment, ""), alarms("", comment), alarms(comment, string)) == ([5], [4], [5])


def test_no_repair_is_offered_that_has_no_value_there(tmp_path):
    (tmp_path / "a.py").write_text("def f(width):\n    g(height=width)\n    return lambda height: 1\n")
    assert find_misuse(tmp_path, threshold=0).results == []


def test_a_script_is_checked_and_never_overwritten(tmp_path):
    for name in ("tool", "tool.py"):
        (tmp_path / name).write_text(f"#!/usr/bin/env python3\n{BOX}", encoding="utf-8")
        with pytest.raises(FlowsiftError, match="no report is written"):
            run(tmp_path, "--sarif", tmp_path / name)
    assert [alarm.path for alarm in find_misuse(tmp_path).results] == ["tool", "tool.py"]


def test_functions_that_an_error_swallows_are_named_and_do_not_pass_the_gate(tmp_path):
    (tmp_path / "a.py").write_text("def f(a):\n    return g((a\n\ndef h(a):\n    return g(a\n")
    run(tmp_path, "--sarif", tmp_path / "out.sarif")
    (invocation,) = json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["invocations"]
    messages = [one["message"]["text"] for one in invocation["toolExecutionNotifications"]]
    assert messages == ["Skipped a.py:1 (syntax error)", "Skipped a.py:4 (syntax error)"]
    with pytest.raises(FlowsiftError, match="nothing could be checked"):
        run(tmp_path, "--check")


def test_whatever_is_left_out_is_counted(tree):
    long = "def f(a, b):\n" + "    g(a, b)\n" * 1100
    (tree / "odd.py").write_text(f"{long}def broken(a, b):\n    return a +* b)\n")
    (tree / "data.py").write_bytes(b"\0\1\2")
    (tree / "Main.java").write_text("class Main {}")
    report = find_misuse(tree)
    assert [(one.path, one.line, one.reason.split(":")[0]) for one in report.skipped] == [
        ("data.py", None, "binary"),
        ("odd.py", 1, "too long"),
        ("odd.py", 1102, "syntax error"),
    ]
    assert (report.functions, len(report.results), report.other_languages) == (3, 1, {"java": 1})
    assert "Only Python is checked, so not 1 file: 1 java" in run(tree).stderr


def test_processes_find_the_same(tree, monkeypatch):
    monkeypatch.setattr(checking, "_BYTES_FOR_PROCESSES", 0)
    assert find_misuse(tree, workers=2) == find_misuse(tree)


def test_bad_input_is_refused(tree):
    (tree / "Main.java").write_text("class Main {}")
    for arguments, message in [
        ([tree / "Main.java"], "only Python"),
        ([tree, "--threshold", "2"], "between 0 and 1"),
        ([tree, "--model", tree], "no misuse model"),
        ([tree, "--sarif", tree / "missing/out.sarif"], "folder that exists"),
    ]:
        with pytest.raises(FlowsiftError, match=message):
            run(*arguments)
