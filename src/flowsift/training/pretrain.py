"""GraphCodeBERT's pre-training: masked words at every step, with edges and node alignment in turn."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, cross_entropy, gelu

from flowsift.errors import FlowsiftError
from flowsift.model.batches import device_of, groups
from flowsift.model.checkpoints import read_tensors, write_tensors
from flowsift.model.config import Config
from flowsift.model.inputs import END, Arrays, Node, Reading, Window
from flowsift.training import datasets, objectives
from flowsift.training.encoder_task import EncoderTask, Start
from flowsift.training.examples import Example
from flowsift.training.sampling import plan_batches
from flowsift.training.workers import worker_count

HEAD = "lm_head.safetensors"
LINK_SCALE = 6
_HIDE_LINKS = {"edges": objectives.hide_edges, "alignment": objectives.hide_alignment}


@dataclass(frozen=True)
class PretrainOptions:
    batch: int = 32
    seed: int = 0
    words: bool = True
    edges: bool = True
    alignment: bool = True


class Sample(NamedTuple):
    arrays: Arrays
    words: objectives.HiddenWords | None
    links: objectives.HiddenLinks | None


class Batch(NamedTuple):
    number: int
    link_objective: str | None
    samples: list[Sample]


class WordHead(nn.Module):
    """RoBERTa's, under its names. The output matrix is the word embeddings."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.dense = nn.Linear(config.width, config.width)
        self.layer_norm = nn.LayerNorm(config.width, config.norm_epsilon)
        self.bias = nn.Parameter(torch.zeros(config.vocabulary_size))

    @torch.no_grad()
    def start_from(self, embeddings: Tensor, sample: list[int]) -> None:
        """Guess each word at its frequency, so that a new head does not shake a trained encoder."""
        nn.init.eye_(self.dense.weight)
        nn.init.zeros_(self.dense.bias)
        self.layer_norm.weight.div_(embeddings.norm(dim=1).mean().clamp(min=1))
        self.bias.copy_((torch.tensor(sample).bincount(minlength=len(self.bias)) + 0.1).log())

    def forward(self, states: Tensor, embeddings: Tensor) -> Tensor:
        return nn.functional.linear(self.layer_norm(gelu(self.dense(states))), embeddings, self.bias)


