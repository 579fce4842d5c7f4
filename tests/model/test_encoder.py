import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from flowsift import Encoder, FlowsiftError
from flowsift.model.batches import vectors
from flowsift.model.checkpoints import load_network, save_network
from flowsift.model.config import Config
from flowsift.model.conversion import spot_check
from flowsift.model.sketch import Sketcher
from flowsift.model.vocabulary import BUNDLED, bundled_vocabulary, vocabulary_of

FUNCTIONS = [
    "def load(path):\n    with open(path) as stream:\n        return json.load(stream)",
    "def mean(values):\n    total = sum(values)\n    return total / len(values)",
    "def fetch(url):\n    response = urllib.request.urlopen(url)\n    return response.read()",
]
QUERIES = ["read a json file", "average of some numbers", "download a web page"]


@pytest.fixture(scope="module")
def bundled():
    return Encoder.load()


def test_the_bundled_model_matches_queries_to_functions(bundled):
    code = bundled.encode_code(FUNCTIONS, language="python")
    assert (code.dtype, code.shape) == (np.float32, (3, 384))
    assert (bundled.encode_text(QUERIES) @ code.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_sketches_match_them_too():
    sketcher = Sketcher.load()
    assert (sketcher.sketch(QUERIES) @ sketcher.sketch(FUNCTIONS).T).argmax(axis=1).tolist() == [0, 1, 2]
    assert not sketcher.sketch(["", "+++"]).any()


def test_a_vector_does_not_depend_on_its_batch(bundled):
    assert np.array_equal(bundled.encode_code(FUNCTIONS)[1], bundled.encode_code(FUNCTIONS[1:2])[0])


def test_any_string_has_a_vector(bundled):
    odd = ["", " \n", "\ud800", "\0", "def (:", "世界"]
    for found in (bundled.encode_text(odd), bundled.encode_code(odd, "java")):
        assert np.allclose(np.linalg.norm(found, axis=1), 1, atol=1e-5)
    assert bundled.encode_code([]).shape == (0, 384)


def test_the_end_of_a_long_function_counts(bundled):
    start = "def f(a):\n" + "    a = a + 1\n" * 90
    endings = bundled.encode_code(
        [start + "    return json.load(open(a))", start + "    return sum(a) / len(a)"]
    )
    assert (bundled.encode_text(QUERIES[:2]) @ endings.T).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("which", ["bundled", "converted"])
def test_the_fast_path_agrees_with_fp32(which, tiny_roberta):
    folder = BUNDLED if which == "bundled" else tiny_roberta
    encoder = Encoder.load(folder)
    arrays = [encoder.reader.first_window(encoder.reader.code(code, "python")).arrays() for code in FUNCTIONS]
    with torch.no_grad():
        exact = vectors(load_network(folder), arrays).numpy()
    assert (encoder.encode_code(FUNCTIONS) * exact).sum(axis=1).min() > 0.999


def test_after_one_conversion_torch_is_not_needed(tiny_roberta):
    expected = Encoder.load(tiny_roberta).encode_text(["a"])[0, 0]
    program = (
        "import sys, flowsift; sys.modules['torch'] = None;"
        "print(flowsift.Encoder.load(sys.argv[1]).encode_text(['a'])[0, 0])"
    )
    assert (
        np.float32(subprocess.check_output([sys.executable, "-c", program, tiny_roberta], text=True))
        == expected
    )


def test_an_untuned_model_may_not_search(tiny_roberta, bundled):
    bundled.require_search()
    with pytest.raises(FlowsiftError, match=r"never tuned.*flowsift train search"):
        Encoder.load(tiny_roberta).require_search()


def test_bad_arguments(bundled, tmp_path):
    with pytest.raises(FlowsiftError, match="list of strings"):
        bundled.encode_text("one query")
    with pytest.raises(FlowsiftError, match="unknown language"):
        bundled.encode_code([], "cobol")
    with pytest.raises(FlowsiftError, match="no model at"):
        Encoder.load(str(tmp_path / "missing"))
    with pytest.raises(FlowsiftError, match="holds no model"):
        Encoder.load(tmp_path)


def test_an_export_of_other_weights_is_not_used(tiny_roberta, tmp_path):
    shutil.copytree(Encoder.load(tiny_roberta).folder, tmp_path, dirs_exist_ok=True)
    weights = Path(shutil.copy(tiny_roberta / "model.safetensors", tmp_path))
    replace(Config.load(tmp_path), export_of=spot_check(weights)).save(tmp_path)
    before = Encoder.load(tmp_path)
    assert before.folder == tmp_path
    network = load_network(tmp_path)
    network.layers[0].up.weight.data *= -1
    save_network(network, bundled_vocabulary(), tmp_path)
    assert not np.allclose(Encoder.load(tmp_path).encode_text(["a"]), before.encode_text(["a"]), atol=0.01)


def test_a_vocabulary_in_the_older_form_is_used_and_a_missing_one_is_not_guessed(tmp_path):
    with pytest.raises(FlowsiftError, match=r"tokenizer\.json"):
        vocabulary_of(tmp_path, 52000)
    words = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "a", "b", "ab"]
    (tmp_path / "vocab.json").write_text(json.dumps({word: at for at, word in enumerate(words)}))
    (tmp_path / "merges.txt").write_text("#version: 0.2\na b\n")
    assert vocabulary_of(tmp_path, 8).sub_words("abb<mask>") == [7, 6, 4]


def test_a_later_format_is_refused(tmp_path):
    Config().save(tmp_path)
    stored = json.loads((tmp_path / "config.json").read_text())
    stored["flowsift"]["format"] += 1
    (tmp_path / "config.json").write_text(json.dumps(stored))
    with pytest.raises(FlowsiftError, match="upgrade"):
        Config.load(tmp_path)
