"""Put a trained generation model into the package, and set how sure `refine` must be.

Usage: python recipes/bundle_generation.py TRAINED MATURE_JAVA OUT

MATURE_JAVA is a source tree that the model never trained on. A fix proposed there counts as a false alarm.
"""

import math
import sys
from dataclasses import replace
from pathlib import Path

from flowsift import Refiner
from flowsift.model.generation.storage import Model
from flowsift.text import read_text

ALARMS = 0.005  # a method; a quarter of what is promised, since projects differ by that much
LEAST_CONFIDENCE = 0.5


def main(trained: Path, mature: Path, out: Path) -> None:
    model = Model.load(trained)
    model.export(out)
    refiner = Refiner.load(out)
    found = [
        refiner.refine(read_text(file), LEAST_CONFIDENCE) for file in sorted(mature.rglob("*.java"))[::2]
    ]
    methods = sum(one.methods for one in found)
    scores = sorted((fix.score for one in found for fix in one.results), reverse=True)
    confidence = math.ceil(100 * [*scores[int(methods * ALARMS) :], LEAST_CONFIDENCE][0]) / 100
    replace(model.settings, confidence=confidence).save(out)
    print(
        f"confidence {confidence}: {sum(score >= confidence for score in scores)} fixes, {methods:,} methods"
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
