import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from flowsift.model.generation import pieces
from flowsift.model.generation.beam import search
from flowsift.model.generation.edits import Edit, Move, apply, script
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.notation import UnfitError, choose_words, stack
from flowsift.model.generation.storage import Model
from flowsift.model.inputs import END, START

BITS = [
    "getName",
    "HTTPServer",
    "_x1",
    " ",
    "  ",
    "\t",
    '"a b"',
    '"',
    "'\\''",
    "1.5e-3f",
    "(",
    ")",
    ";",
    "é",
    "ẞ",
    "==",
]
lines = st.lists(st.sampled_from(BITS) | st.text(max_size=2), max_size=14).map("".join)


@given(lines, lines, st.sampled_from([pieces.CODE, pieces.ABSTRACTED, pieces.CHARACTERS]))
def test_a_script_makes_its_target_to_the_character(source, target, pattern):
    before = pieces.cut(source, pattern)
    assert pieces.join(apply(script(before, pieces.cut(target, pattern)), before)) == target


def test_a_deletion_slides_onto_a_whole_statement():
    source, target = (
        pieces.cut(line, pieces.ABSTRACTED) for line in ("{ a . f ( ) ; a . g ( ) ; }", "{ a . g ( ) ; }")
    )
    assert script(source, target) == [Edit(Move.KEEP, 1), Edit(Move.SKIP, 7)]


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    words = choose_words([("int f(int a) {return a;}", "public int F(int a){return a;}", Job.TO_CSHARP)] * 9)
    model = Model.scratch(words, layers=2, width=32)
    model.network.eval()
    return model


def test_unknown_words_are_copied_or_spelt(model):
    notation, target = model.notation, 'int GetZebra(Zebra zebra){return Quux("é");}'
    source = notation.read('int zebra(int a) {return f("é");}', Job.TO_CSHARP)
    assert notation.text(source, notation.actions(source, target, Job.TO_CSHARP)[1:-1]) == target
    with pytest.raises(UnfitError, match="cannot write 'ü'"):
        notation.actions(source, "int ü", Job.TO_CSHARP)


def test_a_variable_is_a_node_over_all_the_words_of_its_name(model):
    source = model.notation.read("int f(int maxSize) {return maxSize;}", Job.TO_CSHARP)
    names = [pieces.join(source.pieces[start - 1 : end - 1]) for start, end, _ in source.window.nodes]
    assert names == [" maxSize", " maxSize"]
    assert [node.sources for node in source.window.nodes] == [[], [0]]


@torch.no_grad()
def test_the_cached_search_scores_as_training_does_whatever_is_in_the_batch(model):
    codes = ["int f(int a) {return a;}", "void longer(int a, int b) {a = b; g(a, b, 1);}", "A() {}"]
    sources = [model.notation.read(code, Job.TO_CSHARP) for code in codes]
    model.network.write.bias[4:7] += 3  # the moves, so that scripts end
    generator = model.generator()

    def ending_late(actions, sees, *rest):  # after the cache has been swept
        odds, successors, entries = generator.step(actions, sees, *rest)
        return odds - 1e4 * ((successors == END) & (sees.sum(-1, keepdims=True) < 7)), successors, entries

    found = search(
        ending_late, generator.encode(*stack(sources, 40)), np.zeros((3, 0, 1, 64), np.float32), 10, 12
    )
    assert all(found)
    for source, hypotheses in zip(sources, found, strict=True):
        alone = [torch.from_numpy(array) for array in stack([source], len(source.window))]
        for actions, score in hypotheses[::3]:
            assert model.network(torch.tensor([[START, *actions, END]]), *alone).sum() == pytest.approx(
                score, abs=1e-3
            )
