import json
from itertools import combinations
from random import Random

import numpy as np
import pytest
import torch
from transformers import RobertaModel
from typer.testing import CliRunner

from flowsift import FlowsiftError, compare, find_clones
from flowsift.cli import app
from flowsift.model.inputs import Node, Reading
from flowsift.tasks.clones.classifier import pair_window
from flowsift.tasks.clones.loading import load_matcher
from flowsift.tasks.clones.matcher import Snippet
from flowsift.tasks.clones.profiles import Bag, ProfileModel
from flowsift.tasks.clones.settings import CloneSettings
from flowsift.training.clones.calibration import Sample, calibrate
from flowsift.training.clones.classifier_task import ImpliedLabels
from flowsift.training.clones.copies import restructured
from flowsift.training.clones.data import CloneSet, Pair, read_clone_set
from flowsift.training.clones.profile_task import Copies, ProfileNetwork, ProfileTask
from flowsift.training.clones.scores import map_at_r, pair_scores
from flowsift.training.examples import Example
from flowsift.training.loop import Schedule, train

BODIES = ["while (in.ready()) out.write(in.read() + {});", "return digest(text, {}).toUpperCase();"]
FUNCTIONS = [f"void f() {{ {body.format(number)} }}" for number in range(4) for body in BODIES]
PAIRS = [Pair(a, b, a % 2 == b % 2) for a, b in combinations(range(len(FUNCTIONS)), 2)]


@pytest.fixture
def data(tmp_path):
    rows = [json.dumps({"idx": str(number), "func": code}) for number, code in enumerate(FUNCTIONS)]
    (tmp_path / "data.jsonl").write_text("\n".join(rows))
    for part in ("train", "valid", "test"):
        (tmp_path / f"{part}.txt").write_text(
            "".join(f"{a}\t{b}\t{int(label)}\n" for a, b, label in PAIRS) + "0\t99\t1\n"
        )
    return tmp_path


