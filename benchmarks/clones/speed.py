"""Time `flowsift clones` as whole processes, from an empty cache, on a copy of a tree.

With --copies the tree is multiplied, each copy with other identifiers, so that each function is new to
the model. Encoding that much takes long and is linear anyway, so --stand-in puts random vectors in its place.
"""

import argparse
import keyword
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STAND_IN = """
import numpy as np
from flowsift.model.encoder import Encoder
def encode(self, functions, languages):
    vectors = np.random.randn(len(functions), self.dimension).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
Encoder._encode = encode
from flowsift.cli import main
main()
"""
CHANGE = """
def added(values):
    total = 0
    for value in values:
        total += abs(value - 1) * 2
    return total / len(values)
"""


def copy_tree(source: Path, target: Path, copies: int) -> None:
    for copy in range(copies):
        shutil.copytree(
            source, folder := target / f"copy{copy}", ignore=shutil.ignore_patterns("__pycache__")
        )
        for file in folder.rglob("*.py") if copy else ():
            text = re.sub(
                r"(?<![\\%])\b[A-Za-z_]\w{2,}",
                lambda word, copy=copy: word[0] + "qxzjkvwyu"[copy % 9] * (not keyword.iskeyword(word[0])),
                file.read_text(errors="replace"),
            )
            file.write_text(text)


def timed(label: str, command: list, environment: dict[str, str]) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    print(
        f"{label}: {time.perf_counter() - start:.1f} s, {usage.ru_maxrss >> 10} MB in the largest process",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="of Python files")
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--modes", nargs="+", choices=["quick", "full"], default=["quick", "full"])
    parser.add_argument("--stand-in", action="store_true")
    parser.add_argument("--jscpd", help="the program")
    arguments = parser.parse_args()
    program = [sys.executable, *(["-c", STAND_IN] if arguments.stand_in else ["-m", "flowsift"])]
    with tempfile.TemporaryDirectory() as work:
        copy_tree(arguments.tree, tree := Path(work, "tree"), arguments.copies)
        largest = max(tree.rglob("*.py"), key=lambda file: file.read_bytes().count(b"def "))
        for mode in arguments.modes:
            environment = os.environ | {"FLOWSIFT_CACHE": str(Path(work, mode))}
            command = [*program, "clones", tree, "--json", *["--quick"] * (mode == "quick")]
            timed(f"{mode}, first run", command, environment)
            largest.write_text(largest.read_text() + CHANGE)
            timed(f"{mode}, after adding a function to {largest.name}", command, environment)
        if arguments.jscpd:
            timed("jscpd --similarity", [arguments.jscpd, tree, "--silent", "--similarity"], dict(os.environ))


if __name__ == "__main__":
    main()
