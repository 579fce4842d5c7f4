import os
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["FLOWSIFT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory):
    """A folder as the hub has them, with random weights large enough for attention to matter."""
    import torch
    from transformers import RobertaConfig, RobertaForMaskedLM

    torch.manual_seed(0)
    config = RobertaConfig(
        vocab_size=50265,
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=1,
        intermediate_size=128,
        max_position_embeddings=514,
        type_vocab_size=1,
        layer_norm_eps=1e-5,
        initializer_range=0.1,
    )
    folder = tmp_path_factory.mktemp("tiny-roberta")
    RobertaForMaskedLM(config).save_pretrained(folder)
    return folder


class DaskCluster:
    """A scheduler and two workers on the loopback address, each a process of its own."""

    def __init__(self, folder):
        from distributed import Client

        self._file = folder / "scheduler.json"
        self._workers = []
        self._scheduler = self._start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        self.client = Client(scheduler_file=str(self._file), timeout=120, set_as_default=False)
        self.address = self.client.scheduler.address

    def fill(self):
        while len(self._workers) < 2:
            options = "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"
            self._workers.append(self._start("worker", *options))
        self.client.wait_for_workers(2, 120)

    def kill_a_worker(self):
        worker = self._workers.pop()
        worker.kill()
        worker.wait()

    def close(self):
        self.client.close()
        for process in (*self._workers, self._scheduler):
            process.kill()
            process.wait()

    def _start(self, role, *options):
        command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard", *options]
        return subprocess.Popen(
            [*command, "--scheduler-file", self._file],
            cwd=self._file.parent,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            stderr=subprocess.DEVNULL,
        )


@pytest.fixture(scope="session")
def running_cluster(tmp_path_factory, private_cache):
    cluster = DaskCluster(tmp_path_factory.mktemp("dask"))
    yield cluster
    cluster.close()


@pytest.fixture
def dask_cluster(running_cluster):
    running_cluster.fill()
    return running_cluster
