import os
import signal
import subprocess
import sys
import time
from itertools import count, islice

import pytest

from flowsift import FlowsiftError, cluster
from flowsift.cluster import Crash, outcomes


def test_each_item_has_one_outcome():
    assert sorted(outcomes(abs, range(-9, 0), workers=2)) == [(-n, n) for n in range(9, 0, -1)]


def test_items_are_taken_as_there_is_room():
    numbers = count()
    assert len(list(islice(outcomes(abs, numbers, workers=2), 5))) == 5
    assert next(numbers) <= 8


def test_an_item_that_ends_its_process_fails_alone():
    found = dict(outcomes(eval, ["1 + 1", "__import__('os')._exit(3)", "2 + 2"], workers=2))
    assert isinstance(found.pop("__import__('os')._exit(3)"), Crash)
    assert found == {"1 + 1": 2, "2 + 2": 4}


def test_what_a_job_raises_is_raised(tmp_path):
    with pytest.raises(FileNotFoundError):
        list(outcomes(os.stat, [tmp_path / "missing"]))


def test_a_process_that_cannot_be_started_is_an_error_and_no_hang(monkeypatch):
    def refuse(*arguments):
        raise OSError(24, "Too many open files")

    monkeypatch.setattr(cluster, "ProcessPoolExecutor", refuse)
    with pytest.raises(OSError, match="Too many open files"):
        list(outcomes(abs, [1]))


def test_ctrl_c_does_not_reach_a_worker_that_is_still_starting(tmp_path):
    (tmp_path / "script.py").write_text(
        "import os, signal\nfrom flowsift.cluster import outcomes\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "if __name__ == '__main__':\n    print(dict(outcomes(abs, [-1])))\n"
        f"else:\n    os.kill(os.getpid(), {signal.SIGINT:d})\n"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("{-1: 1}\n", "")


def test_a_cluster_takes_an_item_as_data_even_if_it_looks_like_a_task(dask_cluster):
    assert list(outcomes(len, [(abs, -7)], scheduler=dask_cluster.address)) == [((abs, -7), 2)]


def test_a_package_that_the_workers_lack_is_named(dask_cluster, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def job(item):\n    return item\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(FlowsiftError, match=r"a Dask worker lacks.*only_here"):
        list(outcomes(__import__("only_here").job, [1], scheduler=dask_cluster.address))


def test_the_loss_of_the_scheduler_is_one_line(dask_cluster, capfd):
    def items():
        yield 3
        while not any(dask_cluster.client.processing().values()):
            time.sleep(0.01)
        # To this run, a scheduler that hangs up is one that died. The other tests still need it.
        dask_cluster.client.run_on_scheduler(
            lambda dask_scheduler, spared: [
                stream.abort() for name, stream in dask_scheduler.client_comms.items() if name != spared
            ],
            spared=dask_cluster.client.id,
        )

    with pytest.raises(FlowsiftError, match="lost the Dask scheduler"):
        list(outcomes(time.sleep, items(), scheduler=dask_cluster.address))
    assert "Traceback" not in capfd.readouterr().err
