import ast
import json
from itertools import permutations
from random import Random

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from flowsift import FlowsiftError
from flowsift.cli import app
from flowsift.records import Record
from flowsift.tasks.misuse import Detector, Misuse
from flowsift.tasks.misuse.inputs import inputs
from flowsift.tasks.misuse.pointers import Bug, Pointers
from flowsift.tasks.misuse.reading import read
from flowsift.training.misuse.folder import load_network
from flowsift.training.misuse.great import great_sample
from flowsift.training.misuse.planting import Sample, hosts
from flowsift.training.misuse.scores import Scores, threshold_for

TOKENS = (
    "#NEWLINE#|def area(|width|,|height|)|:|#NEWLINE#|#INDENT#|if|(|width|is not|None|)|:|#NEWLINE#|#INDENT#"
    "|log|(|{|#NEWLINE#|#INDENT#|'a ('|:|1|,|#NEWLINE#|#UNINDENT#|}|)|#NEWLINE#|#UNINDENT#"
    "|return|(|width|*|width|)"
).split("|")
GREAT = {"source_tokens": TOKENS, "has_bug": True, "error_location": len(TOKENS) - 2, "repair_targets": [4]}


def run(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def corpus(tmp_path):
    names = list(permutations(["size", "name", "depth", "colour", "owner"], 3))
    rows = [
        {"language": "python", "code": f"def f({a}, {b}, {c}):\n    return g({b}={b}, {c}={c}, {a}={a})"}
        for a, b, c in names
    ]
    write_rows(tmp_path / "train.jsonl", [*rows[:40], {"language": "go", "code": "func f() {}"}])
    write_rows(tmp_path / "valid.jsonl", rows[40:50])
    write_rows(tmp_path / "test.jsonl", rows[50:])
    return tmp_path


def test_great_s_tokens_become_python():
    sample = great_sample(Record(GREAT, "here"))
    expected = "def area(width, height):\n if width is not None:\n  log({'a (': 1})\n return width * height"
    assert ast.dump(ast.parse(sample.repaired)) == ast.dump(ast.parse(expected))
    assert sample.misuse == Misuse(sample.code.rindex("width"), "width", "height")
    assert sample.label == "width at 4:21 should be height"


@pytest.mark.parametrize("fault", [{"error_location": 99}, {"source_tokens": [1]}, {"has_bug": None}])
def test_a_faulty_row_is_named(fault):
    with pytest.raises(FlowsiftError, match="here"):
        great_sample(Record(GREAT | fault, "here"))


def test_eval_reads_great_and_counts_a_bug_out_of_reach_as_missed(tmp_path):
    rows = [GREAT, GREAT | {"error_location": 1}, GREAT | {"has_bug": False}]
    write_rows(tmp_path / "dev__VARIABLE_MISUSE__SStuB.txt-00001-of-00300", rows)
    scores = run("eval", "misuse", tmp_path)
    assert (scores["buggy"], scores["sound"], scores["out_of_reach"]) == (2, 1, 1)
    assert (scores["located_and_repaired"], scores["left_alone"]) == (0.5, 0)


def test_bugs_are_planted_in_values_as_great_does():
    (host,) = hosts(
        ["def f(a, b):\n    a.x.y(b.x)\n    a.x[0] = b[0] == 1\n    a += g(k=b)", "def f(a): return a"]
    )
    random = Random(0)
    samples = [host.planted(random) for _ in range(30)]
    assert {sample.bug for sample in samples} == {Bug(1, 1), Bug(3, 1), Bug(5, 1)}
    assert all(sample.reading.used[sample.bug.use] == 0 for sample in samples)


def test_the_place_is_chosen_before_the_repair():
    spread = Pointers(0.25, np.array([[0, 0.21, 0.24], [0.3, 0, 0]]))
    assert (spread.answer, spread.score) == (Bug(0, 2), 0.24)
    samples = [Sample(None, Bug(0, 2)), Sample(None, Bug(0, 1)), Sample(None, None)]
    scores = Scores.of(samples, [spread] * 3, threshold=0.3)
    assert (scores.located_and_repaired, scores.located, scores.left_alone) == (0.5, 1, 0)
    assert (scores.recall, scores.false_alarms) == (0, 0)


def test_the_threshold_allows_one_alarm_in_a_thousand():
    scores = np.linspace(0, 1, 3000, endpoint=False)
    assert (scores >= threshold_for(scores, 0.9999)).sum() == 3
    assert threshold_for(scores[:999], 0.98) == 0.98


@pytest.mark.parametrize("architecture", ["transformer", "rnn"])
def test_a_new_model_learns_and_its_export_agrees_at_any_length(corpus, architecture):
    out = corpus / "model"
    shape = "--scratch", architecture, "--width", 32, "--layers", 2 if architecture == "rnn" else 1
    run("train", "misuse", corpus, "-o", out, *shape, "--steps", 40, "--batch", 8, "--validations", 1)
    assert run("eval", "misuse", corpus, "--model", out)["located_and_repaired"] >= 0.9

    code = "def f(a, b):\n" + "".join(f"    v{at} = g(a, b)\n" for at in range(12))
    reading, detector = read(code), Detector.load(out)
    arrays = map(torch.from_numpy, inputs([reading], False))
    gains = load_network(out).eval()(*arrays)[0].detach().numpy()
    np.testing.assert_allclose(detector.point(reading).bugs, Pointers.of(reading, gains).bugs, atol=1e-4)
    assert (detector.attention(detector.pose(code, "python")) is None) == (architecture == "rnn")


def test_the_bundled_model_trains_further_on_great_s_files(tmp_path):
    tokens = "def f( self , a , b ) : #NEWLINE# #INDENT# self . a = a #NEWLINE# self . b = a".split()
    row = {"source_tokens": tokens, "has_bug": True, "error_location": len(tokens) - 1, "repair_targets": [6]}
    for part in ("train", "dev"):
        write_rows(tmp_path / f"{part}__VARIABLE_MISUSE__SStuB.txt-00001-of-00300", [row])
    outcome = run("train", "misuse", tmp_path, "-o", tmp_path / "model", "--steps", 1, "--batch", 2)
    assert outcome["before"]["right"] == 1
    assert Detector.load(tmp_path / "model").settings.architecture == "graph"


def test_data_without_python_is_refused(corpus):
    write_rows(corpus / "train.jsonl", [{"language": "go", "code": "func f() {}"}])
    with pytest.raises(FlowsiftError, match="no Python function"):
        run("train", "misuse", corpus, "-o", corpus / "model")
