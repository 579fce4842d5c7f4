"""Propose fixes for the Java methods of a file, where the model is sure of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from flowsift.errors import FlowsiftError
from flowsift.model.generation.generator import Candidate, Generator
from flowsift.model.generation.jobs import Job
from flowsift.predictors.subject import Question
from flowsift.reduction import Reduction
from flowsift.syntax import parse
from flowsift.tasks.generation.abstraction import abstract
from flowsift.tasks.generation.lines import replaced
from flowsift.tasks.generation.methods import Method, Skipped, candidates_for, is_one_method, methods_of
from flowsift.tasks.generation.patching import Patch, patch

_BEAM = 4  # only a candidate with most of the probability is ever proposed


@dataclass(frozen=True)
class Fix:
    source: Method
    code: str
    summary: str
    score: float  # the model's probability of this very fix


@dataclass(frozen=True)
class Refinement:
    code: str  # the whole file, with every fix made
    results: list[Fix]
    skipped: list[Skipped]
    methods: int  # that the model read


class _Choice(NamedTuple):
    patch: Patch  # with an empty summary, if the method is best left alone
    probability: float


@dataclass(frozen=True)
class Refiner:
    generator: Generator

    @classmethod
    def load(cls, model: str | Path | None = None) -> Self:
        """The bundled model, a folder from `flowsift train`, or a checkpoint of the original scripts."""
        generator = Generator.load(model)
        generator.require(Job.REFINE)
        return cls(generator)

    def refine(self, code: str, confidence: float | None = None, line: int | None = None) -> Refinement:
        """`confidence` is the least probability of a fix, if not the model's own. `line` picks a method."""
        least = self.generator.settings.confidence if confidence is None else confidence
        if not 0 <= least <= 1:
            raise FlowsiftError(f"the confidence is {least}; it must lie between 0 and 1")
        methods, skipped = methods_of(parse(code, "java"), line)
        fixes, read = [], 0
        for method, choice in zip(methods, self._choose([one.code for one in methods]), strict=True):
            if isinstance(choice, str):
                skipped.append(Skipped.of(method, choice))
                continue
            read += 1
            if choice.patch.summary and choice.probability >= least:
                fixes.append(Fix(method, *choice.patch, choice.probability))
        fixed = replaced(code, [(*fix.source.span, fix.code) for fix in fixes])
        return Refinement(fixed, fixes, sorted(skipped, key=lambda one: one.start_line), read)

    def explain(self, fix: Fix) -> Reduction:
        """The least of a method for which the same change is still the model's first choice."""

        def predict(programs: list[str]) -> list[str]:
            methods = [program for program in programs if is_one_method(program, "java")]
            choices = zip(methods, self._choose(methods), strict=True)
            summaries = {code: one.patch.summary for code, one in choices if not isinstance(one, str)}
            return [summaries.get(program, "") for program in programs]

        return Question(fix.source.code, "java", predict).reduce()

    def _choose(self, codes: Sequence[str]) -> list[_Choice | str]:
        """For each method the best candidate, or the reason why there is none."""
        read = self.generator.notation.read
        outcomes = candidates_for(
            self.generator, codes, lambda code: read(abstract(code).line, Job.REFINE), _BEAM
        )
        return [
            str(outcome) if isinstance(outcome, FlowsiftError) else _best(code, outcome)
            for code, outcome in zip(codes, outcomes, strict=True)
        ]


def _best(code: str, candidates: Sequence[Candidate]) -> _Choice | str:
    abstraction = abstract(code)
    for text, probability in candidates:
        if (patched := patch(abstraction, text)) and is_one_method(patched.code, "java"):
            return _Choice(patched, probability)
    return "no candidate parses"
