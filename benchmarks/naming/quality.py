"""A namer's scores on the test part of a corpus: in all, by project and by kind of method.

python benchmarks/naming/quality.py CORPUS [MODEL]
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np

from flowsift import Namer
from flowsift.model.naming.methods import first_method
from flowsift.syntax.words import split_words
from flowsift.training.examples import Example
from flowsift.training.naming.data import read_rows
from flowsift.training.naming.evaluation import guess_names
from flowsift.training.naming.scores import Guess, score_names


def kind_of(row: Example) -> str:
    first = split_words(row.name)[0]
    if row.name in ("toString", "equals", "hashCode"):
        return "toString, equals, hashCode"
    if first == "test" or "@Test" in row.code:
        return "tests"
    return "get, set, is" if first in ("get", "set", "is") else "all others"


def shows_its_name(row: Example) -> bool:
    """As a variable, in a string or after `super.`."""
    method = first_method(row.code, row.language)
    word = re.compile(rf"\b{re.escape(row.name)}\b")
    return any(word.search(leaf.text) for leaf in method.leaves if not leaf.hidden and row.name in leaf.text)


def margin(files: list[list[Guess]]) -> float:
    """Half of F1's 95% interval. Whole files are drawn, since the methods of one are alike."""
    random = Random(0)
    draws = ([one for file in random.choices(files, k=len(files)) for one in file] for _ in range(50))
    return 1.96 * float(np.std([score_names(draw).f1 for draw in draws]))


def print_row(title: str, guesses: list[Guess]) -> None:
    methods, *scores = score_names(guesses)
    print(f"| {title} | {methods:,} | {' | '.join(f'{score:.3f}' for score in scores)} |")


def main(corpus: str, model: str | None = None) -> None:
    left_out = Counter[str]()
    found = list(guess_names(Namer.load(model), read_rows([Path(corpus, "test.jsonl")], "java"), left_out))
    projects, kinds, files = (defaultdict(list) for _ in range(3))
    for row, guess in found:
        projects[row.project].append(guess)
        kinds[kind_of(row)].append(guess)
        files[row.project, row.path].append(guess)
    print("| | Methods | F1 | Precision | Recall | Accuracy | Top five |\n|---|---|---|---|---|---|---|")
    print_row("All", [guess for _, guess in found])
    for title, guesses in (*sorted(projects.items()), *sorted(kinds.items())):
        print_row(title, guesses)
    unseen = [guess for row, guess in found if not shows_its_name(row)]
    print_row("Name nowhere in what is read", unseen)
    print_row("Always `get`", [guess._replace(suggestions=["get"]) for _, guess in found])
    print(f"F1 of all is within {margin(list(files.values())):.3f}; left out: {dict(left_out)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
