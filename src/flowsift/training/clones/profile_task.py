"""Train the learned parts of a profile: among the functions of a batch, each must pick its own copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, normalize

from flowsift.model.checkpoints import write_tensors
from flowsift.model.quantised import quantise_rows
from flowsift.tasks.clones.matcher import Floats, read_arrays
from flowsift.tasks.clones.profiles import BUCKETS, RARITY_SCALE, WEIGHTS, Bag, rarity_weighted, rows_of
from flowsift.tasks.clones.settings import CloneSettings
from flowsift.training.sampling import plan_batches

WIDTH = 128
KNOWN_TRAITS = 16_000
RARITY_POWER = 0.7
SCALE = 15  # of the cosines, for the softmax
TRAIT_DROPOUT = 0.4


@dataclass(frozen=True)
class Copies:
    """Functions 2n and 2n + 1 do the same."""

    bags: Sequence[Bag]
    vectors: Floats  # the search model's
    origins: Sequence[str]  # of each pair


class Batch(NamedTuple):
    rows: Tensor
    offsets: Tensor
    weights: Tensor
    vectors: Tensor


class ProfileNetwork(nn.Module):
    def __init__(self, rarity: NDArray[np.uint8], known: NDArray[np.int32], search_width: int) -> None:
        super().__init__()
        self.rarity, self.known = rarity, known
        self.table = nn.EmbeddingBag(len(known), WIDTH, mode="sum")
        nn.init.normal_(self.table.weight, std=0.05)
        self.map = nn.Linear(search_width, WIDTH)

    @classmethod
    def fresh(cls, copies: Copies) -> "ProfileNetwork":
        ids, counts = np.unique(np.concatenate([bag.ids for bag in copies.bags]), return_counts=True)
        in_bucket = np.bincount(ids % BUCKETS, counts, BUCKETS)
        # Traits seen once or twice count as unseen: the difference is noise, and the file packs better.
        rarity = np.log(len(copies.bags) / in_bucket.clip(min=3)).clip(min=0) ** RARITY_POWER
        known = np.sort(ids[np.argsort(-counts, kind="stable")[:KNOWN_TRAITS]])
        network = cls(np.rint(rarity * RARITY_SCALE).astype(np.uint8), known, copies.vectors.shape[1])
        # The search vectors crowd around their mean, so the map starts as their whitening.
        vectors = torch.from_numpy(copies.vectors)
        _, spreads, axes = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
        with torch.no_grad():
            network.map.weight.copy_(axes[:WIDTH] * (spreads[0] / spreads[:WIDTH, None]).sqrt())
            network.map.bias.copy_(-network.map.weight @ vectors.mean(0))
        return network

    @classmethod
    def load(cls, folder: Path) -> "ProfileNetwork":
        stored = read_arrays(folder / WEIGHTS)
        network = cls(stored["rarity"], stored["known"], stored["map"].shape[1])
        table = stored["table"] * stored["scales"][:, None]
        weights = {"table.weight": table, "map.weight": stored["map"], "map.bias": stored["shift"]}
        network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
        return network

    def save(self, folder: Path) -> None:
        table, scales = quantise_rows(self.table.weight.detach().cpu())
        tensors = {
            "rarity": torch.from_numpy(self.rarity),
            "known": torch.from_numpy(self.known),
            "table": table,
            "scales": scales,
            "map": self.map.weight.detach().cpu(),
            "shift": self.map.bias.detach().cpu(),
        }
        write_tensors(tensors, folder / WEIGHTS)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        rows, offsets, weights, vectors = (part.to(self.map.weight.device) for part in batch)
        meaning = self.table(rows, offsets, dropout(weights, TRAIT_DROPOUT, self.training))
        return {"meaning": normalize(meaning), "wording": normalize(self.map(vectors))}


class ProfileTask:
    def __init__(
        self, network: ProfileNetwork, train: Copies, valid: Copies, batch: int, batches: int
    ) -> None:
        self.model, self._train, self._valid = network, train, valid
        self.facts: dict[str, Any] = {"task": "clones", "pairs": len(train.origins), "batch": batch}
        self._inputs = [self._input(bag) for bag in train.bags]
        # Each batch holds pairs of one origin that resemble each other.
        self._plan = plan_batches(train.origins, batch, batches, 0, train.vectors[::2])

    def __getitem__(self, number: int) -> Batch:
        chosen = np.add.outer(2 * self._plan[number], (0, 1)).ravel()
        return _batch([self._inputs[at] for at in chosen], self._train.vectors[chosen])

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        losses = {}
        with torch.autocast(self.model.map.weight.device.type, enabled=False):
            for name, vectors in self.model(batch).items():
                scores = (SCALE * vectors @ vectors.T).fill_diagonal_(-1e4)
                losses[name] = cross_entropy(scores, torch.arange(len(scores), device=scores.device) ^ 1)
        return losses

    def validate(self) -> dict[str, float]:
        """The mean reciprocal rank of each function's copy."""
        valid, scores = self._valid, {}
        for name, vectors in self.model(_batch(list(map(self._input, valid.bags)), valid.vectors)).items():
            cosines = (vectors[::2].float() @ vectors[1::2].float().T).float().cpu()
            reciprocals = 1 / (cosines >= cosines.diag()[:, None]).sum(1).numpy()
            for origin in sorted(set(valid.origins)):
                scores[f"{name}, {origin}"] = float(reciprocals[np.array(valid.origins) == origin].mean())
        return {"mean MRR": float(np.mean(list(scores.values()))), **scores}

    def save(self, folder: Path, step: int) -> None:
        self.model.save(folder)

    def finish(self, folder: Path) -> None:
        CloneSettings(kind="profile").save(folder)

    def _input(self, bag: Bag) -> tuple[NDArray[np.intp], Floats]:
        rows, is_known = rows_of(bag.ids, self.model.known)
        return rows, rarity_weighted(bag, self.model.rarity)[is_known]


def _batch(inputs: Sequence[tuple[NDArray[np.intp], Floats]], vectors: Floats) -> Batch:
    rows, weights = (np.concatenate(parts) for parts in zip(*inputs, strict=True))
    offsets = np.cumsum([0, *(len(one) for one, _ in inputs[:-1])])
    return Batch(*map(torch.from_numpy, (rows, offsets, weights, vectors)))
