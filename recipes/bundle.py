"""Write a trained model as the package ships it: 8-bit weights only.

    python recipes/bundle.py TRAINED OUT [--keep SHARE --start MODEL]

With --keep, the weights move back towards those that training started from. Tuning on docstrings wears away
what the warm start knew of other kinds of query, and such a blend gets some of it back.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

from flowsift.model.export import export_folder
from flowsift.training.encoder_task import Start

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trained")
    parser.add_argument("out", type=Path)
    parser.add_argument("--start")
    parser.add_argument("--keep", type=float, default=0)
    parser.add_argument("--token-slots", type=int)
    parser.add_argument("--node-slots", type=int)
    options = parser.parse_args()
    trained = Start.load(options.trained).reading(None, options.token_slots, options.node_slots)
    with torch.no_grad():
        for weight, old in zip(
            trained.network.parameters(), Start.load(options.start).network.parameters(), strict=True
        ):
            weight.lerp_(old, options.keep)
    trained.network.config = replace(trained.network.config, export_of="")
    options.out.mkdir(parents=True, exist_ok=True)
    export_folder(trained.network, trained.vocabulary, options.out)
