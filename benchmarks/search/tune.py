"""Fit the ranking's weights, and score each repository with weights fitted on the other thirteen.

    python benchmarks/search/tune.py LABELS REPOSITORIES SCRATCH

The semble labels name files. So that finding the right function counts too, the fit also has queries
made of the same repositories' documentation. Those search all fourteen at once, as one large tree.
"""

import argparse
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from labelled import Case, Place, Suite, documentation_suite, ndcg, reciprocal_rank, semble_suites

from flowsift.index.catalog import Catalog
from flowsift.index.store import with_store
from flowsift.model.encoder import Encoder
from flowsift.tasks.search.query import Query
from flowsift.tasks.search.ranking import SHORTLIST, WEIGHTS, Candidates, assess, pick, rank

FIXED = ("definition", "verbatim")
DOCUMENTATION_QUERIES = 20  # for each repository, as many as it has labelled ones
DOCUMENTATION_WEIGHT = 0.3
RIDGE = 5e-4


class Sample(NamedTuple):
    repository: str
    case: Case
    candidates: Candidates

    @property
    def places(self) -> list[Place]:
        return [Place(p.path, p.chunk.start_line, p.chunk.end_line) for p in self.candidates.passages]

    @property
    def wants_function(self) -> bool:
        return self.case.category == "function"

    def score(self, weights: dict[str, float]) -> float:
        places = self.places
        hits = [places[ranked.row] for ranked in islice(rank(self.candidates, weights), 10)]
        return (reciprocal_rank if self.wants_function else ndcg)(hits, self.case.targets)


def samples_of(suite: Suite, encoder: Encoder) -> list[Sample]:
    def work(store):
        store.refresh()
        catalog = Catalog(store)
        return [
            Sample(suite.name, case, assess(pick(catalog, Query.read(case.query), SHORTLIST), encoder))
            for case in suite.cases
        ]

    return with_store(suite.root, work)


def fit(samples: list[Sample], without: str = "") -> dict[str, float]:
    """Newton's method on a softmax over the candidates. If labels name files, each file's best competes."""
    free = np.array([key not in FIXED and key.partition(".")[0] != without for key in WEIGHTS])
    weights = np.array([value * (key.partition(".")[0] != without) for key, value in WEIGHTS.items()])
    problems = [_problem(sample) for sample in samples]
    for _ in range(8):
        gradient, hessian = RIDGE * weights, RIDGE * np.eye(len(weights))
        for sample, (features, groups, relevant) in zip(samples, problems, strict=True):
            if not relevant:
                continue
            scores = features @ weights
            order = np.argsort(-scores)
            right = [rows[scores[rows].argmax()] for rows in relevant]
            rows = np.union1d(order[np.unique(groups[order], return_index=True)[1]], right)
            shares = np.exp(scores[rows] - scores.max())
            shares /= shares.sum()
            expected = shares @ features[rows]
            wanted = np.average(features[right], axis=0, weights=1 / np.arange(1, len(right) + 1))
            spread = features[rows] - expected
            importance = (DOCUMENTATION_WEIGHT if sample.wants_function else 1) / len(samples)
            gradient += importance * (expected - wanted)
            hessian += importance * (spread.T * shares) @ spread
        weights[free] -= 0.7 * np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
    return dict(zip(WEIGHTS, weights.tolist(), strict=True))


def _problem(sample: Sample) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    places = sample.places
    features = np.array([sample.candidates.features.get(key, np.zeros(len(places))) for key in WEIGHTS]).T
    groups = np.unique([str(p) if sample.wants_function else p.path for p in places], return_inverse=True)[1]
    relevant = [
        np.flatnonzero([target.overlaps(place) for place in places]) for target in sample.case.targets
    ]
    return features, groups, [rows for rows in relevant if len(rows)]


def report(title: str, samples: list[Sample], weights: dict[str, dict[str, float]]) -> None:
    """`weights` are by repository."""

    def average(wants_function: bool) -> float:
        chosen = [sample for sample in samples if sample.wants_function == wants_function]
        return mean(
            mean(sample.score(weights[name]) for sample in chosen if sample.repository == name)
            for name in {sample.repository for sample in chosen}
        )

    print(f"{title:28} NDCG@10 {average(False):.3f}   function MRR {average(True):.3f}", flush=True)


def collect(labels: Path, repositories: Path, scratch: Path) -> list[Sample]:
    encoder = Encoder.load()
    suites = list(semble_suites(labels, repositories))
    documented = [documentation_suite(s.root, scratch / s.name, DOCUMENTATION_QUERIES) for s in suites]
    samples = []
    for suite, copy in zip(suites, documented, strict=True):
        cases = [
            case._replace(
                targets=[target._replace(path=f"{suite.name}/{target.path}") for target in case.targets]
            )
            for case in copy.cases
        ]
        samples += samples_of(suite, encoder) + samples_of(
            Suite(suite.name, scratch.resolve(), cases), encoder
        )
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("labels", "repositories", "scratch"):
        parser.add_argument(name, type=Path)
    samples = collect(**vars(parser.parse_args()))
    names = {sample.repository for sample in samples}
    fitted = fit(samples)
    print({key: round(value, 2) for key, value in fitted.items()})
    report("as shipped", samples, dict.fromkeys(names, WEIGHTS))
    report("fitted on all", samples, dict.fromkeys(names, fitted))
    held_out = {name: fit([sample for sample in samples if sample.repository != name]) for name in names}
    report("each repository held out", samples, held_out)
    for signal in dict.fromkeys(key.partition(".")[0] for key in WEIGHTS):
        report(f"fitted without {signal}", samples, dict.fromkeys(names, fit(samples, signal)))


if __name__ == "__main__":
    main()
