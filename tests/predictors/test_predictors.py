import os
import sys
from pathlib import Path

import pytest

from flowsift import Encoder, FlowsiftError, reduce
from flowsift.predictors import Classifier, Command, LabelChoice, QueryScore, load_function
from flowsift.reduction import ModelError

JAVA = "int f() { int result = name.hashCode(); return 31 * result + size; }"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs sh")


def python(script):
    return [sys.executable, "-IS", "-c", script]


@pytest.mark.parametrize(
    ("printed", "answer"),
    [
        ("loading...\nequals\n", "equals"),
        ("0.25", 0.25),
        ('warming up\n{"a": 0.75, "b": 0.25}', {"a": 0.75, "b": 0.25}),
        ('{\r\n "a": 1.0\r\n}\r\n', {"a": 1.0}),
    ],
)
def test_a_command_answers_with_what_it_prints(printed, answer):
    echo = Command(python("import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"))
    assert echo([printed, "second"]) == [answer, "second"]


def test_a_command_gets_a_file_of_the_same_name_and_no_shell():
    name = "$(touch pwned); é.java"
    [answer] = Command([*python("import json, sys; print(json.dumps(sys.argv[1:]))"), "--in={}", "*"], name)(
        ["x"]
    )
    path = Path(answer[0].removeprefix("--in="))
    assert (path.name, answer[1:], path.exists()) == (name, ["*"], False)


@pytest.mark.parametrize(
    ("script", "message"),
    [("raise SystemExit('no GPU')", "exit status 1: no GPU"), ("pass", "printed nothing")],
)
def test_a_command_that_fails_is_an_error(script, message):
    with pytest.raises(ModelError, match=message):
        reduce(JAVA, Command(python(script)), "java")


@posix_only
def test_a_command_past_its_limit_is_ended_with_its_children(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(ModelError, match=r"time limit of 0\.3 s"):
        Command(["sh", "-c", f"sleep 600 > '{pipe}' & wait"], timeout=0.3)(["x"])
    os.set_blocking(reader, True)
    assert os.read(reader, 1) == b""  # returns only once no process holds the other end
    os.close(reader)


@pytest.mark.parametrize("command", ["", "no-such-program-anywhere", "python 'unclosed"])
def test_a_command_that_cannot_run_is_refused_at_once(command):
    with pytest.raises(FlowsiftError, match="cannot r"):
        Command(command)


def test_a_function_is_found_by_module_or_by_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    (tmp_path / "sub").mkdir()
    (tmp_path / "by_module.py").write_text("class model:\n    run = staticmethod(sorted)\nsize = 3")
    (tmp_path / "sub" / "by_file.py").write_text("predict = list")
    assert load_function("by_module:model.run") is sorted
    assert load_function("sub/by_file.py:predict") is list
    for name in ("by_module:missing", "by_module:size", "absent:predict", "sub/absent.py:predict"):
        with pytest.raises(FlowsiftError, match=name):
            load_function(name)


def test_the_bundled_encoder_chooses_among_labels():
    result = reduce(JAVA, LabelChoice(Encoder.load(), ["hashCode", "close", "toString"], "java"), "java")
    assert (result.label, result.code, result.deterministic) == ("hashCode", "hashCode;", True)


def test_the_bundled_encoder_scores_a_query():
    score = QueryScore(Encoder.load(), "compute a hash code", "java")
    result = reduce(JAVA, score, "java", threshold=score.threshold_for(JAVA))
    assert "hashCode" in result.code and result.tokens_after < result.tokens_before / 2


def test_a_hugging_face_classifier_from_a_folder(tmp_path):
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "name", "size", "result", "return"]
    tokenizer = transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)})
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=len(words), max_position_embeddings=16, id2label={0: "safe", 1: "risky"}, **sizes
    )
    torch.manual_seed(0)
    network = transformers.BertForSequenceClassification(config).eval()
    for folder, saved in (("classifier", network), ("encoder", network.bert)):
        saved.save_pretrained(tmp_path / folder)
        tokenizer.save_pretrained(tmp_path / folder)

    classifier = Classifier(tmp_path / "classifier")
    expected = network(**tokenizer("name size", return_tensors="pt")).logits[0].softmax(0).tolist()
    assert classifier(["name size"]) == [pytest.approx({"safe": expected[0], "risky": expected[1]})]
    assert classifier.cut == 0
    assert reduce(JAVA, classifier, "java").deterministic and classifier.cut >= 1
    with pytest.raises(FlowsiftError, match="no trained classifier"):
        Classifier(tmp_path / "encoder")
    with pytest.raises(FlowsiftError, match="no classifier at"):
        Classifier(str(tmp_path / "mistyped"))
