"""How closely flowsift builds the original GraphCodeBERT's input, and computes its states.

python benchmarks/original_conformance.py CONFORMANCE_FOLDER
"""

import sys
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import torch

from flowsift.model.checkpoints import load_network
from flowsift.model.inputs import Node, Reading, windows
from flowsift.model.locate import locate
from flowsift.model.original_reading import encode_tokens, original_tokens, read_as_original
from flowsift.model.vocabulary import bundled_vocabulary
from flowsift.records import records
from flowsift.syntax import parse


def recorded_reading(row):
    sub_words = encode_tokens(row["tokens"], bundled_vocabulary())
    bounds = list(accumulate(map(len, sub_words), initial=0))
    ids = list(chain.from_iterable(sub_words))
    # A token can own several entries, and an edge means the last of them that fits into the input.
    room = 318 - min(len(ids), 318 - min(len(row["nodes"]), 64))
    last = {entry["token"]: at for at, entry in enumerate(row["nodes"][:room])}
    nodes = [
        Node(*bounds[entry["token"] : entry["token"] + 2], [last[at] for at in entry["from"] if at in last])
        for entry in row["nodes"]
    ]
    return Reading(ids, nodes)


@torch.no_grad()
def compare_inputs(rows):
    network = load_network(locate("FacebookAI/roberta-base"))
    equal, worst = 0, 0.0
    for row in rows:
        arrays = next(windows(recorded_reading(row), 256, 64)).arrays()
        seen = [[slot for start, end in ranges for slot in range(start, end)] for ranges in row["attention"]]
        equal += (
            arrays.ids.tolist() == row["input_ids"]
            and arrays.positions.tolist() == row["position_ids"]
            and [np.flatnonzero(line).tolist() for line in arrays.visible] == seen
        )
        state = network.states(*(torch.from_numpy(array)[None] for array in arrays), first_only=True)
        worst = max(worst, np.abs(state[0, 0, :32].numpy() - row["cls"]).max())
    print(f"inputs equal: {equal} of {len(rows)}; largest difference in the state: {worst:.1e}")


def compare_readings(rows):
    totals = defaultdict(Counter)
    for row in rows:
        parsed = parse(row["code"], row["language"])
        ours = [word.text for word in original_tokens(parsed)]
        blocks = SequenceMatcher(None, ours, row["tokens"], autojunk=False).get_matching_blocks()
        theirs_at = {mine + step: theirs + step for mine, theirs, size in blocks for step in range(size)}
        counts = Counter(
            functions=1, same=ours == row["tokens"], tokens=len(row["tokens"]), met=len(theirs_at)
        )
        if not row["reference_failed"]:
            starts = accumulate(map(len, encode_tokens(ours, bundled_vocabulary())), initial=0)
            token_at = {start: at for at, start in enumerate(starts)}
            nodes = read_as_original(parsed, bundled_vocabulary()).nodes
            mine, theirs = (
                {token_at[node.start] for node in nodes},
                {entry["token"] for entry in row["nodes"]},
            )
            counts.update(
                mine=len(mine), theirs=len(theirs), both=len(theirs & set(map(theirs_at.get, mine)))
            )
        for language in (row["language"], "all"):
            totals[language].update(counts)
    print("language: same token list | their tokens we have | our nodes they have | their nodes we have")
    for language, n in totals.items():
        shares = (
            n["same"] / n["functions"],
            n["met"] / n["tokens"],
            n["both"] / n["mine"],
            n["both"] / n["theirs"],
        )
        print(f"| {language} |", *(f"{share:.1%} |" for share in shares))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    compare_inputs([record.fields for record in records(folder / "reference-inputs.jsonl.gz")])
    compare_readings([record.fields for record in records(folder / "reference-graphs.jsonl.gz")])
