"""Time every feature through the command line and the Python API, on a small input and a large one.

    python benchmarks/interfaces.py SMALL.py LARGE.py SMALL.java LARGE.java PYTHON_TREE [--only FEATURE ...]

A feature that reads a tree takes SMALL.py as its small input and the tree as its large one. A command is a
whole process with an empty cache. An API call has an empty cache too, in a process that has made one before.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import flowsift
from flowsift.audit import Data, audit
from flowsift.predictors import QueryScore

QUERY = "retry a request that has failed"
AUDITED = 20


class Feature(NamedTuple):
    reads: str  # "python", "java" or "tree"
    command: list[str]  # {} is the input
    call: Callable[[Path], object]


@cache
def loaded(kind):
    return getattr(flowsift, kind).load()


def reduce_for_query(path):
    code, score = path.read_text(), QueryScore(loaded("Encoder"), QUERY, "python")
    return flowsift.reduce(code, score, "python", threshold=score.threshold_for(code), hint=QUERY)


FEATURES = {
    "flow": Feature("python", ["flow", "{}", "--json"], lambda path: flowsift.data_flow(path.read_text())),
    "search": Feature("tree", ["search", QUERY, "{}"], lambda path: flowsift.Index(path).search(QUERY)),
    "embed": Feature("tree", ["embed", "{}", "-o", "out.npy"], lambda path: flowsift.embed(path, "out.npy")),
    "clones-quick": Feature(
        "tree", ["clones", "{}", "--quick"], lambda path: flowsift.find_clones(path, quick=True)
    ),
    "clones": Feature("tree", ["clones", "{}"], flowsift.find_clones),
    "compare": Feature(
        "java",
        ["compare", "{}", "{}"],
        lambda path: flowsift.compare(path.read_text(), path.read_text(), language="java"),
    ),
    "name": Feature("java", ["name", "{}"], lambda path: loaded("Namer").name(path.read_text())),
    "misuse": Feature("tree", ["misuse", "{}"], flowsift.find_misuse),
    "translate": Feature(
        "java", ["translate", "{}"], lambda path: loaded("Translator").translate(path.read_text(), "csharp")
    ),
    "refine": Feature("java", ["refine", "{}"], lambda path: loaded("Refiner").refine(path.read_text())),
    "reduce": Feature("python", ["reduce", "{}", "--query", QUERY], reduce_for_query),
    "audit": Feature(
        "tree",
        ["audit", "{}", "--model", "misuse", "--sample", str(AUDITED)],
        lambda path: audit(Data(path, sample=AUDITED), "misuse", "out"),
    ),
}


@contextmanager
def from_scratch():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["FLOWSIFT_CACHE"] = f"{folder}/cache"
        yield


def seconds(work, *arguments):
    with from_scratch():
        started = time.perf_counter()
        work(*arguments)
        return time.perf_counter() - started


def run(command, path):
    words = [str(path) if word == "{}" else word for word in command]
    subprocess.run([sys.executable, "-m", "flowsift", *words], check=True, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=lambda path: Path(path).resolve(), nargs=5)
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=FEATURES)
    options = parser.parse_args()
    paths = options.inputs
    inputs = {"python": paths[:2], "java": paths[2:4], "tree": [paths[0], paths[4]]}
    print(f"--help: {min(seconds(run, ['--help'], None) for _ in range(5)):.2f} s")
    print("| Feature | Small: command | API | Large: command | API |\n|---|---|---|---|---|")
    for name in options.only:
        reads, command, call = FEATURES[name]
        seconds(call, inputs[reads][0])
        times = [
            took for path in inputs[reads] for took in (seconds(run, command, path), seconds(call, path))
        ]
        print(f"| {name} |", *(f"{took:.3f} |" for took in times), flush=True)


if __name__ == "__main__":
    main()
