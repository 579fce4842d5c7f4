"""How often `refine` speaks up on mature code, and how many bugs planted in that code it takes out.

Usage: python benchmarks/generation/restraint.py TREE...
"""

import sys
from collections import Counter
from pathlib import Path
from random import Random

from flowsift import Refiner
from flowsift.syntax import parse
from flowsift.tasks.generation.abstraction import abstract
from flowsift.tasks.generation.methods import methods_of
from flowsift.text import read_text
from flowsift.training.generation.planting import abstracted, plant

PLANTED = 400


def main(trees: list[Path]) -> None:
    refiner = Refiner.load()
    for tree in trees:
        files = [
            read_text(file)
            for file in sorted(tree.rglob("*.java"))
            if "test" not in file.relative_to(tree).parts
        ]
        found = [refiner.refine(code) for code in files]
        methods, fixes = sum(one.methods for one in found), sum(len(one.results) for one in found)
        skipped = sum(len(one.skipped) for one in found)
        print(f"{tree.name}: {fixes} fixes in {methods:,} methods ({fixes / methods:.2%}); {skipped} skipped")

        codes = [one.code for code in files for one in methods_of(parse(code, "java"))[0]]
        tally = Counter[str]()
        for pair in plant(abstracted(Random(0).sample(codes, min(len(codes), 1000))), PLANTED, 0, seed=0):
            fix = refiner.refine(pair.source).results
            tally[
                "no fix" if not fix else "right" if abstract(fix[0].code).line == pair.target else "wrong"
            ] += 1
        print(f"{tree.name}, {tally.total()} planted bugs: {dict(tally)}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