def flowsift(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def test_a_trained_classifier_serves_every_command(data, tiny_roberta):
    model = data / "model"
    flowsift("train", "clones", data, "-o", model, "--model", tiny_roberta, "--steps", 200, "--rate", 1e-3)
    (scores,) = flowsift("eval", "clones", data, "--model", model, "--predictions", data / "out.txt")[
        "results"
    ]
    assert (scores["f1"], scores["pairs"], scores["skipped"]) == (1, len(PAIRS), 1)
    assert (data / "out.txt").read_text() + "0\t99\t1\n" == (data / "test.txt").read_text()
    assert compare(FUNCTIONS[0], FUNCTIONS[2], "java", model).kind == "renamed"
    assert compare(FUNCTIONS[0], FUNCTIONS[1], "java", model).kind is None
    assert find_clones(data, model).groups == []


def test_a_checkpoint_of_the_original_gives_the_originals_answer(tiny_roberta, tmp_path):
    torch.manual_seed(0)
    roberta = RobertaModel.from_pretrained(tiny_roberta, add_pooling_layer=False).eval()
    head = torch.nn.ModuleDict({"dense": torch.nn.Linear(128, 64), "out_proj": torch.nn.Linear(64, 2)})
    head.out_proj.weight.data *= 5
    head.dense.weight.data[:, 64:] = -head.dense.weight.data[:, :64]  # so that the order matters
    weights = roberta.state_dict(prefix="encoder.roberta.") | head.state_dict(prefix="classifier.")
    weights["encoder.classifier.out_proj.weight"] = torch.zeros(1, 64)
    (tmp_path / "checkpoint-best-f1").mkdir()
    torch.save(weights, tmp_path / "checkpoint-best-f1" / "model.bin")
    matcher = load_matcher(tmp_path)
    snippets = [Snippet(code, "java") for code in ("void f ( ) { }", "class A { }")]  # without data flow
    ids = [pair_window(matcher._encoder.reader, one, matcher.settings).ids for one in snippets]
    states = [roberta(torch.tensor([one])).last_hidden_state[0, 0] for one in ids]
    expected = [
        head.out_proj(head.dense(torch.cat(two)).tanh()).softmax(0)[1].item()
        for two in (states, states[::-1])
    ]
    read = matcher.read(snippets)
    assert abs(expected[0] - expected[1]) > 0.05
    assert matcher.in_order(read, [(0, 1), (1, 0)]) == pytest.approx(expected, abs=0.02)
    assert matcher.probabilities(read, [(0, 1)]) == pytest.approx(np.mean(expected), abs=0.02)
    with pytest.raises(FlowsiftError, match="never trained to tell clones"):
        load_matcher(tiny_roberta)


@pytest.mark.parametrize(("nodes", "kept"), [(0, (509, 0)), (50, (509, 50)), (300, (509, 129))])
def test_long_code_is_cut_as_the_original_cuts_it(nodes, kept):
    class Reader:
        config = type("Config", (), {"positions": 514})

        def code(self, *_):
            return Reading([9] * 900, [Node(at, at + 1, []) for at in range(nodes)])

    window = pair_window(Reader(), Snippet("", "java"), CloneSettings())
    assert (len(window.ids) - 2, len(window.nodes)) == kept


def test_labels_are_implied_only_where_the_data_agrees():
    pairs = [Pair(0, 1, True), Pair(1, 2, True), Pair(2, 3, False)]
    labels = ImpliedLabels(CloneSet([Snippet("", "java")] * 5, [], pairs))
    assert [labels.of(0, other) for other in (2, 3, 4)] == [True, False, None]
    assert (
        ImpliedLabels(CloneSet([Snippet("", "java")] * 5, [], [*pairs, Pair(0, 2, False)])).of(0, 1) is None
    )


def test_bad_rows_are_named(data):
    (data / "test.txt").write_text("0\t1\t1\n0\t1\tyes\n")
    with pytest.raises(FlowsiftError, match=r"test.txt:2: expected"):
        read_clone_set(data / "test.txt", "java")


def test_scores():
    assert pair_scores([0.95, 0.75, 0.25], [1, 0, 1]) == pytest.approx(
        {"f1": 0.5, "precision": 0.5, "recall": 0.5, "calibration_error": (0.05 + 0.75 + 0.75) / 3}
    )
    places = np.array([0, 1, 5, 2.5])
    assert map_at_r(list("aaab"), lambda one: -abs(places - places[one])) == pytest.approx(
        (0.5 + 0.5 + 0.25) / 3
    )


def test_programs_labelled_by_problem_get_map_at_r(tmp_path):
    rows = [{"code": code, "label": number % 2} for number, code in enumerate(FUNCTIONS)]
    (tmp_path / "programs.json").write_text(json.dumps(rows))
    assert flowsift("eval", "clones", tmp_path / "programs.json")["results"][0]["map_at_r"] == 1


def test_the_bundled_model_can_be_trained_further_and_calibrated(tmp_path):
    bundled = load_matcher()
    code = "def f(xs):\n    a = 1\n    b = xs[{0}]\n    c = a + b * {0}\n    return g{0}(c)\n"
    made = [
        restructured(Example("python", code.format(number), name="f"), Random(0)) for number in range(3, 9)
    ]
    snippets = [Snippet(code, "python") for copy in made for code in (copy.first, copy.second)]
    assert all(copy.first != copy.second for copy in made)
    copies = Copies(list(map(Bag.of, snippets)), bundled.search_vectors(snippets), ["restructured"] * 6)
    task = ProfileTask(ProfileNetwork.load(CloneSettings.locate(None)), copies, copies, 6, 10)
    history = train(task, Schedule(10, 3e-3, 1), tmp_path)
    assert history.losses[-1]["wording"] < history.losses[0]["wording"]
    profiles = ProfileModel(tmp_path).read(snippets)
    pairs = [Pair(a, b, a // 2 == b // 2) for a, b in combinations(range(12), 2)]
    calibrate(CloneSettings(kind="profile"), [Sample("other", profiles, pairs)]).save(tmp_path)
    model = ProfileModel(tmp_path)
    found = model.probabilities(model.read(snippets), [(0, 1), (0, 2)])
    assert found[0] > 0.5 > found[1]
