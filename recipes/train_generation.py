"""Train the bundled generation model: one network for both directions of translation, and for refinement.

Usage: python recipes/train_generation.py DATA CORPUS OUT [STEPS]

DATA holds CodeXGLUE's `translation`, `refinement/small` and `refinement/medium`; CORPUS is corpus.sh's.
"""

import sys
from pathlib import Path
from random import Random

from flowsift.cli.training.run import run_training
from flowsift.model.generation.jobs import Job
from flowsift.training.datasets import read_examples
from flowsift.training.generation.mirroring import mirror
from flowsift.training.generation.pairs import hold_out, read_pairs, thin_templates
from flowsift.training.generation.planting import SOUND, abstracted, plant
from flowsift.training.generation.task import GenerationTask, Start
from flowsift.training.loop import Schedule

STEPS, BATCH = 3100, 64
HELD_OUT = 400  # of each refinement size, whose training split could not be had


def main(data: Path, corpus: Path, out: Path, steps: int) -> None:
    pairs, valid = [], []
    for job in (Job.TO_CSHARP, Job.TO_JAVA):
        pairs += thin_templates(read_pairs(str(data / "translation"), "train", job))
        valid += read_pairs(str(data / "translation"), "valid", job)[:200]
    for size in ("small", "medium"):
        kept, held = hold_out(read_pairs(str(data / "refinement" / size), "valid", Job.REFINE), HELD_OUT)
        pairs += kept
        valid += held if size == "small" else []

    java = [one.code for one in read_examples([corpus / "train.jsonl"]) if one.language == "java"]
    Random(0).shuffle(java)
    fixed = [pair.target.split() for pair in pairs if pair.job is Job.REFINE]
    made = plant(abstracted(java), 40_000, sound=SOUND, seed=0) + plant(fixed, 8_000, sound=0, seed=0)
    made += [pair for code in java[:20_000] if len(code) < 700 for pair in mirror(code)]
    pairs += [pair._replace(weight=0.16) for pair in made]

    start = Start.scratch(pairs, layers=4, width=160, seed=0)
    task = GenerationTask(start, pairs, valid, BATCH, steps, seed=0)
    run_training(task, Schedule(steps, start.rate, 3, start.decay, start.muon), out, as_json=False)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), int(sys.argv[4]) if sys.argv[4:] else STEPS)
