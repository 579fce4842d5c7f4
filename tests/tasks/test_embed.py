import gzip
import json
import resource
import subprocess
import sys
import time

import numpy as np
import pyarrow
import pytest
import torch
from pyarrow import parquet

import flowsift
from flowsift import Encoder, FlowsiftError
from flowsift.model.gpu import TorchEncoder
from flowsift.model.locate import locate
from flowsift.tasks.embed import encoding as worker_side

ROWS = [
    {"id": f"é{n}", "code": f"def f{n}(x):\n    return x + {n}", "language": "python"} for n in range(400)
]


def write_rows(path, rows, encoding="utf-8", ending="\n"):
    path.write_bytes("".join(json.dumps(row, ensure_ascii=False) + ending for row in rows).encode(encoding))
    return path


def read_npy(out):
    lines = out.with_suffix(".ids.jsonl").read_text().splitlines()
    return [json.loads(line)["id"] for line in lines], np.load(out)


@pytest.fixture(scope="module")
def expected():
    return [row["id"] for row in ROWS], Encoder.load().encode_code([row["code"] for row in ROWS])


def assert_same(found, expected, count=None):
    assert found[0] == expected[0][:count]
    np.testing.assert_array_equal(found[1], expected[1][:count])


def test_a_tree_gives_a_row_for_each_function(tmp_path):
    (tmp_path / "a.js").write_text(
        "// Adds one.\nfunction up(x) { return x + 1 } function down(x) { return x }\n"
    )
    (tmp_path / "b.py").write_text("LIMIT = 3\n")
    done = flowsift.embed(tmp_path, tmp_path / "out.parquet")
    first, second = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    [vector] = Encoder.load().encode_code(["// Adds one.\nfunction up(x) { return x + 1 }"], "javascript")
    assert first.pop("vector") == vector.tolist()
    assert first == {"id": "a.js:2:1", "path": "a.js", "start_line": 2, "end_line": 2, "name": "up"}
    assert (second["id"], done.skipped) == ("a.js:2:33", [("b.py", "no functions")])
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.js", "b.py", "out.parquet"]


@pytest.mark.parametrize("form", ["utf-8-sig", "utf-16", "cp1252", "gzip", "parquet", "list"])
def test_every_form_of_a_data_file_gives_the_same(tmp_path, expected, form):
    source = write_rows(tmp_path / "in.jsonl", ROWS[:3])
    if form == "gzip":
        (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(source.read_bytes()))
        source = tmp_path / "in.jsonl.gz"
    elif form == "parquet":
        parquet.write_table(pyarrow.Table.from_pylist(ROWS[:3]), source := tmp_path / "in.parquet")
    elif form == "list":
        source.write_text(json.dumps(ROWS[:3], indent=2))
    else:
        write_rows(source, ROWS[:3], form, "\r\n")
    flowsift.embed(source, tmp_path / "out.npy")
    assert_same(read_npy(tmp_path / "out.npy"), expected, 3)


def test_a_killed_run_resumes(tmp_path, expected):
    source, out = write_rows(tmp_path / "in.jsonl", ROWS), tmp_path / "out.npy"
    command = [sys.executable, "-m", "flowsift", "embed", source, "-o", out, "--json", "--workers", "2"]
    with subprocess.Popen(command) as process:
        while not list(tmp_path.glob(".out.npy.unfinished/" + "?" * 32)) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not out.exists()
    assert 0 < json.loads(subprocess.check_output(command))["resumed"] < len(ROWS)
    assert_same(read_npy(out), expected)


def test_a_mended_input_keeps_the_work_that_still_holds(tmp_path, expected):
    source, out = (
        write_rows(tmp_path / "in.jsonl", [{**ROWS[0], "code": "old"}, *ROWS[1:130]]),
        tmp_path / "o.npy",
    )
    source.write_bytes(source.read_bytes() + b'{"id": \n')
    with pytest.raises(FlowsiftError, match=r"in\.jsonl:131: not valid JSON"):
        flowsift.embed(source, out)
    assert flowsift.embed(write_rows(source, ROWS[:130]), out).resumed == 64
    assert_same(read_npy(out), expected, 130)


