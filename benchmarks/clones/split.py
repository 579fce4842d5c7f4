"""Split each public clone set once: a part for choosing settings, and a part that is only ever scored.

CodeNet and Google Code Jam are split by problem, and BigCloneBench by function. A pair with a side in each
part belongs to neither.
"""

import argparse
import json
import shutil
from collections import Counter
from hashlib import sha256
from pathlib import Path

from flowsift.syntax import get_language
from flowsift.training.clones.data import FUNCTIONS, CloneSet, read_clone_set

CODENET = {
    "java": ("java_test_clone_small.json.gz", "java"),
    "python": ("python_test_clone.json.gz", "python"),
    "java-ruby": ("ruby_java_test_clone3.json.gz", "java"),
}
PARTS = ("tuning", "scored")


def lot(text: str) -> int:
    return sha256(text.encode()).digest()[0]


def write_rows(path: Path, rows: list[dict]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def split_codenet(whole: CloneSet, name: str, out: Path) -> None:
    """The files name no problems. Programs that clone pairs connect stand for one."""
    families = whole.families()
    first_code: dict[int, str] = {}
    for family, snippet in zip(families, whole.snippets, strict=True):
        first_code[family] = min(first_code.get(family, snippet.code), snippet.code)
    rows: dict[str, list[dict]] = {part: [] for part in (*PARTS, "whole")}
    for pair in whole.pairs:
        row: dict = {"label": int(pair.is_clone)}
        for side, at in zip("12", pair[:2], strict=True):
            code, language = whole.snippets[at]
            row |= {f"code{side}": code, f"name{side}": f"{at}{get_language(language).extensions[0]}"}
        rows["whole"].append(row)
        if len(parts := {PARTS[lot(first_code[families[at]]) % 2] for at in pair[:2]}) == 1:
            rows[parts.pop()].append(row)
    for part, chosen in rows.items():
        write_rows(out / part / f"{name}.jsonl", chosen)


def split_code_jam(whole: CloneSet, out: Path) -> None:
    """The problems go to the two parts in turn, from the largest down."""
    by_size = [problem for problem, _ in Counter(whole.problems).most_common()]
    rows = [
        {"code": one.code, "label": problem}
        for one, problem in zip(whole.snippets, whole.problems, strict=True)
    ]
    for part, problems in {"scored": by_size[::2], "tuning": by_size[1::2], "whole": by_size}.items():
        write_rows(out / part / "gcj.jsonl", [row for row in rows if row["label"] in problems])


def split_big_clone_bench(source: Path, out: Path) -> None:
    """Half of the functions are scored. Of the pairs among the others, one in seven validates."""
    whole = read_clone_set(source / "test_sampled.txt", "java")
    lines: dict[str, list[str]] = {"train": [], "valid": [], "test": []}
    for pair in whole.pairs:
        line = f"{whole.names[pair.first]}\t{whole.names[pair.second]}\t{int(pair.is_clone)}\n"
        scored = {lot(whole.snippets[at].code) % 2 for at in pair[:2]}
        if len(scored) == 1:
            lines["test" if scored.pop() else "train" if lot(line) % 7 else "valid"].append(line)
    out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source / FUNCTIONS, out / FUNCTIONS)
    for part, chosen in lines.items():
        (out / f"{part}.txt").write_text("".join(chosen))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds codenet-pairs, gcj and bigclonebench-sample")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    data, out = arguments.data, arguments.out
    for name, (file, language) in CODENET.items():
        split_codenet(read_clone_set(data / "codenet-pairs" / file, language), name, out)
    split_code_jam(read_clone_set(data / "gcj" / "programs.jsonl.gz", "java"), out)
    split_big_clone_bench(data / "bigclonebench-sample", out / "bigclonebench")


if __name__ == "__main__":
    main()
