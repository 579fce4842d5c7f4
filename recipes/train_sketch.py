"""Make the static vectors that shortlist code for the encoder.

    python recipes/train_sketch.py CORPUS MODEL OUT.safetensors

Each sub-word starts as the encoder's vector for it, cut to its main components and weighted by its rarity.
The table is then trained like the encoder, on queries and their functions.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn.functional import cross_entropy, embedding_bag, normalize

from flowsift.model.batches import vectors
from flowsift.model.inputs import END, START, Window
from flowsift.model.quantised import quantise_rows
from flowsift.model.sketch import bag
from flowsift.syntax.words import split_words
from flowsift.training.datasets import read_examples, read_search_sets
from flowsift.training.encoder_task import Start
from flowsift.training.ranking import rank_by_vectors
from flowsift.training.sampling import plan_batches

WIDTH, BATCH, STEPS, RATE, SCALE = 160, 512, 1200, 0.02, 15


def bags(texts):
    return [bag(split_words(text)) for text in texts]


def sketches(table, texts):
    ids, weights = (torch.from_numpy(np.concatenate(part)) for part in zip(*texts, strict=True))
    offsets = torch.tensor([0] + [len(text[0]) for text in texts[:-1]]).cumsum(0)
    return normalize(embedding_bag(ids, table, offsets, mode="sum", sparse=True, per_sample_weights=weights))


@torch.no_grad()
def distil(start, used, texts):
    with torch.autocast("cpu"):
        alone = vectors(start.network, [Window([START, word, END]).arrays() for word in used])
    alone -= alone.mean(0)
    main = torch.linalg.svd(alone, full_matrices=False).Vh[:WIDTH]
    table = torch.zeros(start.network.config.vocabulary_size, WIDTH)
    table[used] = normalize(alone @ main.T)
    frequency = torch.from_numpy(np.bincount(np.concatenate([ids for ids, _ in texts]), minlength=len(table)))
    return table * (len(texts) / (frequency + 20)).log()[:, None].clamp(min=0.1)


@torch.no_grad()
def validate(table, sets):
    sides = [(sketches(table, bags(one.queries)), sketches(table, bags(one.candidates))) for one in sets]
    ranks = [
        rank_by_vectors(q.numpy(), c.numpy(), one.answers) for (q, c), one in zip(sides, sets, strict=True)
    ]
    return np.mean([one.mean() for one in ranks])


def main(corpus, model, out):
    start = Start.load(model)
    pairs = [pair for pair in read_examples([corpus / "train.jsonl"]) if pair.query]
    valid = read_search_sets(corpus / "valid.jsonl")
    queries, codes = bags(pair.query for pair in pairs), bags(pair.code for pair in pairs)
    spellings = map(
        start.vocabulary.tokenizer.decode, [[word] for word in range(start.network.config.vocabulary_size)]
    )
    used = [
        word for word, text in enumerate(spellings) if split_words(text) == [text.strip()] or "\ufffd" in text
    ]

    table = distil(start, used, queries + codes).requires_grad_()
    print(f"distilled: MRR {validate(table, valid):.3f}", flush=True)
    optimiser = torch.optim.SparseAdam([table], RATE)
    for step, batch in enumerate(plan_batches([pair.language for pair in pairs], BATCH, STEPS, seed=0)):
        scores = (
            sketches(table, [queries[at] for at in batch]) @ sketches(table, [codes[at] for at in batch]).T
        )
        cross_entropy(scores * SCALE, torch.arange(len(batch))).backward()
        optimiser.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
        optimiser.step()
        optimiser.zero_grad()
    print(f"trained: MRR {validate(table, valid):.3f}")

    rows = torch.zeros(len(table), dtype=torch.int32)
    rows[used] = torch.arange(1, len(used) + 1, dtype=torch.int32)
    integers, scales = quantise_rows(torch.cat([torch.zeros(1, WIDTH), table.detach()[used]]))
    save_file({"rows": rows, "integers": integers, "scales": scales}, out, metadata={"format": "1"})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