class PretrainTask(EncoderTask):
    def __init__(
        self,
        start: Start,
        examples: Sequence[Example],
        valid: Sequence[Example],
        batches: int,
        options: PretrainOptions,
    ) -> None:
        if not valid:
            raise FlowsiftError("the validation data holds no functions; name another file with --valid")
        super().__init__(start, examples, (one.code for one in valid), tuned_for="")
        self.valid, self.options = valid, options
        self.facts = {"task": "pretrain", **asdict(options), **self.facts}
        self.link_objectives = [
            name for name in _HIDE_LINKS if getattr(options, name) and self.network.config.node_slots
        ]
        if not options.words and not self.link_objectives:
            raise FlowsiftError("every objective is switched off, so there is nothing to learn")
        self.head = WordHead(self.network.config)
        if stored := _stored_head(self.head, start.weights):
            self.head.load_state_dict(stored)
        else:
            words = [
                word for one in datasets.sample(examples, 5000) for word in self.reader.text(one.code).ids
            ]
            self.head.start_from(self.network.embeddings.words.weight, words)
        self.model = nn.ModuleList([self.network, self.head])
        self.plan = plan_batches(
            [example.language for example in examples], options.batch, batches, options.seed
        )

    def __getitem__(self, number: int) -> Batch:
        random = np.random.default_rng([self.options.seed, number])
        step = number // worker_count()
        links = self.link_objectives[step % len(self.link_objectives)] if self.link_objectives else None
        windows = [self._window(self.examples[index]) for index in self.plan[number]]
        return Batch(
            number, links, [self._hide(window, self.options.words, links, random) for window in windows]
        )

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        samples, states = zip(*self._states(batch.samples), strict=True)
        losses = {"words": cross_entropy(*self._predict_words(samples, states))} if self.options.words else {}
        if batch.link_objective:
            random = np.random.default_rng([self.options.seed, batch.number, 1])
            scores, labels = [], []
            for sample, state in zip(samples, states, strict=True):
                assert sample.links
                pairs, linked = objectives.sample_pairs(sample.links, random)
                scores.append(_link_scores(state[pairs[:, 0]], state[pairs[:, 1]]))
                labels.append(torch.from_numpy(linked).to(state))
            each = binary_cross_entropy_with_logits(torch.cat(scores), torch.cat(labels), reduction="none")
            losses[batch.link_objective] = each.sum() / max(len(each), 1)
        return losses

    def validate(self) -> dict[str, float]:
        random = np.random.default_rng(0)
        windows = [self._window(example) for example in self.valid]
        scores: dict[str, float] = {}
        details: dict[str, float] = {}
        if self.options.words:
            hidden = self._states([self._hide(window, True, None, random) for window in windows])
            predictions = (self._predict_words([sample], [state]) for sample, state in hidden)
            scores["words"] = (
                torch.cat([logits.argmax(1) == ids for logits, ids in predictions]).float().mean().item()
            )
        for name in self.link_objectives:
            samples = [self._hide(window, False, name, random) for window in windows]
            found = [(sample.links, state) for sample, state in self._states(samples) if sample.links]
            details |= _among_rivals(name, found)
            scores[name] = details[name]
            if name == "alignment":
                strict = [(objectives.without_bystanders(links), state) for links, state in found]
                details |= _among_rivals("strict alignment", strict)
        return {"mean accuracy": sum(scores.values()) / len(scores), **scores, **details}

    def save(self, folder: Path, step: int) -> None:
        super().save(folder, step)
        write_tensors(
            {f"lm_head.{name}": weight.cpu() for name, weight in self.head.state_dict().items()},
            folder / HEAD,
        )

    def _window(self, example: Example) -> Window:
        """<s> comment </s> code </s> nodes"""
        comment = [*self.reader.text(example.query).ids[: self.network.config.token_slots // 4], END]
        ids, nodes = self.reader.code(example.code, example.language)
        moved = [Node(start + len(comment), end + len(comment), sources) for start, end, sources in nodes]
        return self.reader.first_window(Reading(comment + ids, moved))

    def _hide(self, window: Window, words: bool, links: str | None, random: np.random.Generator) -> Sample:
        arrays = window.arrays()
        (mask_id,) = self.reader.vocabulary.sub_words("<mask>")
        return Sample(
            arrays,
            objectives.hide_words(window, arrays, mask_id, random) if words else None,
            _HIDE_LINKS[links](window, arrays, random) if links else None,
        )

    def _states(self, samples: Sequence[Sample]) -> Iterator[tuple[Sample, Tensor]]:
        for rows, (ids, positions, spans, visible) in groups(
            [one.arrays for one in samples], device_of(self.network)
        ):
            states = self.network.states(ids, positions, spans, visible).float()
            yield from zip((samples[row] for row in rows), states, strict=True)

    def _predict_words(self, samples: Sequence[Sample], states: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        hidden = [
            (sample.words, state) for sample, state in zip(samples, states, strict=True) if sample.words
        ]
        logits = self.head(
            torch.cat([state[words.slots] for words, state in hidden]), self.network.embeddings.words.weight
        )
        return logits, torch.from_numpy(np.concatenate([words.ids for words, _ in hidden])).to(logits.device)


def _link_scores(left: Tensor, right: Tensor) -> Tensor:
    """The paper's dot product, of states at a fixed length. As they come, the warm start's give logits near
    80, and the first steps would do nothing but shrink them."""
    return LINK_SCALE * cosine_similarity(left, right, dim=-1)


def _among_rivals(name: str, found: Sequence[tuple[objectives.HiddenLinks, Tensor]]) -> dict[str, float]:
    """Over nodes with right and wrong rivals: how often the best-scored is right, and a guess would be."""
    answers = []
    for links, states in found:
        for node, linked, rival in zip(links.drawn, links.linked, links.rival, strict=True):
            right = linked[rival]
            if right.any() and not right.all():
                best = int(_link_scores(states[node], states[np.flatnonzero(rival)]).argmax())
                answers.append((right[best], right.mean()))
    accuracy, chance = np.mean(answers or [(0, 0)], axis=0).tolist()
    return {name: accuracy, f"{name} by name": chance, f"{name} questions": len(answers)}


def _stored_head(head: WordHead, weights: Path | None) -> dict[str, Tensor] | None:
    if weights is None or weights.suffix == ".onnx":
        return None
    stored = read_tensors(weights.with_name(HEAD) if weights.with_name(HEAD).exists() else weights)
    found = {name: stored[f"lm_head.{name}"] for name in head.state_dict() if f"lm_head.{name}" in stored}
    return found if len(found) == len(head.state_dict()) else None
