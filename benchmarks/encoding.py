"""From source text to vectors: flowsift beside the original's way, on the same weights.

    python benchmarks/encoding.py FUNCTIONS.jsonl [--model NAME] [--count N]

Each row needs `code` and `language`. The original's way is transformers in fp32 with every input padded to
320 slots. It gets its inputs ready-made, while flowsift's time includes parsing, data flow and all windows.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel

from flowsift import Encoder
from flowsift.model.checkpoints import save_network
from flowsift.model.inputs import pad
from flowsift.training.datasets import read_examples, sample
from flowsift.training.encoder_task import Start

SLOTS, BATCH = 320, 64


@torch.no_grad()
def the_originals_way(model, inputs):
    found = []
    for start in range(0, len(inputs), BATCH):
        ids, positions, spans, visible = map(torch.from_numpy, pad(inputs[start : start + BATCH], SLOTS))
        inside = ((torch.arange(SLOTS) >= spans[..., :1]) & (torch.arange(SLOTS) < spans[..., 1:])).float()
        embedded = inside @ model.embeddings.word_embeddings(ids) / inside.sum(-1, keepdim=True).clamp(min=1)
        mask = torch.where(visible, 0.0, -1e4)[:, None]
        found.append(model(inputs_embeds=embedded, position_ids=positions, attention_mask=mask)[0][:, 0])
    return torch.nn.functional.normalize(torch.cat(found)).numpy()


def rate(count, work):
    started = time.perf_counter()
    result = work()
    return count / (time.perf_counter() - started), result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--count", type=int, default=256)
    options = parser.parse_args()
    rows = sample(read_examples([options.functions]), options.count)
    codes, languages = [row.code for row in rows], [row.language for row in rows]
    encoder, start = Encoder.load(options.model), Start.load(options.model)
    with tempfile.TemporaryDirectory() as folder:
        save_network(start.network, start.vocabulary, Path(folder))
        model = AutoModel.from_pretrained(folder, add_pooling_layer=False)

    encoder.encode_code(["warm_up()"] * len(set(languages)), sorted(set(languages)))
    ours, _ = rate(len(rows), lambda: encoder.encode_code(codes, languages))
    windows = [encoder.reader.first_window(encoder.reader.code(row.code, row.language)) for row in rows]
    inputs = [window.arrays() for window in windows]
    the_originals_way(model, inputs[:2])
    theirs, exact = rate(len(rows), lambda: the_originals_way(model, inputs))
    cosines = (np.array([encoder.encode_window(window) for window in windows]) * exact).sum(axis=1)
    print(
        f"{len(rows)} functions, {np.mean([len(window) for window in windows]):.0f} slots in the first window"
    )
    print(f"flowsift {ours:.1f}/s, the original's way {theirs:.2f}/s: {ours / theirs:.1f}x")
    print(f"cosine to fp32: mean {cosines.mean():.5f}, lowest {cosines.min():.5f}")


if __name__ == "__main__":
    main()
