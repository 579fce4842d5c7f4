"""Tune for search: among the functions of a batch, each query must pick its own."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from flowsift.errors import FlowsiftError
from flowsift.model.batches import vectors
from flowsift.model.inputs import Arrays
from flowsift.model.sketch import Sketcher
from flowsift.syntax.words import split_words
from flowsift.training.datasets import SearchSet
from flowsift.training.encoder_task import EncoderTask, Start
from flowsift.training.examples import Example
from flowsift.training.ranking import rank_by_vectors
from flowsift.training.rewriting import as_typed, rename_variables
from flowsift.training.sampling import plan_batches

SCALE = 50  # cosines alone are too close together for a softmax


@dataclass(frozen=True)
class SearchOptions:
    batch: int = 64
    seed: int = 0
    hard_negatives: bool = True  # fill a batch with pairs that resemble each other
    typed: float = 0.3  # the share of queries rewritten as people type them
    named: float = 0.1  # the share of pairs in which a function's name asks for its documented body
    renamed: float = 0.0  # the share of functions whose variables lose their names


class SearchTask(EncoderTask):
    def __init__(
        self,
        start: Start,
        pairs: Sequence[Example],
        valid: Sequence[SearchSet],
        batches: int,
        options: SearchOptions,
    ) -> None:
        if len(pairs) < 2:
            raise FlowsiftError(
                f"training for search needs two documented functions at the least; found {len(pairs)}"
            )
        validation = (text for one in valid for text in (one.name, *one.queries, *one.candidates))
        super().__init__(start, pairs, validation, tuned_for="search")
        self.model, self.valid, self.options = self.network, valid, options
        self.facts = {"task": "search", **asdict(options), **self.facts}
        sketches = (
            Sketcher.load().sketch([f"{pair.query} {pair.code}" for pair in pairs])
            if options.hard_negatives
            else None
        )
        self.plan = plan_batches(
            [pair.language for pair in pairs], options.batch, batches, options.seed, sketches
        )

    def __getitem__(self, number: int) -> tuple[list[Arrays], list[Arrays]]:
        random = Random(f"{self.options.seed} {number}")
        pairs = [self._varied(self.examples[index], random) for index in self.plan[number]]
        return [self._input(pair.query) for pair in pairs], [
            self._input(pair.code, pair.language) for pair in pairs
        ]

    def losses(self, batch: tuple[list[Arrays], list[Arrays]]) -> dict[str, Tensor]:
        queries, codes = (vectors(self.network, side) for side in batch)
        with torch.autocast(queries.device.type, enabled=False):
            scores = queries @ codes.T * (SCALE if self.network.config.pooling == "unit" else 1)
        own = torch.arange(len(scores), device=scores.device)
        return {"contrastive": (cross_entropy(scores, own) + cross_entropy(scores.T, own)) / 2}

    def validate(self) -> dict[str, float]:
        scores: dict[str, float] = {}
        for number, one in enumerate(self.valid, 1):
            name = f"{one.name} ({number})" if one.name in scores else one.name
            queries = vectors(self.network, [self._input(query) for query in one.queries])
            codes = vectors(self.network, [self._input(code, one.language) for code in one.candidates])
            scores[name] = float(
                rank_by_vectors(queries.cpu().numpy(), codes.cpu().numpy(), one.answers).mean()
            )
        return {"mean MRR": sum(scores.values()) / len(scores), **scores}

    def _input(self, text: str, language: str | None = None) -> Arrays:
        return self.reader.first_window(self.reader.code(text, language)).arrays()

    def _varied(self, pair: Example, random: Random) -> Example:
        words = split_words(pair.name)
        if pair.doc and len(words) > 1 and random.random() < self.options.named:
            # Real code keeps its documentation, and people ask for it in other words than that uses.
            pair = replace(pair, query=" ".join(words), code=pair.documented.replace(pair.name, "f"))
        if random.random() < self.options.typed:
            pair = replace(pair, query=as_typed(pair.query, pair.language, random))
        if random.random() < self.options.renamed:
            pair = replace(pair, code=rename_variables(pair.code, pair.language))
        return pair