@pytest.mark.parametrize("name", ["o.npy", "o.parquet"])
def test_a_full_disk_keeps_the_earlier_output_and_the_work_and_a_damaged_batch_is_redone(tmp_path, name):
    source, out = write_rows(tmp_path / "in.jsonl", ROWS[:1]), tmp_path / name
    flowsift.embed(source, out)
    write_rows(source, ROWS[:66])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(done):
        if done.rows == 66:  # all but the last bytes will fit
            resource.setrlimit(resource.RLIMIT_FSIZE, (66 * 384 * 4, limits[1]))

    try:
        with pytest.raises(FlowsiftError, match="cannot write in"):
            flowsift.embed(source, out, progress=fill_the_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()} == before
    assert not list(tmp_path.glob(".*/*.part"))
    smaller = min(tmp_path.glob(".*/" + "?" * 32), key=lambda file: file.stat().st_size)
    smaller.write_bytes(smaller.read_bytes()[:-4])
    done = flowsift.embed(source, out)
    assert (done.rows, done.resumed) == (66, 64)


def test_parquet_as_other_tools_write_it(tmp_path, expected):
    columns = {
        "id": [row["id"] for row in ROWS[:2]],
        "code": [row["code"].encode() for row in ROWS[:2]],
        "lang": pyarrow.array(["Python ", None]).dictionary_encode(),
        "visits": pyarrow.array([[1], [2]], pyarrow.list_(pyarrow.timestamp("ns"))),
    }
    parquet.write_table(pyarrow.table(columns), source := tmp_path / "IN.PARQUET")
    assert flowsift.embed(source, tmp_path / "out.npy").plain_text == 1
    ids, vectors = read_npy(tmp_path / "out.npy")
    assert_same((ids[:1], vectors[:1]), expected, 1)
    source.write_bytes(b"PAR1" + b"\xff" * 40 + source.read_bytes()[44:])
    with pytest.raises(FlowsiftError, match=r"IN\.PARQUET is not a whole Parquet file"):
        flowsift.embed(source, tmp_path / "out.npy")


def test_a_cluster_gives_the_same_though_a_worker_is_killed(tmp_path, expected, dask_cluster):
    def kill_once(done):
        if done.rows <= 64:
            dask_cluster.kill_a_worker()

    source, out = write_rows(tmp_path / "in.jsonl", ROWS), tmp_path / "out.npy"
    flowsift.embed(source, out, scheduler=dask_cluster.address, progress=kill_once)
    assert len(dask_cluster.client.nthreads()) == 1
    assert_same(read_npy(out), expected)


def test_workers_with_another_version_are_refused(tmp_path, dask_cluster, monkeypatch):
    monkeypatch.setattr(worker_side, "version", lambda package: "0.0.1")
    source = write_rows(tmp_path / "in.jsonl", ROWS[:1])
    with pytest.raises(FlowsiftError, match="a worker has another version"):
        flowsift.embed(source, tmp_path / "out.npy", scheduler=dask_cluster.address)


def test_a_row_that_cannot_be_encoded_is_left_out_alone(tmp_path):
    deep = "x = " + "lambda a: " * 2_500 + "a"
    rows = [{"code": code, "language": "python"} for code in ("a = 1", deep, None)]
    rows.append({"code": "val a = 1", "language": "kotlin"})
    done = flowsift.embed(write_rows(tmp_path / "in.jsonl", rows), tmp_path / "out.npy")
    assert read_npy(tmp_path / "out.npy")[0] == ["1", "4"]
    assert (sorted(entry.path for entry in done.skipped), done.plain_text) == (["2", "3"], 1)


@pytest.mark.parametrize(
    ("rows", "out", "options", "message"),
    [
        ([{"body": "x"}], "o.npy", {}, "choose among body with --field"),
        ([{"code": "x"}], "o.npy", {}, "names no language"),
        ([{"code": "x"}], "o.npy", {"language": "pyton"}, "unknown language"),
        ([{"code": 7}], "o.npy", {"language": "text"}, "should be a str"),
        ([], "o.npy", {}, "nothing to embed"),
        (ROWS[:1], "o.csv", {}, r"ends in \.parquet or \.npy"),
        (ROWS[:1], "in.npy", {}, "would replace the input"),
        (ROWS[:1], "o.npy", {"device": "cuda:99"}, "there is no device cuda:99"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(tmp_path, rows, out, options, message):
    source = write_rows(tmp_path / "in.ids.jsonl", rows)
    with pytest.raises(FlowsiftError, match=message):
        flowsift.embed(source, tmp_path / out, **options)
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("device", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_the_encoder_for_gpus_agrees_with_the_fast_path(device):
    functions = [ROWS[0]["code"], "x = y", "def long(a):\n" + "    a = a + step(a)\n" * 90]
    found = TorchEncoder(locate(None), "bundled", torch.device(device)).encode_code(functions)
    assert (found * Encoder.load().encode_code(functions)).sum(axis=1).min() > 0.998
