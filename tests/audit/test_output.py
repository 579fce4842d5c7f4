import csv
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup

from flowsift.audit import Audit, Record, Rules, Shortcut
from flowsift.audit.figures import loess
from flowsift.audit.report import page
from flowsift.audit.shortcuts import Example, Flips, Suspect
from flowsift.audit.tables import tables
from flowsift.cli import main

MARKUP = '</script><img src="x"><!--'


def audit_of(texts):
    records = [
        Record(
            number,
            text,
            None,
            "reduced",
            f"😀 {text}",
            label=text,
            outcome=text,
            truth=text,
            right=bool(number % 2),
            code=text,
            kept=[[2, 2 + len(text)]],
            tokens_before=2 + number,
            tokens_after=1,
            overlap=1,
            score_before=-0.5,
            score=-0.25,
            trace=[(2 + number, -0.5), (1, -0.25)],
        )
        for number, text in enumerate(texts)
    ]
    first = texts[0]
    shortcut = Shortcut(
        Suspect(first, first, 2, 2, 0), Flips(2, 2, 0), examples={"plant": Example(0, first, first)}
    )
    return Audit(Path(), first, first, Rules(), records, [shortcut], 0, [], 0)


def test_no_cell_is_a_formula_and_numbers_stay_numbers():
    texts = ["=1+1", "+a", "-b", "@Override", " \n=c", "\td", 'e,"f"\ng = é']
    files = {
        name: list(csv.DictReader(text.removeprefix("\ufeff").splitlines(keepends=True)))
        for name, text in tables(audit_of(texts)).items()
    }
    expected = [*("'" + text for text in texts[:-1]), texts[-1]]
    for column in ("id", "label", "truth", "code"):
        assert [row[column] for row in files["programs.csv"]] == expected
    assert (files["programs.csv"][0]["score"], files["shortcuts.csv"][0]["token"]) == ("-0.25", "'=1+1")
    assert [row["programs"] for row in files["summary.csv"]] == ["7", "3", "4"]


def test_the_page_keeps_text_as_text_and_fetches_nothing():
    soup = BeautifulSoup(page(audit_of([MARKUP] * 20)), "html.parser")
    assert not soup.select("img, link, [src]") and len(soup.select("script")) == 2
    assert all(link["href"].startswith("#") for link in soup.select("[href]"))
    assert "default-src 'none'" in soup.select_one("meta[http-equiv]")["content"]
    assert soup.select_one("#shortcut-list code").text == MARKUP
    assert json.loads(soup.select_one("#data").text)["rows"][0][1] == MARKUP
    assert len(soup.select("figure")) == 6 and soup.select(".trend.right") and soup.select(".bars.wrong")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_shows_a_page_of_programs_with_what_was_kept(tmp_path):
    (file := tmp_path / "report.html").write_text(page(audit_of([MARKUP] * 60)), encoding="utf-8")
    options = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom".split()
    command = ["chromium", *options, f"--user-data-dir={tmp_path / 'profile'}", file.as_uri()]
    soup = BeautifulSoup(subprocess.check_output(command, stderr=subprocess.DEVNULL), "html.parser")
    assert soup.select_one("#range").text == "1 to 25 of 60" and not soup.select("img")
    assert [span.text for span in soup.select("article .kept")] == [MARKUP] * 25


def test_the_trend_follows_a_line_exactly():
    x = np.linspace(0, 1, 50)
    assert loess(x, 3 * x + 1, np.array([0, 0.4, 1])) == pytest.approx([1, 2.2, 4])


@pytest.fixture
def run(write_data, monkeypatch, capfd):
    write_data(["needle", "hay"] * 6)

    def run(arguments):
        monkeypatch.setattr(sys, "argv", ["flowsift", "audit", "--workers", "1", *shlex.split(arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capfd.readouterr()

    return run


def test_the_command_prints_json_alone_or_a_summary(run):
    status, out, err = run("data.jsonl --model toy:predict --json")
    result = json.loads(out)
    assert (status, result["reduced"], result["shortcuts"][0]["token"]) == (0, 12, "needle")
    assert "noise from the model" in err and Path(result["report"]).exists()
    lines = [line.split() for line in run("data.jsonl --model toy:predict")[1].splitlines()]
    assert lines[0][-1] == "12." and ["needle", "risky", "6/6", "0/6", "6/6", "0/6", "yes"] in lines


def test_the_first_failure_is_said_at_once_and_only_failures_are_an_error(run):
    status, out, err = run("data.jsonl --model toy:score")
    first, last = err.splitlines()
    assert (status, out) == (2, "") and "no program could be reduced" in last
    assert first.startswith("Going on after a failure on 1: the model gave 0.75")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.jsonl --model toy:predict", "No such file"),
        ("data.jsonl", "name what to explain"),
        ("data.jsonl --model toy:absent", "cannot load toy:absent"),
        ("data.jsonl --model toy:predict --label-field verdict", "choose among code, language, label"),
        ("data.jsonl --model toy:predict --min-probability 2", "between 0 and 1"),
        ("data.jsonl --model toy:predict --device cuda", "--device is for encoders"),
        (". --model toy:predict -l java", "holds no programs"),
    ],
)
def test_bad_input_is_one_line(run, arguments, message):
    status, out, err = run(arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
