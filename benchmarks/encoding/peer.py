"""Time sentence-transformers on a model folder. Runs in the peers' environment; speed.py calls it."""

import json
import sys
import time

import sentence_transformers
import torch

WAYS = {
    "fp32": {},
    "bf16": {"model_kwargs": {"dtype": torch.bfloat16}},
    "ONNX back end": {"backend": "onnx"},
}

if __name__ == "__main__":
    folder, slots, codes = sys.argv[1], int(sys.argv[2]), json.load(sys.stdin)
    rates = {}
    for way, options in WAYS.items():
        model = sentence_transformers.SentenceTransformer(folder, device="cpu", **options)
        model.max_seq_length = slots
        model.encode(codes[:16], batch_size=8)
        for batch in (8, 32):  # 32 is its default, and 8 pads less
            started = time.perf_counter()
            model.encode(codes, batch_size=batch)
            name = f"sentence-transformers {sentence_transformers.__version__}, {way}, batch {batch}"
            rates[name] = len(codes) / (time.perf_counter() - started)
    print(json.dumps(rates))
