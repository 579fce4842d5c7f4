"""Draw the pairs that the bundled clone model learns from, and encode them once."""

import argparse
import json
from pathlib import Path
from random import Random

import numpy as np

from flowsift import Encoder
from flowsift.training.clones.copies import SIZES, namesakes, ports, restructured
from flowsift.training.datasets import read_examples

RESTRUCTURED = {"train": 3000, "valid": 400}
MOST_NAMESAKES = 12_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("translation", type=Path, help="CodeXGLUE's folder of Java and C# methods")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    encoder = Encoder.load()
    for part, count in RESTRUCTURED.items():
        random = Random(0)
        # Few names recur within the validation projects alone, so the corpus's test projects join them.
        parts = ["train"] if part == "train" else ["valid", "test"]
        examples = read_examples([arguments.corpus / f"{name}.jsonl" for name in parts])
        found = list(namesakes(examples, random))
        copies = random.sample(found, min(len(found), MOST_NAMESAKES))
        sides = (arguments.translation / f"{part}.java-cs.txt.{ending}" for ending in ("java", "cs"))
        copies += ports(*(side.read_text(encoding="utf-8").strip().split("\n") for side in sides))
        fitting = [example for example in examples if len(example.code) in SIZES]
        copies += [restructured(example, random) for example in random.sample(fitting, count)]
        del examples, fitting
        print(part, len(copies), "pairs", flush=True)
        (arguments.out / f"{part}.json").write_text(json.dumps(copies))
        codes = [code for copy in copies for code in (copy.first, copy.second)]
        languages = [name for copy in copies for name in (copy.first_language, copy.second_language)]
        np.save(arguments.out / f"{part}.npy", encoder.encode_code(codes, languages))


if __name__ == "__main__":
    main()
