import json
from random import Random

import pytest

from flowsift import FlowsiftError
from flowsift.syntax import parse
from flowsift.training import corpus
from flowsift.training.comments import summary
from flowsift.training.corpus import PARTS, build_corpus
from flowsift.training.datasets import read_examples
from flowsift.training.examples import examples
from flowsift.training.near_duplicates import NearDuplicates


def function(seed, doc="", name=None):
    random = Random(seed)
    body = "".join(f"    a{random.randrange(999)} = b{random.randrange(999)}(x)\n" for _ in range(12))
    return f"def {name or f'f{seed}'}(x):\n" + (f'    """{doc}"""\n' if doc else "") + body


def project(folder, **files):
    folder.mkdir()
    for name, code in files.items():
        (folder / f"{name}.py").write_text(code)
    return folder


def parts(out):
    return {part: read_examples([out / f"{part}.jsonl"]) for part in PARTS}


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ('"""Add two numbers,\n    and round.\n\n    Details."""', "Add two numbers, and round."),
        ('r"""\n    Add two numbers.\n    :param a: one\n    """', "Add two numbers."),
        ("/**\n * Adds {@code a} to {@link B}.\n * @param a one\n */", "Adds a to B."),
        ('/// <summary>\n/// Adds to <see cref="B"/> twice.\n/// </summary>', "Adds to B twice."),
        ("# Adds two numbers.\n#\n#   add(1, 2)", "Adds two numbers."),
        ("/** @return the sum of both */", ""),
        ("/**\n * <p>Checks the license key.</p>\n */", "Checks the license key."),
        ("// Adds two numbers.\n//go:noinline", "Adds two numbers."),
        ("// Adds.", ""),
        ("// See https://example.com for more", ""),
        ("// int old = add(a, b);", ""),
    ],
)
def test_summary(comment, expected):
    assert summary(comment) == expected


def test_rows_hold_the_code_with_and_without_its_documentation(tmp_path):
    documented = function(1, "Does one thing well.")
    unfit = function(3, name="test_it") + function(4, name="__init__") + "def short(): pass\n"
    source = project(tmp_path / "p", a=documented + function(2) + unfit)
    counts = build_corpus([source], tmp_path / "out")
    first, second = parts(tmp_path / "out")["train"]
    assert (first.query, first.code, first.line) == ("Does one thing well.", function(1).strip(), 1)
    assert first.documented == documented.strip()
    assert (second.name, second.query) == ("f2", "")
    assert counts.dropped == {"test": 1, "constructor or standard method": 1, "too short": 1}


def test_unfiltered_keeps_what_parses_in_the_languages_asked_for(tmp_path):
    source = project(tmp_path / "p", a="def __len__(self): return 0\ndef broken(x): return x ? 1\n")
    project(source / "tests", b=function(3, name="test_it"))
    (source / "c.rb").write_text("def other\n  1\nend\n")
    counts = build_corpus([source], tmp_path / "out", languages=["py"], unfiltered=True)
    assert {example.name for example in parts(tmp_path / "out")["train"]} == {"__len__", "test_it"}
    assert counts.dropped == {"syntax error": 1}


def test_no_project_is_in_two_parts(tmp_path):
    projects = [project(tmp_path / f"p{n}", a=function(n), b=function(n + 50)) for n in range(10)]
    build_corpus(projects, tmp_path / "out")
    names = [{row.project for row in rows} for rows in parts(tmp_path / "out").values()]
    assert [len(part) for part in names] == [1, 1, 8]
    assert len(set.union(*names)) == 10


def test_near_duplicates_stay_in_the_held_out_part(tmp_path):
    held_out = project(tmp_path / "held", a=function(1))
    source = project(tmp_path / "p", a=function(1, name="other") + "    return 1\n" + function(2))
    build_corpus([source], tmp_path / "out", valid=[held_out])
    found = parts(tmp_path / "out")
    assert [[row.name for row in found[part]] for part in PARTS] == [[], ["f1"], ["f2"]]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("test.jsonl", json.dumps({"code": function(1)})),
        ("test.json", json.dumps([{"code": function(1, "It is documented at some length here.")}])),
        ("code_idx_map.txt", json.dumps({function(1): 0})),
        ("test.txt.java", " ".join(function(1).split())),
        ("test.buggy", " ".join(function(1).split())),
        ("module.py", function(1)),
    ],
)
@pytest.mark.parametrize("by_folder", [False, True])
def test_a_test_set_is_kept_out(tmp_path, file, content, by_folder):
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / file).write_text(content)
    source = project(tmp_path / "p", a=function(1, "It is documented at some length here.") + function(2))
    counts = build_corpus(
        [source], tmp_path / "out", exclude=[tmp_path / "set" / ("" if by_folder else file)]
    )
    assert [row.name for row in parts(tmp_path / "out")["train"]] == ["f2"]
    assert counts.dropped == {"close to a test set": 1}


def test_great_s_layout_marks_and_docstrings_do_not_hide_a_function(tmp_path):
    lines = [line.split() for line in function(1).splitlines()]
    tokens = [*lines[0], "#NEWLINE#", "#INDENT#", repr("It's documented\nat some length. " * 9)]
    tokens += [token for line in lines[1:] for token in ("#NEWLINE#", *line)]
    (tmp_path / "great.jsonl").write_text(json.dumps({"source_tokens": tokens}))
    source = project(tmp_path / "p", a=function(1) + function(2))
    build_corpus([source], tmp_path / "out", exclude=[tmp_path / "great.jsonl"])
    assert [row.name for row in parts(tmp_path / "out")["train"]] == ["f2"]


def test_an_exclusion_that_holds_nothing_is_refused(tmp_path):
    with pytest.raises(FlowsiftError, match="nothing to exclude"):
        build_corpus(
            [project(tmp_path / "p", a=function(1))], tmp_path / "o", exclude=[project(tmp_path / "e")]
        )


def test_what_stands_before_a_function_belongs_to_it():
    ((ruby, _),) = examples(
        parse("class A\n  # Adds two numbers.\n  private def add(a)\n a\n end\nend", "ruby")
    )
    assert ruby.query == "Adds two numbers."
    ((_, reason),) = examples(parse("#[test]\nfn adds_up() {\n  a();\n}", "rust"))
    assert reason == "test"


def test_a_folder_of_other_files_is_not_written_to(tmp_path):
    source = project(tmp_path / "p", a=function(1))
    with pytest.raises(FlowsiftError, match="other than a corpus"):
        build_corpus([source], source)


def test_one_project_is_listed_once_and_split_by_file(tmp_path, monkeypatch):
    walked, walk = [], corpus.walk
    monkeypatch.setattr(corpus, "walk", lambda root: walked.append(root) or walk(root))
    source = project(tmp_path / "p", **{f"m{n}": function(n) for n in range(10)})
    build_corpus([source], tmp_path / "out")
    assert ([len(rows) for rows in parts(tmp_path / "out").values()], walked) == ([1, 1, 8], [source])


def test_no_room_for_the_near_duplicates_is_one_line():
    with pytest.raises(FlowsiftError, match=r"disk is full.*TMPDIR"), NearDuplicates() as seen:
        seen._store.execute("PRAGMA max_page_count = 1")
        for number in range(100):
            seen.add(seen.signature(function(number)), "near-duplicate")
