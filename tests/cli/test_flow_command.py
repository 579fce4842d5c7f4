import json
import sys
from xml.etree import ElementTree

import pytest

from flowsift.cli import main

CODE = 'def f(größe):\n\tx = f"</text><script>{größe}\x1b"\n\treturn x\n'
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def flow(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_text(CODE, "utf-8")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["flowsift", "flow", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_is_the_same_however_the_file_was_saved(flow, tmp_path, encoding):
    (tmp_path / "a.py").write_text(CODE, encoding, newline="\r\n")
    status, out, err = flow("a.py", "--json")
    assert (status, err) == (0, "")
    assert json.loads(out) == {
        "nodes": [
            {"name": "größe", "line": 1, "column": 7},
            {"name": "x", "line": 2, "column": 2},
            {"name": "größe", "line": 2, "column": 24},
            {"name": "x", "line": 3, "column": 9},
        ],
        "edges": [[0, 2], [1, 3], [2, 1]],
        "errors": [],
    }


def test_text_names_the_sources_and_cannot_steer_the_terminal(flow):
    _, out, _ = flow("a.py")
    assert "x@3:9 <- x@2:2\n4 nodes, 3 edges" in out
    assert "\x1b" not in out


def test_svg_marks_sit_on_their_names(flow, tmp_path):
    flow("a.py", "-o", "a.svg")
    picture = ElementTree.parse(tmp_path / "a.svg")
    marks = [rect for rect in picture.iter(f"{SVG}rect") if "mark" in rect.get("class", "")]
    names = [piece for piece in picture.iter(f"{SVG}tspan") if piece.text in ("größe", "x")]
    assert [int(mark.get("x")) + 1 for mark in marks] == [int(name.get("x")) for name in names]
    assert (len(marks), len(picture.findall(".//*[@data-from]"))) == (4, 3)


def test_html_keeps_source_as_text_and_loads_nothing(flow, tmp_path):
    flow("a.py", "-o", "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.count("<script") == 1
    assert "src=" not in page and "href=" not in page


def test_dot(flow, tmp_path):
    flow("a.py", "-o", "a.dot")
    dot = (tmp_path / "a.dot").read_text("utf-8")
    assert '0 [label="größe@1:7"];' in dot and "2 -> 1;" in dot


def test_a_syntax_error_is_named_and_shown(flow, tmp_path):
    (tmp_path / "broken").write_text("int f(int a) {\n  int b = g(a;\n  return b;\n}")
    status, out, err = flow("broken", "--language", "java", "--json", "-o", "b.svg")
    result = json.loads(out)
    assert (status, len(result["edges"]), [error["line"] for error in result["errors"]]) == (0, 3, [2])
    assert "syntax error at 2:14" in err
    assert (tmp_path / "b.svg").read_text("utf-8").count('class="unparsed"') == 1


@pytest.mark.parametrize("output", [[], ["--json"], ["-o", "a.html"]])
def test_an_empty_file(flow, tmp_path, output):
    (tmp_path / "a.py").write_text("")
    assert flow("a.py", *output)[0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "missing.py"),
        (["."], "."),
        (["page.html"], "--language"),
        (["a.py", "--language", "cobol"], "unknown language"),
        (["a.py", "-o", "a.png"], ".svg"),
        (["a.py", "-o", "missing/a.svg"], "missing"),
        (["page.html", "-l", "php", "-o", "page.html"], "is the input"),
        (["binary.c"], "binary"),
    ],
)
def test_bad_input_gives_one_line(flow, tmp_path, arguments, message):
    (tmp_path / "page.html").write_text("<?= $a ?>")
    (tmp_path / "binary.c").write_bytes(b"\x7fELF\0\0\0")
    status, out, err = flow(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
