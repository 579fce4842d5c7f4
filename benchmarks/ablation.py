"""Does the graph earn its place? The paper's ablation, at equal budget.

    python benchmarks/ablation.py CORPUS WORK_FOLDER [ARM ...]

Each arm pre-trains the warm start, tunes it for search, and is scored on the corpus's test projects, on the
code as it is and with its variables renamed. Finished stages are kept, so the run can be repeated to resume.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

from flowsift import Encoder
from flowsift.training.datasets import read_search_sets
from flowsift.training.ranking import estimate, rank_with

WARM_START = "ibm-granite/granite-embedding-30m-english"
COMMON = "--reading flowsift --token-slots 144 --validations 1"
PRETRAIN = "--batch 16 --steps 300 --rate 1.5e-4 --valid-size 100"
TUNE = "--batch 64 --steps 80 --rate 1.2e-4 --renamed 0.3 --valid-size 40"
POOL = 300  # functions of each language

# Node slots, and options for pre-training (None: tune the warm start directly).
ARMS = {
    "full": (32, ""),
    "no-edges": (32, "--no-edges"),
    "no-alignment": (32, "--no-alignment"),
    "no-flow": (0, ""),
    "tuned-only": (32, None),
    "tuned-only-no-flow": (0, None),
}


def train(task, corpus, start, out, options):
    if not (out / "history.json").exists():
        command = ["train", task, corpus, "--model", start, "-o", out, *f"{COMMON} {options}".split()]
        subprocess.run([sys.executable, "-m", "flowsift", *command], check=True)
    return out


def ranks_of(arm, corpus, work):
    """Reciprocal ranks: one row for the code as it is, and one for it renamed."""
    node_slots, pretraining = ARMS[arm]
    stored, start, slots = work / f"{arm}.npy", WARM_START, f"--node-slots {node_slots}"
    if not stored.exists():
        if pretraining is not None:
            start = train(
                "pretrain", corpus, start, work / f"{arm}-base", f"{PRETRAIN} {slots} {pretraining}"
            )
        encoder = Encoder.load(train("search", corpus, start, work / arm, f"{TUNE} {slots}"))
        sets = [one.sample(POOL) for one in read_search_sets(corpus / "test.jsonl")]
        views = sets, [one.renamed() for one in sets]
        np.save(stored, [np.concatenate([rank_with(encoder, one) for one in view]) for view in views])
    return np.load(stored)


if __name__ == "__main__":
    corpus, work = map(Path, sys.argv[1:3])
    ranks = {arm: ranks_of(arm, corpus, work) for arm in sys.argv[3:] or ARMS}
    print("| Arm | MRR | Renamed | Gain over no flow | Renamed |")
    for arm, own in ranks.items():
        control = ranks.get("no-flow" if ARMS[arm][1] is not None else "tuned-only-no-flow", own)
        print(f"| {arm} |", *(f"{estimate(row)} |" for row in (*own, *(own - control))), own.shape[1])
