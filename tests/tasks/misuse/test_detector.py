import pytest

from flowsift import FlowsiftError
from flowsift.syntax import Span
from flowsift.tasks.misuse import NO_BUG, Detector, Misuse

SOUND = "def __init__(self, width, height):\n    self.width = width  # height\n    self.height = height\n"
BUGGY = SOUND.replace("= height", "= width")
BUG = Misuse(BUGGY.rindex("width"), "width", "height")


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


def test_the_bundled_model_tells_a_bug_from_none(detector):
    misuse, score = detector.suspect(BUGGY)
    assert misuse == BUG
    assert score >= detector.settings.threshold > detector.suspect(SOUND)[1]
    assert detector.suspect("def f(a):\n    return a") is None


@pytest.mark.parametrize("strategy", ["guided", "ddmin"])
@pytest.mark.parametrize(("code", "label"), [(BUGGY, "width at 3:19 should be height"), (SOUND, NO_BUG)])
def test_a_reduction_keeps_the_variables_and_follows_the_place(detector, code, label, strategy):
    question = detector.pose(code, "python")
    result = question.reduce(strategy=strategy)
    assert result.label == label
    assert result.minimal
    assert result.tokens_protected == 7  # not the attributes, nor the word in the comment
    assert set(question.protect) <= set(result.kept)
    assert result.tokens_after < result.tokens_before


def test_another_program_is_labelled_by_its_own_places(detector):
    moved, empty = detector.pose(BUGGY, None).predict([f"\n{BUGGY}", ""])
    assert max(moved, key=moved.get) == "width at 4:19 should be height"
    assert sum(moved.values()) == pytest.approx(1, abs=1e-5)
    assert empty == {NO_BUG: 1}


def test_evidence_keeps_the_alarm(detector):
    evidence = detector.explain(BUGGY)
    assert evidence.score >= detector.settings.threshold
    assert evidence.tokens_after < evidence.tokens_before


def test_a_suspect_below_the_threshold_can_be_explained(detector):
    assert detector.explain(SOUND).score >= detector.suspect(SOUND)[1]


def test_attention_is_on_names_and_keywords(detector):
    attended = detector.attention(detector.pose(BUGGY, "python"))
    assert {BUGGY[slice(*one.span)] for one in attended} == {"def", "__init__", "self", "width", "height"}
    assert Span(BUG.offset, BUG.offset + 5) in [one.span for one in attended]
    assert 0 < sum(one.weight for one in attended) <= 1.001


@pytest.mark.parametrize(("code", "language"), [(BUGGY, "ruby"), ("x = 1", "python")])
def test_what_it_cannot_answer_is_refused(detector, code, language):
    with pytest.raises(FlowsiftError):
        detector.pose(code, language)
