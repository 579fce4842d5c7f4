"""A checkpoint in the layout of the original scripts decodes as torch's own decoder does."""

import math
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import RobertaConfig

from flowsift import FlowsiftError
from flowsift.model.generation.generator import Generator
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.notation import UnfitError, stack
from flowsift.model.generation.storage import Model
from flowsift.model.inputs import END, PADDING, START, Window

Original = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/generation/original.py"))["Original"]

METHODS = [
    "int f(int a) { return a; }",
    "void g(int[] xs) { int n = 0; for (int x : xs) n += x; print(n); }",
    'String h() { String s = "a"; return s + s; }',
    "boolean k(Object o) { return o == null; }",
]


def half_learn_to_copy(original, lines):
    """Enough for hypotheses to end, and too little for one of them to stand out."""
    optimiser = torch.optim.Adam(original.parameters(), 2e-3)
    for ids in lines * 12:
        path = torch.tensor([ids])
        odds = original.next_words(path[:, :-1], original.memory(Window(ids)), slice(None))
        torch.nn.functional.nll_loss(odds[:, 0], path[0, 1:]).backward()
        optimiser.step()
        optimiser.zero_grad()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved_models") / "checkpoint-best-bleu"
    folder.mkdir()
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(METHODS, 300, 1, False, ["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(1)
    shape = {"hidden_size": 128, "num_attention_heads": 2, "num_hidden_layers": 1, "intermediate_size": 64}
    config = RobertaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        max_position_embeddings=514,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
        initializer_range=0.1,
        **shape,
    )
    original = Original(config, layers=2, feed_forward=48).eval()
    with torch.no_grad():
        for weight in original.decoder.parameters():  # its layers begin as copies of one
            weight += 0.02 * torch.randn_like(weight)
    half_learn_to_copy(original, [[START, *tokenizer.encode(code).ids, END] for code in METHODS])
    torch.save(original.state_dict(), folder / "pytorch_model.bin")
    return original, folder.parent


@pytest.fixture(scope="module")
def generator(saved):
    return Generator.load(saved[1])


@pytest.mark.parametrize("beam", [1, 3, 10])
def test_the_search_finds_what_the_original_finds(saved, generator, beam):
    sources = [generator.notation.read(code, Job.TO_CSHARP) for code in METHODS]
    for source, candidates in zip(sources, generator.generate(sources, beam), strict=True):
        actions, score = saved[0].generate(source.window, beam)
        assert candidates[0].text == generator.notation.text(source, actions).strip()
        assert math.log(candidates[0].probability) == pytest.approx(score, abs=0.01)


@torch.no_grad()
def test_training_scores_a_padded_target_as_the_original_does(saved):
    original, folder = saved
    model = Model.load(folder)
    source = model.notation.read(METHODS[1], Job.TO_CSHARP)
    actions = torch.tensor([[*model.notation.actions(source, METHODS[0], Job.TO_CSHARP), PADDING]])
    ours = model.network.eval()(actions, *map(torch.from_numpy, stack([source], len(source.window) + 5)))
    memory = original.memory(source.window)
    theirs = [
        original.next_words(actions[:, :at], memory)[0, actions[0, at]].item()
        for at in range(1, actions.shape[1] - 1)
    ]
    assert ours[0, :-1].tolist() == pytest.approx(theirs, abs=1e-3)


def test_a_long_input_is_refused_unless_the_originals_cut_is_asked_for(generator):
    code = "int f(int a) { " + "a = a + 1; " * 100 + "}"
    with pytest.raises(UnfitError, match="too long"):
        generator.notation.read(code, Job.TO_CSHARP)
    window = replace(generator.notation, cuts=True).read(code, Job.TO_CSHARP).window
    assert (len(window.ids), len(window.nodes)) == (319, 1)


def test_an_encoder_alone_is_refused_with_the_remedy(tiny_roberta):
    with pytest.raises(FlowsiftError, match=r"no decoder.*train translate"):
        Generator.load(tiny_roberta)
