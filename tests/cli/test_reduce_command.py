import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

from flowsift.cli import main
from flowsift.cli.source import render_source
from flowsift.syntax import LANGUAGES

CODE = 'def f(a):\n\tlog("\x1b[2J é")\n\treturn needle(a) + thread\n'
MODEL = """
def predict(programs):
    print("noise from the model")
    yes, no = {"[red]yes": 0.9, "no": 0.1}, {"no": 1.0}
    return [yes if "needle" in p and "thread" in p else no for p in programs]

def impatient(programs):
    if "needle" in programs[0] and "log" not in programs[0]:
        raise KeyboardInterrupt
    return predict(programs)

def broken(programs):
    raise RuntimeError("out of\\nmemory")
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    Path("f.py").write_text(CODE, encoding="utf-8")
    Path("toy.py").write_text(MODEL)

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["flowsift", "reduce", *shlex.split(arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        assert Path("f.py").read_text(encoding="utf-8") == CODE
        return ended.value.code, *capsys.readouterr()

    return run


def test_the_terminal_shows_what_was_kept_and_no_escapes(run):
    status, out, _ = run("f.py --model toy:predict")
    assert status == 0 and "\x1b" not in out
    lines = [line.rstrip() for line in out.splitlines()]
    assert lines[0] == "Label [red]yes, probability 0.9 -> 0.9"
    assert lines[4:6] == ["3      return needle(a) + thread", "              ^^^^^^    ^ ^^^^^^"]
    assert "17 -> 3 tokens (82.4% removed), 1-minimal" in out


def test_json_is_alone_on_standard_output_and_files_are_written(run):
    status, out, err = run("f.py --model toy.py:predict --any-sequence --json -o small.py --html why.html")
    result = json.loads(out)
    assert (status, result["code"], result["minimal"]) == (0, "needle thread\n", True)
    assert [(kept["line"], kept["column"]) for kept in result["kept"]] == [(3, 9), (3, 21)]
    assert "noise from the model" in err
    assert Path("small.py").read_text() == result["code"]
    assert "<title>f.py</title>" in Path("why.html").read_text(encoding="utf-8")


def test_json_stays_clean_beside_a_noisy_model_in_a_file_named_like_a_module(tmp_path):
    (tmp_path / "json.py").write_text(
        "import os\ndef predict(all):\n    os.write(1, b'loading')\n    return ['b' in it for it in all]"
    )
    (tmp_path / "a.txt").write_text("a b c")
    arguments = ["reduce", tmp_path / "a.txt", "--model", f"{tmp_path / 'json.py'}:predict", "--json"]
    assert json.loads(subprocess.check_output([sys.executable, "-m", "flowsift", *arguments]))["code"] == "b"


def test_a_command_reduces_other_text_by_tokens(run):
    Path("notes.txt").write_bytes("Où est l'aiguille?\r\n".encode("utf-16"))
    script = "import sys; print('aiguille' in open(sys.argv[1], encoding='utf-8').read())"
    command = shlex.join([sys.executable, "-IS", "-c", script])
    result = json.loads(run(f"notes.txt --json --command {shlex.quote(command)}")[1])
    assert (result["code"], result["language"], result["label"]) == ("aiguille\n", None, "True")


def test_the_bundled_model_explains_a_query(run):
    result = json.loads(run("f.py --query 'thread a needle' --json")[1])
    assert "needle" in result["code"] and result["score"] >= result["threshold"]


def test_the_bundled_namer_and_misuse_model_are_taken_by_name(run):
    Path("A.java").write_text("public String toString() { return name + size; }")
    assert "METHOD_NAME" in json.loads(run("A.java --model name --json")[1])["code"]
    Path("area.py").write_text(area := "def area(width, height):\n    return width * width\n")
    result = json.loads(run("area.py --model misuse --json")[1])
    assert (result["label"], result["must_parse"]) == ("width at 2:20 should be height", False)
    Path("area.py").write_text(area * 2)
    assert "takes one function, and area.py has 2" in run("area.py --model misuse")[2]


def test_ctrl_c_prints_the_best_so_far(run):
    status, out, _ = run("f.py --model toy:impatient --json")
    result = json.loads(out)
    assert (status, result["minimal"], result["stopped"]) == (130, False, "interrupted")
    assert "needle" in result["code"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.py --model toy:predict", "No such file"),
        ("f.py", "name what to explain"),
        ("f.py --model toy:broken", "RuntimeError: out of memory"),
        ("f.py --model toy:predict -o ./f.py", "is the input"),
        ("f.py --model toy:predict --html nowhere/why.html", "folder that exists"),
        ("f.py --model toy:predict --language cobol", "unknown language"),
        ("f.py --model toy:predict --command true", "only one of"),
        ("f.py --labels alone", "at least 2"),
        ("f.py --query ' '", "query is empty"),
    ],
)
def test_bad_input_is_one_line(run, arguments, message):
    status, out, err = run(arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


@pytest.mark.parametrize("language", [*LANGUAGES, None])
def test_highlights_stay_on_their_characters(language):
    code = '\n\n\t"é\x1b" + kept\n' + "filler\n" * 9
    console = Console(width=60, force_terminal=True)
    segments = list(console.render(render_source(code, language, 7, [(10, 14)], fold=True)))
    assert (
        "".join(s.text for s in segments if s.style and s.style.bgcolor and not s.style.bgcolor.is_default)
        == "kept"
    )
    lines = [line.rstrip() for line in "".join(segment.text for segment in segments).splitlines()]
    assert (lines[2], lines[-1].strip()) == (' 9      "é\ufffd" + kept', "... 7 lines")


def test_carets_follow_wide_characters_and_wrapped_lines():
    console = Console(width=16)
    with console.capture() as captured:
        console.print(render_source("名前 = one + two + three", None, 1, [(5, 8), (17, 22)], marks=True))
    assert captured.get().splitlines() == [
        "1  名前 = one +",
        "          ^^^",
        "   two + three",
        "         ^^^^^",
    ]
