"""Choose a profile model's few free numbers by logistic regression: its families, mix and offsets."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from flowsift.tasks.clones.profiles import Profile, products_by_family
from flowsift.tasks.clones.settings import CloneSettings, Mix
from flowsift.tasks.clones.traits import FAMILIES
from flowsift.training.clones.data import Pair

_PULL_TO_EQUAL = 0.02  # on the logs of the families' weights


class Sample(NamedTuple):
    """Labelled pairs with one offset. Its profiles come from a model whose families all weigh the same."""

    name: str
    profiles: Sequence[Profile]
    pairs: Sequence[Pair]
    importance: float = 1.0


class _Evidence(NamedTuple):
    products: Tensor  # pairs x 3 x families: first with second, and each with itself
    others: Tensor  # pairs x 4: what the other fields of `Mix` multiply
    is_clone: Tensor


def calibrate(settings: CloneSettings, samples: Sequence[Sample]) -> CloneSettings:
    """Clones and other pairs weigh the same, so a probability holds for even odds beforehand."""
    evidence = [_evidence(sample) for sample in samples]
    squares = torch.zeros(len(FAMILIES), requires_grad=True)  # the logs of the squared weights
    mix = torch.tensor(list(asdict(Mix()).values()), requires_grad=True)
    offsets = torch.full((len(samples),), -5.0, requires_grad=True)
    optimiser = torch.optim.LBFGS([squares, mix, offsets], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = _PULL_TO_EQUAL * squares.square().mean()
        for sample, (products, others, is_clone), offset in zip(samples, evidence, offsets, strict=True):
            shared, first, second = (products @ squares.exp()).unbind(1)
            log_odds = mix[0] * shared / (first * second + 1e-9).sqrt() + others @ mix[1:] + offset
            errors = softplus(-log_odds[is_clone]).mean() + softplus(log_odds[~is_clone]).mean()
            total = total + sample.importance * errors / 2
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return replace(
        settings,
        families=_named(FAMILIES, (squares / 2).exp()),
        mix=_named([field.name for field in fields(Mix)], mix),
        offsets=_named([sample.name for sample in samples], offsets),
    )


def _named(names: Sequence[str], values: Tensor) -> dict[str, float]:
    return {name: round(value, 3) for name, value in zip(names, values.tolist(), strict=True)}


def _evidence(sample: Sample) -> _Evidence:
    products, others = [], []
    for pair in sample.pairs:
        first, second = sample.profiles[pair.first], sample.profiles[pair.second]
        products.append(
            [products_by_family(*two) for two in ((first, second), (first, first), (second, second))]
        )
        cosines = (first.vector * second.vector).reshape(2, -1).sum(1)
        others.append([*cosines, abs(first.size - second.size), first.size + second.size])
    tables = (torch.from_numpy(np.array(table, np.float32)) for table in (products, others))
    return _Evidence(next(tables), next(tables), torch.tensor([pair.is_clone for pair in sample.pairs]))
