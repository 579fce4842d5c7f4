"""Train the bundled clone model on the pairs of clone_pairs.py, and calibrate it on other pairs."""

import argparse
import json
import shutil
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np

from flowsift.cli.training.run import run_training
from flowsift.tasks.clones.matcher import Snippet
from flowsift.tasks.clones.profiles import WEIGHTS, Bag, ProfileModel
from flowsift.tasks.clones.settings import ACROSS, OTHER
from flowsift.training.clones.calibration import Sample, calibrate
from flowsift.training.clones.copies import Copy
from flowsift.training.clones.data import Pair, read_clone_set
from flowsift.training.clones.profile_task import Copies, ProfileNetwork, ProfileTask
from flowsift.training.loop import Schedule

BATCH = 256
UNRELATED = 5000  # pairs for each sample
RIVAL_PLACES = [20, 400]  # The very nearest are often copies too.
LIBRARY_IMPORTANCE = 0.1  # Most namesakes do not do the same.


def read_copies(folder: Path, part: str) -> tuple[Copies, list[str]]:
    """With each function's language."""
    copies = [Copy(*row) for row in json.loads((folder / f"{part}.json").read_text())]
    snippets = [Snippet(*side) for copy in copies for side in (copy[1:3], copy[3:5])]
    read = Copies(list(map(Bag.of, snippets)), np.load(folder / f"{part}.npy"), [c.origin for c in copies])
    return read, [snippet.language for snippet in snippets]


def contest_sample(model: ProfileModel, name: str, file: Path) -> Sample:
    """The file's clones, and many more pairs of programs for different problems than it lists."""
    found = read_clone_set(file, "java")
    families, languages = found.families(), [snippet.language for snippet in found.snippets]
    clones = [pair for pair in found.pairs if pair.is_clone]
    placed = sorted({side for pair in clones for side in pair[:2]})
    others = [
        Pair(a, b, False)
        for a, b in combinations(placed, 2)
        if families[a] != families[b] and (languages[a] != languages[b]) == (name == ACROSS)
    ]
    return Sample(
        name, model.read(found.snippets), clones + Random(0).sample(others, min(UNRELATED, len(others)))
    )


def library_sample(model: ProfileModel, copies: Copies, languages: list[str]) -> Sample:
    """Each function beside its copy, and beside others that one part or another finds like it."""
    profiles = list(map(model.profile, languages, copies.bags, copies.vectors))
    pairs = [Pair(at, at + 1, True) for at in range(0, len(profiles), 2)]
    for part in np.hsplit(np.array([profile.vector for profile in profiles]), 2):
        cosines = part[::2] @ part[1::2].T
        np.fill_diagonal(cosines, -1)
        rivals = np.argsort(-cosines)[:, RIVAL_PLACES]
        pairs += [Pair(2 * at, 2 * int(rival) + 1, False) for at, row in enumerate(rivals) for rival in row]
    return Sample("libraries", profiles, pairs, LIBRARY_IMPORTANCE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="the folder that clone_pairs.py wrote")
    parser.add_argument("tuning", type=Path, help="the tuning part that benchmarks/clones/split.py wrote")
    parser.add_argument("work", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--start", type=Path, help="a profile model to train further")
    parser.add_argument("--steps", type=int, default=600)
    arguments = parser.parse_args()

    (train, _), (valid, languages) = (read_copies(arguments.pairs, part) for part in ("train", "valid"))
    network = ProfileNetwork.load(arguments.start) if arguments.start else ProfileNetwork.fresh(train)
    schedule = Schedule(arguments.steps, rate=3e-3)
    run_training(ProfileTask(network, train, valid, BATCH, schedule.batches), schedule, arguments.work, False)

    model = ProfileModel(arguments.work)
    files = {"java": "java", "python": "python", ACROSS: "java-ruby"}
    samples = [
        contest_sample(model, name, arguments.tuning / f"{file}.jsonl") for name, file in files.items()
    ]
    settings = calibrate(model.settings, [*samples, library_sample(model, valid, languages)])
    offsets = {name: settings.offsets[name] for name in files}
    offsets[OTHER] = round((offsets["java"] + offsets["python"]) / 2, 3)
    arguments.out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(arguments.work / WEIGHTS, arguments.out / WEIGHTS)
    replace(settings, offsets=offsets).save(arguments.out)


if __name__ == "__main__":
    main()
