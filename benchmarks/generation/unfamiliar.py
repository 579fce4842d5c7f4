"""Translate methods of a project unlike the training data, and count those that keep what they must.

Usage: python benchmarks/generation/unfamiliar.py TREE csharp|java [COUNT [MODEL]]

The counts of literals and variables come from the parser, apart from the check that `translate` makes.
"""

import sys
from collections import Counter
from pathlib import Path
from random import Random

from flowsift import Translator
from flowsift.flow import data_flow
from flowsift.syntax import get_language, parse, tokens
from flowsift.tasks.generation.methods import Method, methods_of
from flowsift.tasks.generation.translate import job_for
from flowsift.text import read_text


def draw_methods(tree: Path, language: str, count: int) -> list[Method]:
    """Of four lines or more, so that accessors do not flatter the result."""
    files = sorted(tree.rglob(f"*{get_language(language).extensions[0]}"))
    methods = (one for file in files for one in methods_of(parse(read_text(file), language))[0])
    return Random(0).sample([one for one in methods if one.end_line - one.start_line >= 3], count)


def texts(code: str, language: str, *kinds: str) -> Counter[str]:
    return Counter(
        code[start:end] for start, end, kind in tokens(parse(code, language)) if kind.endswith(kinds)
    )


def uncalled_names(code: str, language: str) -> Counter[str]:
    """A method may share its name with a variable, and only the method's changes its case."""
    found = (token for token in tokens(parse(code, language)) if token.kind.endswith("identifier"))
    return Counter(code[start:end] for start, end, _ in found if not code.startswith("(", end))


def main(tree: Path, to: str, count: int = 50, model: str | None = None) -> None:
    translator, job, tally = Translator.load(model), job_for(to), Counter[str]()
    for method in draw_methods(tree, job.reads, int(count)):
        translation = translator.translate(method.code, to)
        tally.update(f"skipped: {one.reason.partition(':')[0]}" for one in translation.skipped)
        for one in translation.results:
            sides = (method.code, job.reads), (one.code, job.writes)
            before, after = (
                texts(*side, "string", "integer_literal", "real_literal", "point_literal") for side in sides
            )
            names = [uncalled_names(*side) for side in sides]
            variables = {node.name for node in data_flow(*sides[0]).nodes}
            keeps_variables = all(names[0][name] <= names[1][name] for name in variables)
            tally["parse"] += not parse(*sides[1]).has_errors
            tally["keep their literals"] += before == after
            tally["keep their variables"] += keeps_variables
            tally["keep both"] += before == after and keeps_variables
            tally["are marked for checking"] += any(one.doubts)
            tally["lose one unmarked"] += not (before == after and keeps_variables) and not any(one.doubts)
    print(f"{tree.name}, {count} methods:", ", ".join(f"{number} {what}" for what, number in tally.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
