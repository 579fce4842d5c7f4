"""What data flow adds: two models on the same bugs, with the 95% interval of their difference.

    python benchmarks/misuse/ablation.py DATA WITH_GRAPH WITHOUT_GRAPH

Where each variable is defined once, its name already says which definition a use reads.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from flowsift.tasks.misuse import Detector
from flowsift.training.misuse.data import files_of, read_samples

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="GREAT's files or a corpus")
    parser.add_argument("models", nargs=2)
    options = parser.parse_args()
    samples = [one for one in read_samples(files_of(options.data, "test"), sys.maxsize) if one.bug]
    right = np.array(
        [
            [detector.point(reading).answer == bug for reading, bug in samples]
            for detector in map(Detector.load, options.models)
        ],
        float,
    )
    again = np.array([len(reading.definitions) > len(reading.variables) for reading, _ in samples])
    for name, chosen in {"all": slice(None), "each defined once": ~again, "one defined again": again}.items():
        first, second = 100 * right[:, chosen]
        gain = first - second
        margin = 1.96 * gain.std() / len(gain) ** 0.5
        shares = f"{first.mean():.1f}  {second.mean():.1f}"
        print(f"{name:18}{len(gain):6}  {shares}  {gain.mean():+.1f} ± {margin:.1f}")
