import json

import pytest
import torch
from typer.testing import CliRunner

from flowsift import FlowsiftError, Refiner, Translator
from flowsift.cli import app
from flowsift.model.generation.generator import Generator
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.storage import Model
from flowsift.training.generation.pairs import Pair
from flowsift.training.generation.task import GenerationTask, Start

NAMES = "width height depth colour owner weight speed label price count".split()
PAIRS = [
    Pair(
        f"public int {name}() {{return {name};}}",
        f"public int {name.title()}(){{return this.{name};}}",
        Job.TO_CSHARP,
    )
    for name in NAMES
]


def run(*arguments):
    return json.loads(
        CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False).stdout
    )


def test_a_users_pairs_teach_a_new_model_that_then_runs(tmp_path):
    for suffix, side in (("java", 0), ("cs", 1)):
        (tmp_path / f"own.{suffix}").write_text("\n".join(pair[side] for pair in PAIRS))
    data, out = f"{tmp_path}/own.java,{tmp_path}/own.cs", tmp_path / "model"
    options = "--scratch", 1, 32, "--steps", 60, "--batch", 8, "--rate", 0.02, "--validations", 1
    outcome = run("train", "translate", data, "--to", "csharp", "-o", out, *options)
    assert (outcome["before"]["Java to C# exact"], outcome["validation"]["Java to C# exact"]) == (0, 100)

    [scores] = run("eval", "translate", data, "--model", out, "--save", tmp_path / "said")["results"]
    assert scores["exact_match"] == 100
    assert run("eval", "translate", data, "--to", "csharp", "--outputs", tmp_path / "said")["results"] == [
        scores
    ]
    code = Translator.load(out).translate("public int zebra() {return zebra;}", "csharp").code
    assert code == "// flowsift: check: added this\npublic int Zebra()\n{\n    return this.zebra;\n}"
    with pytest.raises(FlowsiftError, match="trained for Java to C#, not for refinement"):
        Refiner.load(out)


def test_the_bundled_weights_are_there_to_train_further():
    model, bundled = Start.load(None, seed=0).model, Generator.load()
    model.network.eval()
    sources = [model.notation.read(pair.source, pair.job) for pair in PAIRS[:2]]
    for ours, theirs in zip(model.generator().generate(sources), bundled.generate(sources), strict=True):
        assert ours[0] == (theirs[0].text, pytest.approx(theirs[0].probability, abs=1e-3))


def test_an_encoder_gets_a_decoder_that_learns_and_is_saved(tiny_roberta, tmp_path):
    start = Start.load(str(tiny_roberta), seed=0)
    pairs = [*PAIRS[:2], Pair("void f() {}", "g(); " * 300, Job.TO_CSHARP)]
    task = GenerationTask(start, pairs, pairs[:1], size=2, count=1, seed=0)
    assert task.left_out == 1
    optimiser, losses = torch.optim.Adam(task.model.parameters(), 1e-2), []
    for _ in range(4):
        losses.append(task.losses(task[0])["cross-entropy"])
        losses[-1].backward()
        optimiser.step()
        optimiser.zero_grad()
    assert losses[-1] < losses[0] - 1
    task.save(tmp_path, 4)
    torch.testing.assert_close(Model.load(tmp_path).network.state_dict(), task.model.state_dict())
