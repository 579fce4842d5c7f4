import textwrap

import numpy as np
import pytest

from flowsift import FlowsiftError, Index, find_clones
from flowsift.model.encoder import Encoder
from flowsift.tasks.clones import neighbours


def paths(found):
    return [[member.path for member in group.members] for group in found.groups]


@pytest.mark.parametrize("kind", ["exact", "renamed", "edited"])
def test_a_quick_search_names_the_kind(write, code, kind):
    found = find_clones(
        write(a__py=code.original, b__py=getattr(code, kind), c__py=code.unrelated), quick=True
    )
    assert paths(found) == [["a.py", "b.py"]]
    first = found.groups[0].members[0]
    assert (found.groups[0].kind, first.name, first.start_line, first.end_line) == (
        kind,
        "order_total",
        1,
        10,
    )


def test_only_the_full_search_finds_rewritten_and_ported_copies(write, code, matcher):
    tree = write(a__py=code.original, b__py=code.rewritten, B__java=code.ported, c__py=code.unrelated)
    found = find_clones(tree, matcher)
    assert paths(found) == [["B.java", "a.py", "b.py"]]
    assert found.groups[0].kind == "rewritten"
    assert not any("b.py" in group for group in paths(find_clones(tree, quick=True)))


def test_groups_that_save_more_come_first(write, code):
    tree = write(
        a__py=code.original, b__py=code.original, **{f"{name}__py": code.unrelated for name in "cde"}
    )
    found = find_clones(tree, quick=True)
    assert paths(found) == [["c.py", "d.py", "e.py"], ["a.py", "b.py"]]
    assert [group.score for group in found.groups] == [18, 9]


def test_indentation_is_code_in_python_but_a_place_in_a_class_is_not(write, code):
    method = "class Shop:\n" + textwrap.indent(code.original, "    ")
    shifted = code.original.replace("    shipping =", "        shipping =")
    assert find_clones(write(a__py=code.original, b__py=method), quick=True).groups[0].kind == "exact"
    assert find_clones(write(b__py=shifted), quick=True).groups[0].kind == "edited"


def test_a_chain_of_small_edits_does_not_join_its_ends(write):
    def version(first):
        steps = "".join(
            f"    x = step{number}(x, {number}) {'+-*/%'[number % 5]} 7\n"
            for number in range(first, first + 12)
        )
        return f"def f(x):\n{steps}    return x\n"

    found = find_clones(
        write(**{f"v{first:02}__py": version(first) for first in range(0, 16, 2)}), quick=True
    )
    assert found.groups
    assert not any({"v00.py", "v12.py"} <= set(group) for group in paths(found))


def test_an_inner_function_is_no_copy_of_its_parent_nor_listed_again(write, code, matcher):
    wrapped = f"def outer():\n{textwrap.indent(code.original, '    ')}    return order_total\n"
    assert not find_clones(write(a__py=wrapped), matcher).groups
    (group,) = find_clones(write(b__py=wrapped), matcher).groups
    assert [member.name for member in group.members] == ["outer", "outer"]


def test_callbacks_are_compared(write):
    body = (
        "(req, res) => { const n = +req.query.n; if (n > 9) { res.send(n * 2); } else { res.send(n - 1); } }"
    )
    (group,) = find_clones(
        write(a__js=f"app.get('/a', {body});\napp.post('/b', {body});\n"), quick=True
    ).groups
    assert [(member.name, member.start_line) for member in group.members] == [("", 1), ("", 2)]


def test_trivia_is_left_out_and_counted(write):
    fields = "".join(f"        self.{name} = {name}\n" for name in "abcdefgh")
    source = (
        f"# Licence\n# of many words\nclass A:\n    def __init__(self, a, b, c, d, e, f, g, h):\n{fields}"
    )
    source += "    def size(self):\n        return self.a\n"
    found = find_clones(tree := write(a__py=source, b__py=source, c__kt="fun main() {}"), quick=True)
    assert not found.groups
    assert found.left_out == {
        "short functions": 2,
        "functions without logic": 2,
        "files in other languages": 1,
    }
    assert len(find_clones(tree, quick=True, trivia=True).groups) == 1


