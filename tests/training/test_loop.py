import json
import os
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel

from flowsift import Encoder, FlowsiftError
from flowsift.training.datasets import read_examples, read_search_sets
from flowsift.training.encoder_task import Start
from flowsift.training.loop import STATE, Schedule, train
from flowsift.training.pretrain import PretrainOptions, PretrainTask
from flowsift.training.search import SearchOptions, SearchTask


def flowsift(*arguments, launcher=()):
    command = [sys.executable, *launcher, "-m", "flowsift", *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
    )


def outcome(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return json.loads(output)


def pretraining(corpus, steps, **options):
    examples, valid = (read_examples([corpus / f"{part}.jsonl"]) for part in ("train", "valid"))
    task = PretrainTask(Start.scratch(2, 64, 0), examples, valid, steps, PretrainOptions(batch=8, **options))
    task.finish = lambda folder: None  # the export is slow, and tested below
    return task


def test_a_killed_run_resumes_to_the_same_weights_and_its_model_is_usable(corpus, tiny_roberta, tmp_path):
    command = [
        "train",
        "search",
        corpus,
        "--model",
        tiny_roberta,
        "--steps",
        30,
        "--batch",
        8,
        "--rate",
        1e-3,
    ]
    command += ["--valid", corpus / "train.jsonl", "--validations", 10, "--json", "-o"]
    whole, killed = flowsift(*command, tmp_path / "whole"), flowsift(*command, tmp_path / "killed")
    state = tmp_path / "killed" / STATE
    while not (state.exists() and torch.load(state)["history"]["losses"]):
        assert killed.poll() is None
        time.sleep(0.02)
    killed.kill()
    killed.communicate()
    assert state.exists()
    resumed, expected = outcome(flowsift(*command, tmp_path / "killed")), outcome(whole)

    assert resumed["validation"] == expected["validation"]
    assert expected["validation"]["mean MRR"] > expected["before"]["mean MRR"] + 0.2
    for file in ("model.safetensors", "history.json"):
        assert (tmp_path / "killed" / file).read_bytes() == (tmp_path / "whole" / file).read_bytes()
    assert {"README.md", "loss.html"} <= {file.name for file in state.parent.iterdir()}
    Encoder.load(state.parent).require_search()
    assert not AutoModel.from_pretrained(state.parent, add_pooling_layer=False, output_loading_info=True)[1][
        "missing_keys"
    ]
    (scored,) = outcome(
        flowsift("eval", "search", corpus / "train.jsonl", "--model", state.parent, "--json")
    )["results"]
    assert scored["mrr"] == pytest.approx(expected["validation"]["mean MRR"], abs=0.1)


def test_two_processes_under_torchrun(corpus, tmp_path):
    launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    arguments = ["train", "pretrain", corpus, "--scratch", 1, 64, "--steps", 6, "--batch", 4, "--rate", 1e-3]
    outcome(flowsift(*arguments, "--json", "-o", tmp_path, launcher=launcher))
    history = json.loads((tmp_path / "history.json").read_text())
    assert history["facts"]["processes"] == 2
    assert [sorted(step) for step in history["losses"]] == [["edges", "words"], ["alignment", "words"]] * 3
    assert history["losses"][-1]["words"] < history["losses"][0]["words"]


def test_every_objective_learns(corpus, tmp_path):
    history = train(pretraining(corpus, 250), Schedule(250, 2e-3, validations=1), tmp_path)
    late = history.mean_losses(230)
    assert late["words"] < history.losses[0]["words"] - 2  # it starts from the words' frequencies
    assert max(late["edges"], late["alignment"]) < 0.65  # ln 2 is what knowing nothing earns


@pytest.mark.parametrize("off", ["words", "edges", "alignment"])
def test_each_objective_can_be_switched_off(corpus, tmp_path, off):
    history = train(pretraining(corpus, 2, **{off: False}), Schedule(2, 1e-3, validations=1), tmp_path)
    assert set(history.mean_losses(0)) == {"words", "edges", "alignment"} - {off}


def test_pretraining_goes_on_with_the_checkpoints_own_word_head(corpus, tiny_roberta):
    examples = read_examples([corpus / "train.jsonl"])
    task = PretrainTask(Start.load(tiny_roberta), examples, examples, 1, PretrainOptions())
    assert torch.equal(
        task.head.dense.weight, load_file(tiny_roberta / "model.safetensors")["lm_head.dense.weight"]
    )


def test_the_best_checkpoint_is_kept_even_if_it_is_the_start(corpus, tmp_path):
    start, file = Start.load(None), corpus / "train.jsonl"
    before = start.network.layers[0].up.weight.detach().clone()
    task = SearchTask(start, read_examples([file]), read_search_sets(file), 2, SearchOptions(batch=4))
    task.finish = lambda folder: None
    assert train(task, Schedule(2, 0.05, validations=1), tmp_path).best_step == 0
    assert torch.equal(Start.load(tmp_path).network.layers[0].up.weight, before)


def test_untouched_weights_do_not_count_as_tuned(corpus, tmp_path):
    file = corpus / "train.jsonl"
    task = SearchTask(
        Start.scratch(1, 64, 0), read_examples([file]), read_search_sets(file) * 2, 1, SearchOptions()
    )
    task.finish = lambda folder: None
    history = train(task, Schedule(1, 0), tmp_path)
    assert Start.load(tmp_path).network.config.tuned_for == ""
    assert len(history.validations[0]) == 3  # the mean, and both sets of the one name
    assert len({file.stat().st_mode for file in tmp_path.iterdir()}) == 1


def test_missing_data_and_impossible_shapes_are_refused(corpus):
    examples = read_examples([corpus / "train.jsonl"])
    for training, valid in ((examples, []), ([], examples)):
        with pytest.raises(FlowsiftError, match="holds no functions"):
            PretrainTask(Start.scratch(1, 64, 0), training, valid, 1, PretrainOptions())
    with pytest.raises(FlowsiftError, match="needs a layer"):
        Start.scratch(0, 64, 0)


def test_other_runs_and_other_files_are_not_overwritten(corpus, tmp_path):
    def interrupt(history):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(pretraining(corpus, 4), Schedule(4, 1e-3), tmp_path / "run", interrupt)
    with pytest.raises(FlowsiftError, match=r"rate was 0\.001"):
        train(pretraining(corpus, 4), Schedule(4, 2e-3), tmp_path / "run")
    examples = read_examples([corpus / "train.jsonl"])
    other = PretrainTask(Start.scratch(2, 64, 0), examples, examples, 4, PretrainOptions(batch=8))
    with pytest.raises(FlowsiftError, match="validation data was"):
        train(other, Schedule(4, 1e-3), tmp_path / "run")
    os.truncate(tmp_path / "run" / STATE, 5000)
    with pytest.raises(FlowsiftError, match=r"resume\.pt is unreadable or damaged"):
        train(other, Schedule(4, 1e-3), tmp_path / "run")
    with pytest.raises(FlowsiftError, match="not empty"):
        train(pretraining(corpus, 4), Schedule(4, 1e-3), tmp_path)
