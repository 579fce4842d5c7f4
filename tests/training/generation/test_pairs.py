import json

import pytest

from flowsift import FlowsiftError
from flowsift.model.generation.jobs import Job
from flowsift.syntax import parse
from flowsift.training.generation.mirroring import mirror
from flowsift.training.generation.pairs import Pair, read_outputs, read_pairs, thin_templates, training_pairs
from flowsift.training.generation.planting import abstracted, plant
from flowsift.training.generation.scores import bleu, exact_match


def test_bleu_is_the_originals():
    references = ["int a = b + 1 ;", "return a ;"]
    assert round(bleu(["int a = c + 1 ;", "return ;"], references), 2) == 43.58
    assert (bleu(references, references), bleu(["", ""], references)) == (100, 0)
    assert exact_match(["int a = b + 1 ; ", "return a;"], references) == 50


def test_parallel_files_are_read_by_their_endings_however_they_were_saved(tmp_path):
    (tmp_path / "train.x.java").write_bytes('\ufeffvoid a() {}\r\nvoid b() {f("\u2028");} \r\n\r\n'.encode())
    (tmp_path / "train.x.cs").write_text("void A(){}\nvoid B(){}", encoding="utf-16")
    expected = [
        Pair("void A(){}", "void a() {}", Job.TO_JAVA),
        Pair("void B(){}", 'void b() {f("\u2028");}', Job.TO_JAVA),
    ]
    assert read_pairs(str(tmp_path), "train", Job.TO_JAVA) == expected
    assert read_pairs(f"{tmp_path}/train.x.java,{tmp_path}/train.x.cs", "train", Job.TO_JAVA) == expected
    pairs, valid = training_pairs(str(tmp_path), None, [Job.TO_JAVA], 100)
    assert sorted(pairs + valid) == expected


@pytest.mark.parametrize(
    ("fixed", "message"), [("a\nb\n", "3 lines and .* has 2"), ("a\n\nc\n", "line 2 is empty")]
)
def test_files_out_of_step_are_refused(tmp_path, fixed, message):
    (tmp_path / "test.buggy").write_text("a\nb\nc\n")
    (tmp_path / "test.fixed").write_text(fixed)
    with pytest.raises(FlowsiftError, match=message):
        read_pairs(str(tmp_path), "test", Job.REFINE)


def test_real_fixes_are_abstracted_together(tmp_path):
    row = {
        "buggy": "int area() {\n  if ( big ) return wide * wide;\n}",
        "fixed": "int area() {\n  if ( big ) return wide * tall;\n}",
    }
    (tmp_path / "pairs.jsonl").write_text(json.dumps(row))
    [pair] = read_pairs(str(tmp_path / "pairs.jsonl"), "train", Job.REFINE)
    assert pair.source == "int METHOD_1 ( ) { if ( VAR_1 ) return VAR_2 * VAR_2 ; }"
    assert pair.target == "int METHOD_1 ( ) { if ( VAR_1 ) return VAR_2 * VAR_3 ; }"
    for output in (" ".join(row["fixed"].split()), pair.target):
        (tmp_path / "said").write_text(output)
        assert read_outputs(tmp_path / "said", str(tmp_path / "pairs.jsonl"), Job.REFINE) == [pair.target]


def test_a_repeated_method_is_never_on_both_sides_of_the_split(tmp_path):
    for suffix in ("buggy", "fixed"):
        (tmp_path / f"train.{suffix}").write_text("a\nb\nc\n" * 20)
    pairs, valid = training_pairs(str(tmp_path), None, [Job.REFINE], 100)
    assert (len(pairs), len(valid)) == (40, 1) and valid[0] not in pairs


def test_only_templates_are_thinned():
    template = Pair("a b c d", "e f g h", Job.TO_JAVA)
    weights = [
        pair.weight for pair in thin_templates([template] * 800 + [Pair("a", "virtual a", Job.TO_JAVA)] * 800)
    ]
    assert (weights[0], weights[-1]) == (0.5, 1)


def test_a_planted_bug_parses_and_changes_something():
    code = "boolean has(List<String> all, String one) { for (int i = 0; i < all.size(); i++) "
    code += "if (all.get(i).equals(one)) return true; return false; }"
    pairs = plant(abstracted([code]), 60, sound=0, seed=0)
    assert len({pair.source for pair in pairs}) > 8
    assert not any(pair.source == pair.target or parse(pair.source, "java").has_errors for pair in pairs)
    assert all(pair.source == pair.target for pair in plant(abstracted([code]), 5, sound=1, seed=0))


def test_a_mirrored_pair_needs_no_types():
    there, back = mirror(
        "private boolean has(final List<String> all) throws Bad {\n for (String s : all) use(x -> s);\n}"
    )
    assert (
        there.target
        == back.source
        == "private bool Has(IList<string> all){foreach (string s in all) Use(x => s);}"
    )
    assert back.target == "private boolean has(List<String> all) {for (String s : all) use(x -> s);}"
    assert mirror("int first(List<Integer> all) { return all.get(0); }") == []
