"""Time whole processes: a first answer, later answers to new queries, and one after an edit. Linux only.

    python benchmarks/search/speed.py TREE [--semble PROGRAM] [--rounds N] [--copies N]

The tools take turns. For semble, set SEMBLE_MODEL_NAME if its own model cannot be downloaded.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import median

QUERIES = [
    "parse a date from a mail header",
    "copy a directory tree recursively",
    "open a socket with a timeout",
    "escape special characters in html",
    "compute the median of some numbers",
    "read a member of a zip archive",
    "format a traceback for the log",
]


def memory_of(pid: int) -> int:
    """Kilobytes of a process and its descendants, with shared pages counted once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(memory_of(int(child)) for child in children.split())
    return 0


def run(command: list[str], cache: Path, *, watch_memory: bool = False) -> float:
    """Seconds, or peak megabytes. Watching takes time, so it gets runs of its own."""
    environment = os.environ | {"FLOWSIFT_CACHE": str(cache), "SEMBLE_CACHE_LOCATION": str(cache)}
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        while watch_memory and process.poll() is None:
            peak = max(peak, memory_of(process.pid))
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return peak / 1024 if watch_memory else time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--semble")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--copies", type=int, default=1, help="search this many copies of the tree as one")
    options = parser.parse_args()
    flowsift = [sys.executable, "-m", "flowsift", "search"]
    tools = {"flowsift": flowsift}
    if options.semble:  # which prints JSON
        tools["flowsift --json"] = [*flowsift, "--json"]
        tools["semble"] = [options.semble, "search", "-k", "10"]
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        for copy in range(options.copies):
            shutil.copytree(options.tree, tree / str(copy))
        edited = min(tree.rglob("*.py"))
        for number in range(options.rounds):
            caches = {tool: Path(scratch, f"{tool} {number}") for tool in tools}
            for stage, query in zip(["first", *["later"] * 5, "after an edit"], QUERIES, strict=True):
                if stage == "after an edit":
                    edited.write_bytes(edited.read_bytes() + b"\nEDITED = True\n")
                for tool, command in tools.items():
                    results[f"{stage}, s", tool].append(run([*command, query, str(tree)], caches[tool]))
        for tool in tools.keys() - {"flowsift --json"}:
            for stage, query in zip(["first", "later"], QUERIES, strict=False):
                peak = run([*tools[tool], query, str(tree)], Path(scratch, tool), watch_memory=True)
                results[f"{stage}, MB", tool].append(peak)
    for (stage, tool), values in sorted(results.items()):
        print(f"{stage:18} {tool:16} {median(values):7.2f}  ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    main()
