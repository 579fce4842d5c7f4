"""How long naming takes: from the shell, for each method of a project, and for ever longer methods.

python benchmarks/naming/speed.py JAVA_PROJECT JAVA_FILE
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from flowsift import Namer
from flowsift.text import read_text


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def main(project: str, file: str) -> None:
    namer = Namer.load()
    methods = len(namer.name(read_text(Path(file))).results)
    for options in ([], ["--explain"]):
        command = [sys.executable, "-m", "flowsift", "name", file, *options]
        taken = seconds(partial(subprocess.run, command, check=True, capture_output=True))
        print(f"flowsift name FILE {' '.join(options)}: {taken:.2f} s for {methods} methods")

    sources = [read_text(path) for path in sorted(Path(project).rglob("*.java"))]
    start = time.perf_counter()
    methods = sum(len(namer.name(source).results) for source in sources)
    print(f"{methods / (time.perf_counter() - start):.0f} methods a second over {methods:,} methods")

    for statements in (1000, 10_000, 100_000):
        code = "void f() {\n" + "total += values[at++];\n" * statements + "}"
        print(f"one method of {statements:,} statements: {seconds(partial(namer.name, code), 1):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
