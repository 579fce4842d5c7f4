"""Score the bundled model and two baselines on the parts that split.py wrote.

A split loses more unrelated pairs than clones, which would flatter F1. So the two classes are weighted back
to the proportion that the whole set has. The baselines get the threshold that is best for the scored pairs.
A model is scored at a probability of 0.5, and again after Bayes' rule has put in the set's share of clones.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from flowsift import Encoder
from flowsift.tasks.clones.loading import load_matcher
from flowsift.tasks.clones.matcher import Snippet
from flowsift.training.clones.data import CloneSet, read_clone_set
from flowsift.training.clones.scores import map_at_r, pair_scores

WARM_START = "ibm-granite/granite-embedding-30m-english"
RESAMPLES = 1000

Scorer = Callable[[list[tuple[int, int]]], np.ndarray]


def by_cosine(vectors: np.ndarray) -> Scorer:
    cosines = vectors @ vectors.T
    return lambda pairs: cosines[*np.array(pairs).T]


def tf_idf(snippets: list[Snippet]) -> Scorer:
    """Of words and symbols, with the rarities of the scored set itself."""
    counts = [Counter(re.findall(r"\w+|[^\w\s]", snippet.code.lower())) for snippet in snippets]
    holders = Counter(word for count in counts for word in count)
    columns = {word: column for column, word in enumerate(holders)}
    vectors = np.zeros((len(counts), len(columns)), np.float32)
    for vector, count in zip(vectors, counts, strict=True):
        for word, times in count.items():
            vector[columns[word]] = (1 + np.log(times)) * (
                1 + np.log((1 + len(counts)) / (1 + holders[word]))
            )
    return by_cosine(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def warm_start(snippets: list[Snippet]) -> Scorer:
    return by_cosine(Encoder.load(WARM_START).encode_text([snippet.code[:2000] for snippet in snippets]))


def model(name: str | None) -> Callable[[list[Snippet]], Scorer]:
    def scorer(snippets: list[Snippet]) -> Scorer:
        matcher = load_matcher(name)
        read = matcher.read(snippets)
        return lambda pairs: matcher.probabilities(read, pairs)

    return scorer


def judged(found: CloneSet, share: float, score: Scorer) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs' scores, labels and weights."""
    labels = np.array([pair.is_clone for pair in found.pairs])
    weights = np.where(labels, share / labels.mean(), (1 - share) / (1 - labels.mean()))
    return score([pair[:2] for pair in found.pairs]), labels, weights


def f1_at(cut: float, scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    return pair_scores(1.0 * (scores >= cut), labels, weights)["f1"]


def describe(found: CloneSet, share: float, score: Scorer, is_probability: bool) -> str:
    if not found.pairs:
        everyone = range(len(found.snippets))
        return f"MAP@R {map_at_r(found.problems, lambda one: score([(one, at) for at in everyone])):.3f}"
    scores, labels, weights = judged(found, share, score)
    if not is_probability:
        return f"F1 {max(f1_at(cut, scores, labels, weights) for cut in scores):.3f}"
    draws = np.random.default_rng(0).integers(len(labels), size=(RESAMPLES, len(labels)))
    low, high = np.percentile(
        [pair_scores(scores[at], labels[at], weights[at])["f1"] for at in draws], [2.5, 97.5]
    )
    even = pair_scores(scores, labels, np.where(labels, 1 / labels.mean(), 1 / (1 - labels.mean())))
    return (
        f"F1 {pair_scores(scores, labels, weights)['f1']:.3f} ({low:.2f} to {high:.2f}), "
        f"{f1_at(1 - share, scores, labels, weights):.3f} given the share of clones, "
        f"calibration error at even odds {even['calibration_error']:.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", type=Path)
    parser.add_argument("--part", choices=["scored", "tuning", "whole"], default="scored")
    parser.add_argument("--classifier", help="what `train clones` made of the split's bigclonebench folder")
    parser.add_argument("--no-baselines", action="store_true")
    arguments = parser.parse_args()
    files = sorted((arguments.split / arguments.part).iterdir())
    for file in files + [arguments.split / "bigclonebench" / "test.txt"] * (arguments.part == "scored"):
        found, is_big_clone_bench = read_clone_set(file, "java"), file.suffix == ".txt"
        whole = (
            [] if is_big_clone_bench else read_clone_set(arguments.split / "whole" / file.name, "java").pairs
        )
        share = float(np.mean([pair.is_clone for pair in whole])) if whole else 0.5
        baselines = {} if arguments.no_baselines else {"TF-IDF": tf_idf, "warm start": warm_start}
        models = {"bundled": model(None)}
        if is_big_clone_bench and arguments.classifier:
            models["trained"] = model(arguments.classifier)
        print(f"{file.parent.name}/{file.stem}: {len(found.snippets)} programs, {len(found.pairs)} pairs")
        for name, method in (baselines | models).items():
            print(f"  {name}: {describe(found, share, method(found.snippets), name in models)}", flush=True)


if __name__ == "__main__":
    main()
