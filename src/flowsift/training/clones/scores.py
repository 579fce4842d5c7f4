"""How well probabilities fit a clone data set."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowsift.errors import FlowsiftError

_CALIBRATION_BINS = 10


def pair_scores(probabilities: ArrayLike, labels: ArrayLike, weights: ArrayLike = 1.0) -> dict[str, float]:
    """Of the clone class, at a probability over one half."""
    found, is_clone, weight = np.broadcast_arrays(probabilities, np.asarray(labels, np.bool_), weights)
    said, true, both = (
        float(weight[chosen].sum()) for chosen in (found > 0.5, is_clone, (found > 0.5) & is_clone)
    )
    bins = np.minimum(found * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return {
        "f1": 2 * both / (said + true) if both else 0.0,
        "precision": both / said if both else 0.0,
        "recall": both / true if both else 0.0,
        "calibration_error": float(
            np.abs(np.bincount(bins, weight * (found - is_clone))).sum() / weight.sum()
        ),
    }


def map_at_r(problems: Sequence[str], scores_of: Callable[[int], NDArray[np.floating]]) -> float:
    """Each program asks for the R others that solve its problem. `scores_of` scores one against all."""
    labels, sizes = np.array(problems), Counter(problems)
    precisions = []
    for query, problem in enumerate(problems):
        if others := sizes[problem] - 1:
            ranking = np.argsort(-scores_of(query), kind="stable")
            hits = labels[ranking[ranking != query][:others]] == problem
            precisions.append((hits * hits.cumsum() / np.arange(1, others + 1)).mean())
    if not precisions:
        raise FlowsiftError("no two programs have the same label, so there is nothing to find")
    return float(np.mean(precisions))
