"""The alarms that a model raises on a source tree, and what it finds once bugs are planted there.

    python benchmarks/misuse/alarms.py TREE [--model M] [--size N]

Every alarm on the tree as it is counts as false. Each is printed, to be read.
"""

import argparse
import time
from pathlib import Path
from random import Random

from flowsift.index.walk import walk
from flowsift.syntax import language_of
from flowsift.tasks.misuse import Detector, find_misuse
from flowsift.training.datasets import sample
from flowsift.training.examples import file_examples
from flowsift.training.misuse.planting import hosts
from flowsift.training.misuse.scores import Scores

LOWER_THRESHOLDS = (0.99, 0.95, 0.9, 0.5)
LENGTHS = {"up to 48 slots": range(49), "49 to 192": range(49, 193), "over 192": range(193, 10**6)}


def python_functions(tree: Path) -> list[str]:
    files = [file for file in walk(tree.resolve()).files if language_of(file.path) == language_of("a.py")]
    return [example.code for file in files for example, _ in file_examples(file)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--size", type=int, default=4000, help="functions drawn to plant bugs in")
    options = parser.parse_args()
    detector = Detector.load(options.model)
    own = detector.settings.threshold

    started = time.process_time()
    report = find_misuse(options.tree, detector, threshold=min(LOWER_THRESHOLDS))
    seconds = time.process_time() - started
    for alarm in (alarm for alarm in report.results if alarm.score >= own):
        line = alarm.code.split("\n")[alarm.line - alarm.start_line].strip()
        print(f"{alarm.path}:{alarm.line} {alarm.found} -> {alarm.suggested} {alarm.score:.4f} | {line}")
    print(f"{report.functions:,} functions in {seconds:.1f} s of one core; {len(report.skipped)} skipped")

    random, chosen = Random(0), list(hosts(sample(python_functions(options.tree), options.size)))
    bugs = [host.planted(random) for host in chosen]
    answers = [detector.point(bug.reading) for bug in bugs]
    print(f"{len(bugs):,} planted bugs\nthreshold  alarms  per 500 functions  recall")
    for threshold in (own, *LOWER_THRESHOLDS):
        alarms = sum(alarm.score >= threshold for alarm in report.results)
        recall = Scores.of(bugs, answers, threshold).recall
        print(f"{threshold:9.4f}  {alarms:6}  {500 * alarms / report.functions:17.2f}  {recall:6.1%}")

    kinds = {name: [bug for bug in bugs if len(bug.reading.texts) in LENGTHS[name]] for name in LENGTHS}
    kinds["in a receiver or target"] = [
        host._replace(values=~host.values).planted(random) for host in chosen if not host.values.all()
    ]
    for name, samples in kinds.items():
        scores = Scores.of(samples, [detector.point(one.reading) for one in samples], own)
        print(f"{name}: {scores.located_and_repaired:.1%} of {scores.buggy:,}, recall {scores.recall:.1%}")


if __name__ == "__main__":
    main()
