"""Train the paper's pair classifier.

Encoding a function costs a thousand times what the head does. So a step learns from every pair among its
functions whose label follows from the data, not only from the pairs that it drew.
"""

from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils import parametrize

from flowsift.errors import FlowsiftError
from flowsift.model.batches import vectors
from flowsift.model.clones.classifier import PairHead, for_pairs, load_head
from flowsift.model.inputs import Arrays, Window
from flowsift.tasks.clones.classifier import pair_window
from flowsift.tasks.clones.matcher import Snippet
from flowsift.tasks.clones.settings import OTHER, CloneSettings
from flowsift.training.clones.data import CloneSet, Pair
from flowsift.training.clones.scores import pair_scores
from flowsift.training.encoder_task import EncoderTask, Start
from flowsift.training.examples import Example
from flowsift.training.loop import Schedule
from flowsift.training.sampling import plan_batches

NEW_HEAD_RATE = 3e-3  # At the encoder's rate, a head from scratch would need many thousands of steps.

_FUNCTIONS_AT_ONCE = 256


@dataclass(frozen=True)
class PairOptions:
    batch: int = 16
    seed: int = 0
    implied_pairs: bool = True


class Batch(NamedTuple):
    inputs: list[Arrays]
    pairs: dict[str, list[Pair]]  # among the inputs: those that were drawn, and those that they imply


class PairTask(EncoderTask):
    def __init__(
        self,
        start: Start,
        settings: CloneSettings,
        train: CloneSet,
        valid: CloneSet,
        schedule: Schedule,
        options: PairOptions,
    ) -> None:
        for name, part in (("training", train), ("validation", valid)):
            if len({pair.is_clone for pair in part.pairs}) < 2:
                raise FlowsiftError(
                    f"the {name} data needs both kinds of pair, with label 1 and with label 0"
                )
        for_pairs(start.network)
        examples = [Example(one.language, one.code) for one in train.snippets]
        super().__init__(start, examples, (one.code for one in valid.snippets), tuned_for="clones")
        self.settings, self._train, self._valid, self._options = settings, train, valid, options
        head = load_head(start.weights) if start.weights else None
        pace = max(NEW_HEAD_RATE / (schedule.rate or 1), 1)
        self.head = head or _new_head(self.network.config.width, pace, options.seed)
        self._is_guessing = head is None
        self.model = nn.ModuleDict({"network": self.network, "head": self.head})
        slots = {"token slots": settings.token_slots, "node slots": settings.node_slots}
        self.facts = {"task": "clones", "pairs": len(train.pairs), **asdict(options), **self.facts, **slots}
        self._plan = plan_batches([""] * len(train.pairs), options.batch, schedule.batches, options.seed)
        self._labels = ImpliedLabels(train)
        self._window = cache(self._read)

    def __getitem__(self, number: int) -> Batch:
        drawn = [self._train.pairs[at] for at in self._plan[number]]
        functions = sorted({side for pair in drawn for side in pair[:2]})
        rows = {function: row for row, function in enumerate(functions)}
        pairs = {"drawn": [Pair(rows[first], rows[second], label) for first, second, label in drawn]}
        if self._options.implied_pairs:
            labelled = ((a, b, self._labels.of(a, b)) for a, b in combinations(functions, 2))
            pairs["implied"] = [
                Pair(rows[a], rows[b], label) for a, b, label in labelled if label is not None
            ]
        return Batch([self._window(self._train.snippets[at]).arrays() for at in functions], pairs)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        self._is_guessing = False
        states, losses = vectors(self.network, batch.inputs), {}
        for name, pairs in batch.pairs.items():
            if pairs:
                labels = torch.tensor([int(pair.is_clone) for pair in pairs] * 2, device=states.device)
                # Implied pairs come in no natural proportion, so there each class weighs the same.
                weights = 1 / labels.bincount(minlength=2).clamp(min=1) if name == "implied" else None
                losses[name] = cross_entropy(self._both_orders(states, pairs).flatten(0, 1), labels, weights)
        return losses

    def validate(self) -> dict[str, float]:
        snippets, pairs = self._valid.snippets, self._valid.pairs
        parts = (snippets[at : at + _FUNCTIONS_AT_ONCE] for at in range(0, len(snippets), _FUNCTIONS_AT_ONCE))
        states = torch.cat(
            [vectors(self.network, [self._window(one).arrays() for one in part]) for part in parts]
        )
        self._log_odds = self._both_orders(states, pairs).diff()[..., 0].cpu()
        if self._is_guessing:  # By luck it could outscore a short training, and be kept.
            self._log_odds.zero_()
        scores = pair_scores(self._log_odds.sigmoid().mean(0).numpy(), [pair.is_clone for pair in pairs])
        return {name.replace("f1", "F1"): scores[name] for name in ("f1", "precision", "recall")}

    def save(self, folder: Path, step: int) -> None:
        super().save(folder, step)
        self.head.save(folder)
        scale, offset = _platt(self._log_odds, torch.tensor([pair.is_clone for pair in self._valid.pairs]))
        replace(self.settings, scale=scale, offsets={OTHER: offset}).save(folder)

    def _read(self, snippet: Snippet) -> Window:
        return pair_window(self.reader, snippet, self.settings)

    def _both_orders(self, states: Tensor, pairs: list[Pair]) -> Tensor:
        """Logits, 2 x pairs x 2."""
        sides = states[torch.tensor([pair[:2] for pair in pairs]).T]
        logits: Tensor = self.head(sides, sides.flip(0)).float()
        return logits


class ImpliedLabels:
    """A clone of a clone is a clone, and what differs from a function differs from its clones.

    Where the data contradicts that, nothing is concluded.
    """

    def __init__(self, data: CloneSet) -> None:
        families = self._families = data.families()
        self._apart = {frozenset((families[a], families[b])) for a, b, is_clone in data.pairs if not is_clone}

    def of(self, first: int, second: int) -> bool | None:
        families = frozenset((self._families[first], self._families[second]))
        if any(frozenset([family]) in self._apart for family in families):
            return None
        return True if len(families) == 1 else False if families in self._apart else None


class _Magnified(nn.Module):
    """Adam moves every weight about equally far, so a weight that is stored small learns fast."""

    def __init__(self, pace: float) -> None:
        super().__init__()
        self.pace = pace

    def forward(self, stored: Tensor) -> Tensor:
        return stored * self.pace

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight / self.pace


def _new_head(width: int, pace: float, seed: int) -> PairHead:
    torch.manual_seed(seed)
    head = PairHead(width)
    for layer in (head.dense, head.out_proj):
        for name in ("weight", "bias"):
            parametrize.register_parametrization(layer, name, _Magnified(pace))
    return head


@torch.enable_grad()
def _platt(log_odds: Tensor, is_clone: Tensor) -> tuple[float, float]:
    """The scale and offset that make the probabilities fit the labels. Soft labels keep the scale finite."""
    clones, others = is_clone.sum(), (~is_clone).sum()
    targets = torch.where(is_clone, (clones + 1) / (clones + 2), 1 / (others + 2)).expand_as(log_odds)
    fitted = torch.zeros(2, requires_grad=True)
    optimiser = torch.optim.LBFGS([fitted], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        error = binary_cross_entropy_with_logits(fitted[0].exp() * log_odds + fitted[1], targets)
        error.backward()  # type: ignore[no-untyped-call]
        return error

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return float(np.exp(fitted[0].item())), fitted[1].item()
