import pickle

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from flowsift import FlowsiftError
from flowsift.model.checkpoints import load_network, save_network
from flowsift.model.inputs import pad
from flowsift.model.reading import Reader
from flowsift.model.vocabulary import bundled_vocabulary

CODE = "def f(first_value, b):\n    total = first_value + b\n    total += 1\n    return total"


def inputs(network, *codes):
    reader = Reader(network.config, bundled_vocabulary())
    arrays = [reader.first_window(reader.code(code, "python")).arrays() for code in codes]
    return [torch.from_numpy(array) for array in pad(arrays, max(len(one.ids) for one in arrays))]


def states_by_transformers(model, ids, positions, spans, visible):
    words = model.embeddings.word_embeddings(ids[0])
    embedded = torch.stack([words[start:end].mean(0) for start, end in spans[0]])
    mask = torch.where(visible, 0.0, -1e9)[:, None]
    return model(inputs_embeds=embedded[None], position_ids=positions, attention_mask=mask).last_hidden_state


def test_states_equal_those_of_transformers(tiny_roberta):
    network = load_network(tiny_roberta)
    arguments = inputs(network, CODE)
    assert (arguments[1] == 0).sum() > 5
    expected = states_by_transformers(AutoModel.from_pretrained(tiny_roberta), *arguments)
    torch.testing.assert_close(network.states(*arguments), expected, atol=1e-5, rtol=0)
    torch.testing.assert_close(
        network.states(*arguments, first_only=True), expected[:, :1], atol=1e-5, rtol=0
    )


def test_padding_changes_nothing(tiny_roberta):
    network = load_network(tiny_roberta)
    torch.testing.assert_close(
        network(*inputs(network, "x = y", CODE))[:1], network(*inputs(network, "x = y"))
    )


def test_a_saved_network_loads_here_and_in_transformers(tiny_roberta, tmp_path):
    network = load_network(tiny_roberta)
    save_network(network, bundled_vocabulary(), tmp_path)
    arguments = inputs(network, CODE)
    assert torch.equal(load_network(tmp_path)(*arguments), network(*arguments))
    theirs = states_by_transformers(AutoModel.from_pretrained(tmp_path), *arguments)
    torch.testing.assert_close(network.states(*arguments), theirs, atol=1e-5, rtol=0)
    assert AutoTokenizer.from_pretrained(tmp_path)("def f").input_ids == [0, 9232, 856, 2]


@pytest.mark.parametrize(
    ("file", "prefix", "head", "tuned_for"),
    [
        ("checkpoint-best-mrr/model.bin", "encoder.", {}, "search"),
        ("checkpoint-best-f1/model.bin", "encoder.roberta.", {"classifier.dense.bias": torch.zeros(64)}, ""),
        ("checkpoint-best-bleu/pytorch_model.bin", "encoder.", {"dense.bias": torch.zeros(64)}, ""),
    ],
)
def test_checkpoints_of_the_original_scripts(tiny_roberta, tmp_path, file, prefix, head, tuned_for):
    model = AutoModel.from_pretrained(tiny_roberta)
    weights = {**model.state_dict(), "embeddings.position_ids": torch.arange(514)}
    (tmp_path / file).parent.mkdir()
    torch.save({prefix + name: weight for name, weight in weights.items()} | head, tmp_path / file)
    network = load_network(tmp_path)
    assert (network.config.tuned_for, network.config.reading) == (tuned_for, "original")
    arguments = inputs(network, CODE)
    states = states_by_transformers(model, *arguments)
    expected = model.pooler(states) if tuned_for else torch.nn.functional.normalize(states[:, 0])
    torch.testing.assert_close(network(*arguments), expected, atol=1e-5, rtol=0)


def test_code_in_a_checkpoint_is_not_run(tmp_path):
    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "model.bin").write_bytes(pickle.dumps(Payload(), protocol=2))
    with pytest.raises(FlowsiftError, match="other than plain weights"):
        load_network(tmp_path)
    assert not (tmp_path / "ran").exists()
