"""The processes of one run: one alone, or as many as torchrun started, on any number of machines."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from torch import Tensor, distributed

T = TypeVar("T")


@dataclass(frozen=True)
class Worker:
    rank: int
    count: int
    device: torch.device

    @property
    def leads(self) -> bool:
        """The leader validates, reports and writes."""
        return self.rank == 0

    def precision(self) -> torch.autocast:
        if self.device.type == "cuda":
            has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            has_bf16 = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        return torch.autocast(self.device.type, torch.bfloat16, enabled=has_bf16)

    def average(self, tensors: Sequence[Tensor]) -> None:
        if self.count > 1:
            for tensor in tensors:
                distributed.all_reduce(tensor.div_(self.count))

    def from_leader(self, value: T) -> T:
        box = [value]
        if self.count > 1:
            distributed.broadcast_object_list(box)
        return box[0]


def worker_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


@contextmanager
def join_workers() -> Iterator[Worker]:
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if worker_count() == 1:
        yield Worker(0, 1, device)
        return
    # The others wait while the leader validates, which can take longer than the default allows.
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=timedelta(hours=2))
    try:
        yield Worker(distributed.get_rank(), worker_count(), device)
    finally:
        distributed.destroy_process_group()
