import pytest

from flowsift import FlowsiftError, find_clones
from flowsift.tasks.clones import Baseline


@pytest.fixture
def new(write, code, tmp_path):
    """Changes a tree with one known pair and one lone function, and returns the files with new copies."""
    tree = write(a__py=code.original, b__py=code.renamed, lone__py=code.unrelated)
    Baseline.of(find_clones(tree, quick=True)).save(tmp_path / "baseline.json")

    def after(**files):
        marked = Baseline.load(tmp_path / "baseline.json").mark(find_clones(write(**files), quick=True))
        return [member.path for group in marked.groups for member in group.members if member.is_new]

    return after


def test_known_code_may_move_be_renamed_and_be_edited(new, code):
    assert new() == []
    assert new(a__py="", moved__py="\n\n" + code.original.replace("order_total", "other")) == []
    assert new(moved__py="", a__py=code.edited) == []
    assert new(a__py="", moved__py=code.edited) == []
    assert new(moved__py="", a__py=code.edited, b__py=code.renamed.replace("> 0", ">= 0")) == []
    both = {"c__py": code.edited, "d__py": code.renamed.replace("> 0", ">= 0")}
    assert new(a__py="", b__py="", **both) == []
    assert new(c__py=code.edited.replace("order_total", "other"), d__py=code.renamed) == []


@pytest.mark.parametrize("kind", ["exact", "renamed", "edited"])
def test_a_third_copy_is_new(new, code, kind):
    assert new(_third__py=getattr(code, kind)) == ["_third.py"]


def test_a_copy_of_an_unchanged_file_is_new(new, code):
    assert new(copy__py=code.unrelated) == ["copy.py"]


def test_a_function_that_turns_into_a_copy_is_new(new, code):
    assert new(lone__py=code.original.replace("order_total", "read_hosts")) == ["lone.py"]


def test_old_code_is_not_new_to_a_search_that_sees_more(write, code, matcher):
    tree = write(a__py=code.original, b__py=code.rewritten)
    (group,) = Baseline.of(find_clones(tree, quick=True)).mark(find_clones(tree, matcher)).groups
    assert not group.is_new


@pytest.mark.parametrize(
    ("text", "problem"), [("", "Expecting"), ("[]", "cannot be read"), ('{"format": 2}', "format 2")]
)
def test_other_files_are_refused(tmp_path, text, problem):
    (tmp_path / "file").write_text(text)
    with pytest.raises(FlowsiftError, match=problem):
        Baseline.load(tmp_path / "file")


def test_other_options_are_refused(write):
    with pytest.raises(FlowsiftError, match="min_tokens was 25"):
        Baseline.of(find_clones(write(), quick=True)).mark(find_clones(write(), quick=True, min_tokens=9))
