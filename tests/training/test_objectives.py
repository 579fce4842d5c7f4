import numpy as np
import pytest

from flowsift.model.config import Config
from flowsift.model.reading import Reader
from flowsift.model.vocabulary import bundled_vocabulary
from flowsift.training.objectives import hide_alignment, hide_edges, hide_words, sample_pairs

READER = Reader(Config(reading="flowsift"), bundled_vocabulary())
CODE = "def f(a, b):\n" + "    a = a + b\n    b += a\n" * 6 + "    return a"
WINDOW = READER.first_window(READER.code(CODE, "python"))


def test_15_percent_of_words_are_hidden_80_10_10():
    random, kinds = np.random.default_rng(0), []
    for _ in range(300):
        arrays = WINDOW.arrays()
        slots, ids = hide_words(WINDOW, arrays, 50264, random)
        assert len(slots) == round(0.15 * (len(WINDOW.ids) - 2))
        assert ids.tolist() == [WINDOW.ids[slot] for slot in slots]
        kinds += zip(arrays.ids[slots] == 50264, arrays.ids[slots] == ids, strict=True)
    assert np.mean(kinds, axis=0) == pytest.approx([0.8, 0.1], abs=0.02)


@pytest.mark.parametrize("hide", [hide_edges, hide_alignment])
@pytest.mark.parametrize("seed", range(10))
def test_the_mask_says_nothing_about_a_hidden_link(hide, seed):
    random, arrays, whole = np.random.default_rng(seed), WINDOW.arrays(), WINDOW.arrays().visible
    links = hide(WINDOW, arrays, random)
    assert len(links.drawn) == np.ceil(0.2 * len(WINDOW.nodes))
    pairs, labels = sample_pairs(links, random)
    nodes, slots = pairs.T
    assert labels.mean() == 0.5
    assert np.array_equal(whole[nodes, slots] | whole[slots, nodes], labels)
    assert not (arrays.visible[nodes, slots] | arrays.visible[slots, nodes]).any()
    assert arrays.visible.any(axis=1).all()
    others = np.setdiff1d(np.arange(len(WINDOW)), links.drawn)
    assert np.array_equal(arrays.visible[np.ix_(others, others)], whole[np.ix_(others, others)])
