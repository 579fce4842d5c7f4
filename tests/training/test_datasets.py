import gzip
import json

import numpy as np
import pytest

from flowsift import FlowsiftError
from flowsift.training.datasets import part_files, read_examples, read_search_sets
from flowsift.training.ranking import reciprocal_ranks
from flowsift.training.rewriting import rename_variables
from flowsift.training.sampling import plan_batches

ROW = {
    "original_string": 'def f(a):\n    """Größe of a."""\n    return len(a)',
    "docstring_tokens": ["Größe", "of", "a"],
    "language": "python",
    "url": "u1",
}


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_codesearchnet_however_it_was_saved_and_with_no_query_left_in_the_code(tmp_path, encoding):
    path = tmp_path / "train.jsonl.gz"
    path.write_bytes(gzip.compress(f"\n{lines(ROW)}\n".replace("\n", "\r\n").encode(encoding)))
    (row,) = read_examples([path])
    assert (row.query, row.code) == ("Größe of a", "def f(a):\n    return len(a)")


def test_queries_that_point_into_a_codebase(tmp_path):
    (tmp_path / "codebase.jsonl").write_text(
        lines({**ROW, "url": "u0", "original_string": "x"}, ROW), "utf-8"
    )
    (tmp_path / "test.jsonl").write_text(lines({"docstring_tokens": ["size"], "url": "u1", "code": ""}))
    (found,) = read_search_sets(tmp_path / "test.jsonl")
    assert found.queries == ["size"]
    assert len(found.candidates) == 2
    assert "len(a)" in found.candidates[found.answers[0]]


def test_codesearchnets_folders_of_shards(tmp_path):
    shards = [tmp_path / "jsonl" / "test" / f"ruby_test_{number}.jsonl.gz" for number in range(2)]
    shards[0].parent.mkdir(parents=True)
    for shard in shards:
        shard.touch()
    assert part_files(tmp_path, "test") == shards


def test_cosqa(tmp_path):
    (tmp_path / "code_idx_map.txt").write_text(json.dumps({"def a(): 1": 0, "def b(): 2": 1}))
    rows = [{"doc": "two", "code": "def b(): 2", "label": 1}, {"doc": "no", "code": "def a(): 1", "label": 0}]
    (tmp_path / "dev.json").write_text(json.dumps(rows, indent=1))
    (found,) = read_search_sets(tmp_path / "dev.json")
    assert (found.queries, found.answers, found.candidates) == (["two"], [0], ["def b(): 2", "def a(): 1"])


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ('{"code": ', "not valid JSON"),
        pytest.param('{"code": ' + "1" * 5000 + "}", "too long a number", id="long number"),
        ("3", "expected a JSON object"),
        ('{"language": "go"}', "'code' is missing"),
        ('{"code": "x", "language": "go", "query": 3}', "'query' should be a str"),
        ('{"code": "x"}', "names no language"),
        ('{"code": "x", "language": "cobol"}', "unknown language"),
    ],
)
def test_a_malformed_row_is_reported_with_file_and_line(tmp_path, row, problem):
    (tmp_path / "train.jsonl").write_text(lines(ROW) + "\n" + row + "\n", "utf-8")
    with pytest.raises(FlowsiftError, match=f"train.jsonl:3: .*{problem}"):
        read_examples([tmp_path / "train.jsonl"])


def test_ties_and_nan_count_against_the_answer():
    scores = np.array([[3, 2, 1], [3, 2, 1], [1, 1, 1], [np.nan] * 3])
    assert reciprocal_ranks(scores, [0, 1, 0, 0]).tolist() == [1, 1 / 2, 1 / 3, 1 / 3]


def test_renaming_spares_members_and_callees():
    code = "def f(self, size):\n    n = len(size)\n    self.size = n"
    assert rename_variables(code, "python") == "def f(self, v1):\n    v2 = len(v1)\n    self.size = v2"
    assert rename_variables("def f(a, v1): return a", "python") == "def f(v2, v1): return v2"
    assert rename_variables("function f($a) { return $a; }", "php") == "function f($v1) { return $v1; }"


def test_a_batch_has_one_language_drawn_by_its_share_to_the_power_of_0_7():
    languages = np.array(["go"] * 900 + ["ruby"] * 100)
    plan = plan_batches(languages, 10, 4000, seed=0)
    assert all(len(set(languages[batch])) == 1 for batch in plan)
    ruby = [batch for batch in plan if batch[0] >= 900]
    assert len(ruby) / 4000 == pytest.approx(1 / (1 + 9**0.7), abs=0.015)
    assert sorted(np.concatenate(ruby[:10])) == list(range(900, 1000))


def test_hard_batches_hold_what_is_alike():
    kinds = np.arange(40) % 2
    plan = plan_batches(["go"] * 40, 10, 8, seed=0, vectors=np.eye(2, dtype=np.float32)[kinds])
    assert all(len(set(kinds[batch])) == 1 for batch in plan)
