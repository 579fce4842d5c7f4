"""Whatever happens to the tree or to the index, a search gives what it would give on a fresh index."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from flowsift import Index
from flowsift.index import batches, store
from flowsift.index.store import clear_store, store_file

QUERY = "parse a date from a mail header"


def fresh(index):
    clear_store(index.root)
    return index.search(QUERY)


def test_only_a_changed_file_is_read_again(index, tree):
    assert index.refresh().files_read == 5
    assert index.refresh().files_read == 0
    (tree / "queue.kt").write_text("class Queue\n")
    assert index.refresh().files_read == 1


def test_an_edit_that_keeps_size_and_mtime_is_seen(index, tree):
    file = tree / "mail" / "dates.py"
    index.search(QUERY)
    before = file.stat()
    file.write_text(file.read_text().replace("parse_mail_date", "parse_smtp_date"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert index.search(QUERY)[0].name == "parse_smtp_date"


@pytest.mark.parametrize(
    "change",
    [
        lambda tree: shutil.rmtree(tree / "mail"),
        lambda tree: (tree / "mail").rename(tree / "post"),
        lambda tree: (tree / ".gitignore").write_text("mail/"),
        lambda tree: (tree / "mail" / "dates.py").write_bytes(b"\0"),
    ],
    ids=["deleted", "moved", "ignored", "made binary"],
)
def test_no_hit_is_stale(index, tree, change):
    index.search(QUERY)
    change(tree)
    hits = index.search(QUERY)
    assert "mail/dates.py" not in {hit.path for hit in hits}
    assert hits == fresh(index)


def test_results_do_not_depend_on_stored_vectors_of_this_or_another_model(index, tree, encoder, tmp_path):
    model = shutil.copytree(encoder.folder, tmp_path / "model")
    config = json.loads((model / "config.json").read_text())
    config["flowsift"] |= {"token_slots": 8, "node_slots": 0}
    (model / "config.json").write_text(json.dumps(config))
    other = Index(tree, model)
    own, others = fresh(index), fresh(other)
    index.refresh(encode=True)
    assert index.search(QUERY) == own != others == other.search(QUERY)


def test_a_damaged_index_heals(index):
    right = index.search(QUERY)
    file = store_file(index.root)
    whole = file.read_bytes()
    damaged = [whole[:size] for size in (0, 50, len(whole) // 2, len(whole) - 3)] + [b"not a database" * 99]
    for start in random.Random(0).sample(range(0, len(whole), 4096), 6):
        damaged.append(whole[:start] + b"\x55" * 4096 + whole[start + 4096 :])
    for data in [*damaged, whole.replace(b"MONTHS", b"MOUTHS")]:
        file.write_bytes(data)
        assert index.search(QUERY) == right
        assert index.refresh().files_read in (0, 5)


def test_an_index_of_another_version_is_replaced(index, monkeypatch):
    index.refresh()
    monkeypatch.setattr(store, "FORMAT", store.FORMAT + 1)
    assert [index.refresh().files_read for _ in range(2)] == [5, 0]


def test_a_full_disk_costs_only_the_saving(index, tree, monkeypatch, caplog):
    (tree / "big.py").write_text("".join(f"def step_{n}():\n    return {n}\n" for n in range(300)))
    right, connect = fresh(index), sqlite3.connect

    def cramped(location):
        database = connect(location)
        if location != ":memory:":
            database.execute("PRAGMA max_page_count=10")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        assert fresh(index) == right
    assert "disk is full" in caplog.text
    assert index.search(QUERY) == right


def test_search_works_with_no_cache_folder_and_writes_nothing_into_the_tree(
    index, tree, tmp_path, monkeypatch
):
    before = {path: path.stat().st_mtime_ns for path in [tree, *tree.rglob("*")]}
    right = index.search(QUERY)
    (tmp_path / "file").touch()
    monkeypatch.setenv("FLOWSIFT_CACHE", str(tmp_path / "file"))
    assert index.search(QUERY) == right
    assert {path: path.stat().st_mtime_ns for path in [tree, *tree.rglob("*")]} == before


def test_an_unreadable_file_is_named_and_tried_again(index, monkeypatch):
    real_open = Path.open

    def refusing(path, *arguments, **options):  # Permissions would not stop the root user.
        if path.name == "dates.py":
            raise PermissionError(13, "Permission denied")
        return real_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", refusing)
        assert index.search(QUERY)
    assert index.skipped == [("mail/dates.py", "unreadable: Permission denied")]
    assert index.search(QUERY)[0].path == "mail/dates.py"
    assert index.skipped == []


KILLED_IN_A_TRANSACTION = """
import os, sys
from flowsift.index import batches, store
batches._BYTES_PER_BATCH = batches._BYTES_PER_WORKER = 100
insert, inserted = store.Store._insert, []
def insert_and_die(self, record):
    insert(self, record)
    inserted.append(record)
    if len(inserted) == 3:
        os.kill(os.getpid(), 9)
store.Store._insert = insert_and_die
store.with_store(store.Path(sys.argv[1]), lambda opened: opened.refresh(workers=2))
"""


def test_a_killed_update_leaves_its_finished_work_and_no_process(index):
    # Reading the output to its end also waits for every worker that holds the pipe.
    command = [sys.executable, "-c", KILLED_IN_A_TRANSACTION, index.root]
    assert subprocess.run(command, capture_output=True, timeout=60).returncode == -9
    assert index.refresh().files_read == 3
    assert index.search(QUERY) == fresh(index)


def test_searches_at_once_agree(index, tree, encoder):
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: Index(tree, encoder).search(QUERY), range(3)))
    assert answers == [fresh(index)] * 3


def test_several_workers_build_the_same_index(index, tree, encoder, monkeypatch):
    right = index.search(QUERY)
    monkeypatch.setattr(batches, "_BYTES_PER_WORKER", 100)
    assert fresh(Index(tree, encoder, workers=2)) == right
