import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
import pytest

from flowsift import FlowsiftError
from flowsift.audit import Data, ModelChoice, Rules, audit, read_records
from flowsift.audit.records import open_journal

NAMES = ["hay", "needle", "straw"] * 4
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def stored(folder):
    """The records on disk, without their times."""
    timeless = (replace(record, seconds=0, cpu_seconds=0) for record in read_records(folder))
    return sorted(timeless, key=lambda record: record.number)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_record_depends_neither_on_the_workers_nor_on_the_other_programs(write_data):
    data = write_data(NAMES)
    result = audit(data, "toy:predict", "two", workers=2)
    assert [record.code for record in result.records[:2]] == ["", "needle\n"]
    assert [len(result.groups[name]) for name in ("all", "right", "wrong")] == [12, 11, 1]
    some = audit(Data(data, sample=5), "toy:predict", "some", workers=1, shortcuts=0).records
    assert len(some) == 5 and stored("some") == [stored("two")[record.number - 1] for record in some]


@posix_only
def test_a_model_that_raises_hangs_or_dies_fails_that_program_only(write_data):
    data = write_data(["needle", "raises", "needle", "hangs", "dies", "needle"])
    records = audit(data, "toy:unruly", "out", workers=1, timeout=1.5, shortcuts=0).records
    assert [record.code for record in records if record.status == "reduced"] == ["needle\n"] * 3
    reasons = [record.reason for record in records if record.status == "failed"]
    assert len(reasons) == 3
    assert "RuntimeError: out of memory" in reasons[0] and "within 1.5 s" in reasons[1]
    assert "ended its process (Killed" in reasons[2]


@posix_only
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_killed_audit_leaves_no_process_and_resumes(write_data, how):
    data = write_data([*NAMES[:3], "gate", *NAMES[:3]])
    command = [sys.executable, "-m", "flowsift", "audit", data, "--model", "toy:gated", "--workers", "1"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs do not
    with subprocess.Popen([*command, "-o", "out"], start_new_session=True, preexec_fn=heed_ctrl_c) as process:
        until(lambda: list(Path().glob("waiting-*")))
        (os.kill if how == "SIGKILL" else os.killpg)(process.pid, getattr(signal, how))
    assert process.returncode == (130 if how == "SIGINT" else -signal.SIGKILL)
    [waiting] = Path().glob("waiting-*")
    until(lambda: is_gone(int(waiting.name.removeprefix("waiting-"))))
    before = Path("out/records.jsonl").read_bytes()
    Path("out/records.jsonl").write_bytes(before + b'{"number": 4, "id": "4", "lang')
    Path("open").touch()

    assert audit(data, "toy:gated", "out", workers=1, shortcuts=0).resumed == 3
    after = Path("out/records.jsonl").read_bytes()
    assert after.startswith(before)
    assert [json.loads(line)["number"] for line in after.splitlines()] == [1, 2, 3, 4, 5, 6, 7]


def test_a_finished_audit_asks_the_model_nothing_again(write_data, capfd):
    first = audit(data := write_data(NAMES), "toy:predict", "out", workers=1)
    assert "noise from the model" in capfd.readouterr().err
    again = audit(data, "toy:predict", "out", workers=1)
    assert (again.records, again.shortcuts, capfd.readouterr().err) == (first.records, first.shortcuts, "")


def test_another_audit_is_not_resumed(write_data):
    data, options = write_data(NAMES[:3]), {"workers": 1, "shortcuts": 0}
    audit(data, "toy:predict", "out", **options)
    before = stored("out")
    with pytest.raises(FlowsiftError, match=r"strategy \(guided, now ddmin\)"):
        audit(data, "toy:predict", "out", Rules(strategy="ddmin"), **options)
    with pytest.raises(FlowsiftError, match="differs in its data"):
        audit(write_data(NAMES[1:4], "other.jsonl"), "toy:predict", "out", **options)
    Path("toy.py").write_text(Path("toy.py").read_text().replace("needle", "straw"))
    with pytest.raises(FlowsiftError, match="differs in its model files"):
        audit(data, "toy:predict", "out", **options)
    assert stored("out") == before


def test_the_folder_is_guarded(workplace):
    with pytest.raises(FlowsiftError, match="holds no audit"), open_journal(workplace):
        pass
    with open_journal(folder := workplace / "out") as journal:
        journal.begin({}, retry_failed=False)
        with pytest.raises(FlowsiftError, match="another audit"), open_journal(folder):
            pass
    (folder / "records.jsonl").write_text("{}\n")
    with pytest.raises(FlowsiftError, match=r"records\.jsonl:1 is damaged"):
        list(read_records(folder))
    (folder / "audit.json").write_text('{"format": 2}')
    with pytest.raises(FlowsiftError, match="has format 2"):
        list(read_records(folder))


@posix_only
def test_a_command_is_audited_and_its_failures_can_be_tried_again(write_data):
    Path("model.sh").write_text('grep -q straw "$1" && ! test -e mended && exit 3\ngrep -c needle "$1"; true')
    data, model, options = write_data(NAMES[:3]), ModelChoice(command="sh model.sh"), {"workers": 1}
    assert "exit status 3" in audit(data, model, "out", **options).records[2].reason
    Path("mended").touch()
    again = audit(data, model, "out", retry_failed=True, **options)
    assert (again.resumed, [record.label for record in stored("out")]) == (2, ["0", "1", "0"])


def test_programs_below_a_threshold_are_skipped_and_still_take_plants(write_data):
    result = audit(write_data(NAMES), "toy:score", "out", Rules(threshold=0.5), workers=1)
    assert [record.status for record in result.records[:3]] == ["skipped", "reduced", "skipped"]
    assert list(result.groups) == ["all"]  # "risky" says nothing about a score
    [shortcut] = result.shortcuts
    assert (shortcut.suspect.token, shortcut.renamed.flips, shortcut.planted.flips) == ("needle", 4, 8)


def test_a_cluster_that_loses_a_worker_gives_the_records_of_a_local_run(write_data, dask_cluster):
    data = write_data([*NAMES, *["gate"] * 6])

    def meanwhile():
        """Kill a worker when each is in the middle of a program."""
        until(lambda: len(list(Path().glob("waiting-*"))) == 2)
        dask_cluster.kill_a_worker()
        Path("open").touch()

    with ThreadPoolExecutor(1) as pool:
        killing = pool.submit(meanwhile)
        remote = audit(data, "toy:gated", "remote", scheduler=dask_cluster.address)
        killing.result()
    local = audit(data, "toy:gated", "local", workers=1)
    assert stored("remote") == stored("local") and len(stored("local")) == 18
    assert remote.shortcuts == local.shortcuts and local.shortcuts[0].confirmed


@posix_only
def test_a_model_that_dies_costs_a_cluster_no_worker(write_data, dask_cluster):
    before = dask_cluster.client.nthreads()
    result = audit(write_data(["dies", "needle"]), "toy:unruly", "out", scheduler=dask_cluster.address)
    assert [record.status for record in result.records] == ["failed", "reduced"]
    assert dask_cluster.client.nthreads() == before
