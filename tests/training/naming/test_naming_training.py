import json
from collections import Counter

import pytest
import torch
from typer.testing import CliRunner

from flowsift import FlowsiftError, Namer
from flowsift.cli import app
from flowsift.model.naming.methods import first_method
from flowsift.model.naming.paths import PathReader, batch_of
from flowsift.training.examples import Example
from flowsift.training.naming.data import methods_of, read_rows
from flowsift.training.naming.scores import Guess, Scores, score_names
from flowsift.training.naming.task import Course, NamingTask, Start

FIELDS = "size colour owner price weight label depth speed title count margin offset".split()


def accessors(fields):
    for field in fields:
        yield f"int get{field.title()}() {{ return {field}; }}"
        yield f"void set{field.title()}(int value) {{ {field} = value; }}"


def rows(fields):
    return [Example("java", code, name=first_method(code, "java").name) for code in accessors(fields)]


@pytest.fixture
def data(tmp_path):
    for part in ("train", "valid", "test"):
        lines = [json.dumps({"code": code}) for code in (*accessors(FIELDS), "class A { A() {} }")]
        (tmp_path / f"{part}.jsonl").write_text("\n".join(lines))
    return tmp_path


def run(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def tensors(reader, codes, step=1):
    paths = [reader.read(first_method(code, "java")).paths for code in codes]
    return [*map(torch.from_numpy, batch_of(paths, step))]


def test_words_are_pooled_over_methods():
    guesses = [
        Guess("getURL", ["get_url"]),
        Guess("countAllLines", ["linesLines", "countAllLines"]),
        Guess("f", []),
    ]
    assert score_names(guesses) == pytest.approx(Scores(3, 0.6, 3 / 4, 3 / 6, 1 / 3, 2 / 3))


def test_sivands_rows_are_read_as_published(tmp_path):
    row = {"filename": "L1.txt", "source": "a/B.java", "method_name": "run", "code": "void run() { go(); }"}
    (tmp_path / "methods.jsonl").write_text(json.dumps(row) + "\n" + json.dumps({"code": "void f() { + }"}))
    left_out = Counter()
    [(read, method)] = methods_of(read_rows([tmp_path / "methods.jsonl"], "java"), left_out)
    assert (read.language, read.name, method.name, left_out) == ("java", "run", "run", {"syntax error": 1})


def test_a_name_that_is_hidden_already_comes_from_the_row():
    code, left_out = "int METHOD_NAME() { return size; }", Counter()
    found = methods_of([Example("java", code, name="getSize"), Example("java", code)], left_out)
    assert ([method.name for _, method in found], left_out.total()) == (["getSize"], 1)


@pytest.mark.parametrize("architecture", ["code2vec", "code2seq"])
def test_a_trained_model_names_is_scored_and_trains_further(data, architecture, monkeypatch):
    monkeypatch.setattr("flowsift.model.naming.code2seq.NAME_WORDS", 3)  # each takes over a second to export
    out = data / "namer"
    options = ["--width", 32, "--steps", 60, "--batch", 24, "--rate", 0.02, "--validations", 1]
    trained = run("train", "name", data, "-o", out, "--scratch", architecture, *options)
    assert trained["before"]["accuracy"] < 0.2 < 0.9 < trained["validation"]["accuracy"]

    scored = run("eval", "name", data, "--model", out)
    assert scored["results"][0]["methods"] == 2 * len(FIELDS)
    assert scored["results"][0]["accuracy"] > 0.9
    assert scored["left_out"] == {"no method, or a constructor": 1}

    namer = Namer.load(out)
    assert namer.name("void f(int value) { price = value; }").results[0].suggestions[0].name == "setPrice"
    assert len(namer.name("void f() {}").results) == 1
    if architecture == "code2seq":
        assert namer.name("int f() { return zebra; }").results[0].suggestions[0].name == "getZebra"
    with pytest.raises(FlowsiftError, match="knows java, and not python"):
        namer.name("def f(): pass", "python")

    start = Start.load(str(out))
    task = NamingTask(start, Course.of(start.settings, rows(FIELDS), rows(FIELDS)), 1, 6, 0)
    task.model.eval()
    assert task.validate()["accuracy"] > 0.9


@pytest.mark.parametrize("architecture", ["code2vec", "code2seq"])
@torch.no_grad()
def test_padding_changes_no_answer(architecture):
    start = Start.scratch(rows(FIELDS), architecture, 32, 0)
    network, reader = start.network.eval(), PathReader(start.settings)
    codes = ["int f() { return size; }", "void g(int a, int b) { price = a * b + depth; }"]
    alone, padded = network(*tensors(reader, codes[:1])), network(*tensors(reader, codes, 8))
    torch.testing.assert_close(padded.log_probabilities[:1], alone.log_probabilities, atol=1e-3, rtol=0)


@torch.no_grad()
def test_the_bundled_weights_train_further_and_all_three_ways_to_score_a_name_agree():
    code = "void f(int zebraCount) { this.zebraCount = zebraCount; }"
    start = Start.load(None)
    network, reader = start.network.eval(), PathReader(start.settings)
    [exported, *_] = Namer.load().name(code).results[0].suggestions
    ids = reader.name_ids(exported.name, reader.read(first_method(code, "java")))
    searched = network(*tensors(reader, [code])).log_probabilities[0, 0].exp()
    taught = (-network.loss(*tensors(reader, [code]), torch.tensor([ids]))).exp()
    assert [searched, taught] == pytest.approx([exported.score] * 2, abs=1e-3)


def test_a_batch_depends_on_its_number_alone():
    start = Start.scratch(rows(FIELDS), "code2seq", 32, 0)
    course = Course.of(start.settings, rows(FIELDS), rows(FIELDS))
    first, second = (NamingTask(start, course, 9, 6, 0) for _ in range(2))
    first[0]
    torch.testing.assert_close(first[7], second[7])


def test_data_that_the_model_cannot_learn_from_is_refused():
    settings = Start.scratch(rows(FIELDS), "code2vec", 32, 0).settings
    with pytest.raises(FlowsiftError, match="2 left out: a name outside the vocabulary"):
        Course.of(settings, rows(["zebra"]), rows(FIELDS))
    with pytest.raises(FlowsiftError, match="1 left out: in python"):
        Course.of(settings, [Example("python", "def f(): pass", name="f")], rows(FIELDS))
