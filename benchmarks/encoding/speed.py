"""From source text to vectors, beside the original's way and sentence-transformers on the same weights.

    python benchmarks/encoding/speed.py FUNCTIONS.jsonl [--model NAME] [--count N] [--peer PYTHON]

Each row needs `code` and `language`. The original's way is transformers in fp32 with every input padded to
320 slots. It gets its inputs ready-made, while flowsift's time includes parsing, data flow and all windows.
sentence-transformers runs from source text too, and cuts it at one window. PYTHON has it installed.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper, save
from transformers import AutoModel

from flowsift import Encoder
from flowsift.model.checkpoints import save_network
from flowsift.model.inputs import pad
from flowsift.model.runtime import in_streams, open_session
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


def peer_rates(python, folder, codes):
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "RobertaTokenizerFast"}')
    command = [python, Path(__file__).with_name("peer.py"), folder, str(SLOTS)]
    return json.loads(subprocess.check_output(command, input=json.dumps(codes), text=True).splitlines()[-1])


def peak_operations(folder, size=1024):
    """8-bit operations a second on all cores, in a product of the size that suits the kernel best."""
    weights = numpy_helper.from_array(np.ones((size, size), np.int8), "weights")
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["in", "weights"], ["out"])],
        "product",
        [helper.make_tensor_value_info("in", TensorProto.UINT8, (size, size))],
        [helper.make_tensor_value_info("out", TensorProto.INT32, (size, size))],
        [weights],
    )
    save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10),
        folder / "peak.onnx",
    )
    session, feed = open_session(folder / "peak.onnx"), {"in": np.ones((size, size), np.uint8)}
    products, _ = rate(600, lambda: in_streams(lambda _: len(session.run(None, feed)), range(600)))
    return products * 2 * size**3


def operations(config, slots):
    """Of one window. The last layer does little more than project."""
    layer = 2 * slots * config.width * (4 * config.width + 2 * config.feed_forward + 2 * slots)
    return (config.layers - 1) * layer + 6 * slots * config.width**2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--count", type=int, default=256)
    parser.add_argument("--peer")
    options = parser.parse_args()
    rows = sample(read_examples([options.functions]), options.count)
    codes, languages = [row.code for row in rows], [row.language for row in rows]
    encoder, start = Encoder.load(options.model), Start.load(options.model)
    with tempfile.TemporaryDirectory() as folder:
        save_network(start.network, start.vocabulary, Path(folder))
        model = AutoModel.from_pretrained(folder, add_pooling_layer=False)
        peers = peer_rates(options.peer, Path(folder), codes) if options.peer else {}
        peak = peak_operations(Path(folder))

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
    for name, peer in peers.items():
        print(f"{name}: {peer:.1f}/s: {ours / peer:.1f}x")
    every = [
        one for row in rows for one in encoder.reader.windows(encoder.reader.code(row.code, row.language))
    ]
    done = sum(operations(encoder.config, len(window)) for window in every) * ours / len(rows)
    print(
        f"{len(every)} windows; {done / 1e9:.0f} of the processor's {peak / 1e9:.0f} GOP/s: {done / peak:.0%}"
    )
    print(f"cosine to fp32: mean {cosines.mean():.5f}, lowest {cosines.min():.5f}")


if __name__ == "__main__":
    main()
