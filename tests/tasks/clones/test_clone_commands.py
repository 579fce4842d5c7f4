import json
import sys

import pytest
from bs4 import BeautifulSoup

from flowsift.cli import main


@pytest.fixture
def run(monkeypatch, capsys):
    def flowsift(*arguments):
        monkeypatch.setattr(sys, "argv", ["flowsift", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return flowsift


def test_json_with_evidence_on_both_sides(run, write, code):
    status, out, _ = run("clones", write(a__py=code.original, b__py=code.rewritten), "--json", "--explain")
    (group,) = json.loads(out)["groups"]
    assert status == 0
    assert {"path": "b.py", "start_line": 1, "end_line": 5, "name": "invoice_amount"}.items() <= group[
        "members"
    ][1].items()
    assert group["evidence"] == group["members"][0]["evidence"]
    sides = [member["evidence"] for member in group["members"]]
    assert all(0 < side["tokens_after"] < side["tokens_before"] * 0.7 for side in sides)
    tree = write(a__py=sides[0]["code"], b__py=sides[1]["code"])
    assert run("compare", tree / "a.py", tree / "b.py")[1].startswith("clones")


def test_only_new_clones_fail_and_reach_the_sarif(run, write, code, tmp_path):
    tree, sarif = write(a__py=code.original, b__py=code.original), tmp_path / "out.sarif"
    check = ("clones", tree, "--quick", "--baseline", tmp_path / "known.json", "--sarif", sarif)
    assert run("clones", tree, "--quick")[0] == 0
    assert run("clones", tree, "--quick", "--check")[0] == 1
    assert [run(*check)[0], run(*check, "--update-baseline")[0], run(*check)[0]] == [2, 0, 0]
    write(_new__py=code.edited)
    status, out, _ = run(*check)
    assert status == 1
    assert "_new.py:1-11  order_total  new" in out
    (result,) = json.loads(sarif.read_text())["runs"][0]["results"]
    places = [
        one["physicalLocation"]["artifactLocation"]["uri"]
        for one in result["locations"] + result["relatedLocations"]
    ]
    assert (result["ruleId"], places) == ("edited-clone", ["_new.py", "a.py", "b.py"])


def test_a_file_that_is_no_baseline_is_not_overwritten(run, write, code):
    tree = write(a__py=code.original)
    assert run("clones", tree, "--quick", "--baseline", tree / "a.py", "--update-baseline")[0] == 2
    assert (tree / "a.py").read_text() == code.original


def test_the_report_shows_code_as_text_and_marks_what_differs(run, write, code, tmp_path):
    copy = code.edited.replace("'total'", "'</td><script>alert(1)</script>'")
    run("clones", write(a__py=code.original, b__py=copy), "--quick", "--html", tmp_path / "report.html")
    page = BeautifulSoup((tmp_path / "report.html").read_text(), "html.parser")
    assert not page.select("script, [src], [href]")
    rows = [[cell.text for cell in row.select("td")] for row in page.select("tr")[1:]]
    assert [row[-1].strip() for row in rows] == [line.strip() for line in copy.splitlines()]
    assert rows[-1][::2] == ["10", "11"]
    assert "alert" in "".join(mark.text for mark in page.select("td .come"))


def test_compare_is_symmetric_and_picks_functions(run, write, code):
    tree = write(a__py=code.unrelated + code.original, B__java=code.ported)

    def verdict(first, second):
        return json.loads(run("compare", tree / first, tree / second, "--json")[1])

    found = verdict("a.py:order_total", "B.java")
    assert found == verdict("B.java", "a.py:12")
    assert found["probability"] > 0.9
    assert verdict("a.py:read_hosts", "B.java")["probability"] < 0.1


@pytest.mark.parametrize(
    ("side", "problem"),
    [
        ("a.py:nothing", "no function named"),
        ("empty.py", "no code"),
        ("a.txt", "--language"),
        ("x.py", "No such"),
    ],
)
def test_compare_names_what_is_wrong(run, write, code, side, problem):
    tree = write(a__py=code.original, empty__py="# nothing\n", a__txt="x")
    status, _, error = run("compare", tree / "a.py", tree / side)
    assert (status, error.count("\n")) == (2, 1)
    assert problem in error


def test_a_stray_print_does_not_hide_a_modules_functions(run, write, code):
    stray = 'print("loaded")\n'
    tree = write(a__py=code.original + stray, b__py=code.unrelated + stray, c__py=code.original)
    assert run("compare", tree / "a.py", tree / "b.py")[1].startswith("not clones")
    assert run("compare", tree / "a.py", tree / "c.py")[1].startswith("clones")


def test_no_output_replaces_source_or_another_output_and_no_check_is_empty(run, write, code, tmp_path):
    tree, file = write(a__py=code.original), tmp_path / "out.json"
    for options in (
        ["--html", tree / "a.py"],
        ["--html", file, "--sarif", file],
        ["--check", "--include", "x/"],
    ):
        assert run("clones", tree, "--quick", *options)[0] == 2
    file.write_text('<<<<<<< ours\n{"format": 0, "groups": []}')
    assert run("clones", tree, "--quick", "--baseline", file, "--update-baseline")[0] == 0