def test_test_cases_count_only_if_identical(write, code):
    case = code.original.replace("order_total", "test_total")
    tree = write(test_a__py=case, test_b__py=case.replace("250", "300"))
    assert not find_clones(tree, quick=True).groups
    assert find_clones(tree, quick=True, tests=True).groups
    write(test_c__py=case.replace("test_total", "test_again"))
    assert paths(find_clones(tree, quick=True)) == [["test_a.py", "test_c.py"]]


@pytest.mark.parametrize(
    ("before", "inside", "is_ignored"),
    [
        ("# flowsift: ignore-clone, kept for old callers\n", "", True),
        ("", "  # flowsift: ignore-clone", True),
        ("# flowsift: ignore-clones-in-file\n\nimport os\n", "", True),
        ("# flowsift: ignore-clone\n\nimport os\n", "", False),
        ("NOTE = '# flowsift: ignore-clone'\n", "", False),
    ],
)
def test_a_comment_marks_a_deliberate_copy(write, code, before, inside, is_ignored):
    copy = before + code.original.replace("total = 0", "total = 0" + inside)
    found = find_clones(write(a__py=code.original, b__py=code.original, c__py=copy), quick=True)
    assert paths(found) == [["a.py", "b.py"] + ["c.py"] * (not is_ignored)]


def test_generated_and_broken_files(write, code):
    broken = "def cut(x):\n    return max(x, [1\n\n" + code.original
    generated = "# Code generated by a tool. DO NOT EDIT.\n" + code.original
    found = find_clones(write(a__py=code.original, b__py=broken, c__py=generated), quick=True)
    assert [(member.path, member.start_line) for member in found.groups[0].members] == [
        ("a.py", 1),
        ("b.py", 4),
    ]
    assert found.skipped == [("c.py", "generated")]
    assert found.left_out["files with parts that do not parse"] == 1


def test_no_function_is_encoded_twice(write, code, matcher, monkeypatch):
    tree = write(a__py=code.original + code.unrelated, b__py=code.rewritten)
    Index(tree).refresh(encode=True)
    monkeypatch.setattr(Encoder, "encode_window", lambda *_: pytest.fail("encoded again"))
    before = find_clones(tree, matcher)
    write(a__py="import os\n" + code.original + code.unrelated)
    after = find_clones(tree, matcher)
    assert after.groups[0].score == before.groups[0].score
    assert after.groups[0].members[0].start_line == 2


def test_empty_trees_and_bad_arguments(write, matcher):
    assert find_clones(write(), matcher).groups == []
    with pytest.raises(FlowsiftError, match="no such folder"):
        find_clones(write() / "missing")
    with pytest.raises(FlowsiftError, match="between 0 and 1"):
        find_clones(write(), threshold=80)


def test_the_neighbour_search_finds_close_rows_without_all_pairs(monkeypatch):
    monkeypatch.setattr(neighbours, "PART", 512)
    random = np.random.default_rng(0)
    centres = random.standard_normal((2000, 64), np.float32)
    rows = np.vstack([centres, centres + 0.3 * random.standard_normal(centres.shape, np.float32)])
    others, _ = neighbours.nearest(rows, np.arange(len(rows)))
    assert (others[:2000] == np.arange(2000, 4000)[:, None]).any(1).mean() > 0.98


def test_a_long_function_without_logic_counts_only_if_identical(write):
    table = "def codes():\n    return {" + ", ".join(f"'k{number}': {number}" for number in range(15)) + "}\n"
    tree = write(a__py=table, b__py=table.replace("codes", "numbers"), c__py=table.replace("k", "x"))
    assert paths(find_clones(tree, quick=True)) == [["a.py", "b.py"]]


def test_annotations_and_comments_do_not_hide_a_copy(write, code):
    marked = "// Prices are generated by the server; do not modify them.\n" + code.ported.replace(
        "    double amountDue", "    @Override @VisibleForTest\n    double amountDue"
    )
    found = find_clones(write(A__java=code.ported, B__java=marked), quick=True)
    assert (found.groups[0].kind, found.compared) == ("exact", 2)
