"""Plant disguised copies of a project's own functions in it, and see who finds them."""

import argparse
import json
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import disguises

import flowsift
from flowsift.index.walk import NotSearchableError, walk
from flowsift.syntax import functions, get_language, parse, tokens

COPIES = 15  # of each kind, in each project
LINES, LEAST_TOKENS = range(8, 61), 50
KINDS = {"renamed": disguises.renamed, "edited": disguises.edited, "rewritten": disguises.rewritten}
FRAMES = {
    "java": "class Copy {{\n{}\n}}\n",
    "php": "<?php\nclass Copy {{\n{}\n}}\n",
    "go": "package planted\n\n{}\n",
}
JSCPD = {
    "jscpd --similarity": ["--similarity"],
    "jscpd, loosest": [
        "--similarity=0.7",
        "--ignore-identifiers",
        "--ignore-literals",
        "--max-gap-lines",
        "3",
    ],
}
_NOT_SOURCE = re.compile(r"(?i)(^|[/_.-])(tests?|specs?|examples?|benchmarks?|dist|docs?)([/_.-]|$)|Test\.")


class Place(NamedTuple):
    path: str
    start_line: int
    end_line: int

    def overlaps(self, other: "Place") -> bool:
        return (
            self.path == other.path
            and self.start_line <= other.end_line
            and other.start_line <= self.end_line
        )


class Plant(NamedTuple):
    kind: str
    original: Place
    copy: Place


def originals(tree: Path) -> Iterator[tuple[Place, str, str]]:
    for file in walk(tree).files:
        if file.language in disguises.DIALECTS and not _NOT_SOURCE.search(file.path):
            try:
                source = file.read()
            except NotSearchableError:
                continue
            parsed = parse(source, file.language, whole_file=True)
            for function in functions(parsed):
                first, last = (parsed.position(at)[0] for at in function.span)
                code = "\n".join(source.split("\n")[first - 1 : last])
                if last - first + 1 not in LINES or (alone := parse(code, file.language)).has_errors:
                    continue
                size = sum(token.kind != "comment" for token in tokens(alone))
                if size >= LEAST_TOKENS and [one.name for one in functions(alone)[:1]] == [function.name]:
                    yield Place(file.path, first, last), code, file.language


def write_copy(tree: Path, name: str, code: str, language: str) -> Place:
    frame = FRAMES.get(language, "{}\n")
    if language == "python" and code[0].isspace():
        frame = "class Copy:\n{}\n"
    elif language == "javascript" and (before := parse(code, language).frame).before:
        frame = before.before.replace("{", "{{") + "{}" + before.after.replace("}", "}}")
    path = f"planted/{name}{get_language(language).extensions[0]}"
    (tree / "planted").mkdir(exist_ok=True)
    (tree / path).write_text(text := frame.format(code), encoding="utf-8")
    return Place(path, 1, text.count("\n") + 1)


def plant(tree: Path) -> Iterator[Plant]:
    random = Random(tree.name)
    waiting = list(originals(tree))
    random.shuffle(waiting)
    for kind, disguise in reversed(KINDS.items()):  # Rewriting is choosiest, so it goes first.
        planted = 0
        for original in list(waiting):
            place, code, language = original
            if planted < COPIES and (copy := disguise(code, language, random)):
                waiting.remove(original)
                planted += 1
                yield Plant(kind, place, write_copy(tree, f"{kind}{planted}", copy, language))


def plant_pairs(tree: Path, file: Path) -> Iterator[Plant]:
    """The file has pairs of functions, each under a line such as "--- python"."""
    parts = re.split(r"^--- (\w+)\n", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
    sides = [
        write_copy(tree, f"anew{at}", parts[at + 1].strip(), parts[at]) for at in range(0, len(parts), 2)
    ]
    for first, second in zip(sides[::2], sides[1::2], strict=True):
        is_ported = Path(first.path).suffix != Path(second.path).suffix
        yield Plant("ported" if is_ported else "written anew", first, second)


def by_flowsift(tree: Path, quick: bool) -> list[list[Place]]:
    groups = flowsift.find_clones(tree, quick=quick).groups
    return [[Place(one.path, one.start_line, one.end_line) for one in group.members] for group in groups]


def by_jscpd(tree: Path, program: str, options: list[str]) -> list[list[Place]]:
    """It reports pairs, and of many copies not all. So a place is grouped with all that it is paired with."""
    out = tree.with_name("jscpd-report")
    command = [program, tree, "--silent", "--absolute", "--reporters", "json", "--output", out, *options]
    subprocess.run(command, check=True, capture_output=True)
    partners = defaultdict(list)
    for pair in json.loads((out / "jscpd-report.json").read_text())["duplicates"]:
        first, second = (
            Place(Path(side["name"]).relative_to(tree).as_posix(), side["start"], side["end"])
            for side in (pair["firstFile"], pair["secondFile"])
        )
        partners[first].append(second)
        partners[second].append(first)
    return [[place, *others] for place, others in partners.items()]


def is_found(one: Plant, groups: list[list[Place]]) -> bool:
    return any(
        any(map(one.copy.overlaps, group)) and any(map(one.original.overlaps, group)) for group in groups
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the projects' copies")
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--jscpd", help="the program")
    parser.add_argument("--pairs", type=Path, help="pairs to plant in the first project")
    arguments = parser.parse_args()
    planted: Counter[str] = Counter()
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for project in arguments.projects:
        tree = arguments.work.resolve() / project.name
        if not tree.exists():
            shutil.copytree(project, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        shutil.rmtree(tree / "planted", ignore_errors=True)
        plants = list(plant(tree))
        if arguments.pairs and project == arguments.projects[0]:
            plants += plant_pairs(tree, arguments.pairs)
        planted.update(one.kind for one in plants)
        groups = {"flowsift": by_flowsift(tree, False), "flowsift --quick": by_flowsift(tree, True)}
        if arguments.jscpd:
            groups |= {name: by_jscpd(tree, arguments.jscpd, options) for name, options in JSCPD.items()}
        for tool, reported in groups.items():
            found[tool].update(one.kind for one in plants if is_found(one, reported))
        missed = [one.copy.path for one in plants if not is_found(one, groups["flowsift"])]
        print(f"{project.name}: flowsift missed {' '.join(missed) or 'none'}", flush=True)
    print("|  |", " | ".join(f"{kind} ({count})" for kind, count in planted.items()), "| Missed |")
    for tool, counts in found.items():
        shares = " | ".join(f"{counts[kind] / count:.1%}" for kind, count in planted.items())
        print(f"| {tool} | {shares} | {planted.total() - counts.total()} |")


if __name__ == "__main__":
    main()
