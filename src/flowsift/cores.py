"""How many cores this process may keep busy."""

import os


def cores() -> int:
    """Dask and torchrun set OMP_NUM_THREADS in each of their processes, so that those share a machine."""
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(allowed) or present, present) if allowed.isdecimal() else present
