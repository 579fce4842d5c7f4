"""Translate the methods of a file between Java and C#, and leave the rest of it in place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from flowsift.errors import FlowsiftError
from flowsift.model.generation.generator import BEAM, Candidate, Generator
from flowsift.model.generation.jobs import Job
from flowsift.predictors.subject import Question
from flowsift.reduction import Reduction
from flowsift.syntax import functions, get_language, parse
from flowsift.tasks.generation.fidelity import TOKEN, differences
from flowsift.tasks.generation.layout import MARK, lay_out
from flowsift.tasks.generation.lines import flatten, replaced
from flowsift.tasks.generation.lowering import lowered
from flowsift.tasks.generation.methods import Method, Skipped, candidates_for, is_one_method, methods_of
from flowsift.tasks.generation.pitfalls import pitfalls
from flowsift.tasks.generation.remainder import Left, remainder

_DOUBT = 3.0  # what one difference from the source costs a candidate, in log-probability


class Doubts(NamedTuple):
    """Names, literals, operators and keywords that a reader should look at."""

    lost: list[str]
    added: list[str]
    suspect: list[str]

    def __str__(self) -> str:
        found = (f"{name} {' '.join(words)}" for name, words in self._asdict().items() if words)
        return " ".join("; ".join(found).split())


@dataclass(frozen=True)
class Translated:
    source: Method
    job: Job
    code: str
    score: float  # the model's probability of this very text
    doubts: Doubts

    def has(self, part: str) -> bool:
        return _contains(flatten(parse(self.code, self.job.writes)), part)


@dataclass(frozen=True)
class Translation:
    code: str  # the whole file
    results: list[Translated]
    skipped: list[Skipped]
    left: list[Left]


class _Choice(NamedTuple):
    candidate: Candidate
    doubts: Doubts


@dataclass(frozen=True)
class Translator:
    generator: Generator

    @classmethod
    def load(cls, model: str | Path | None = None) -> Self:
        """The bundled model, a folder from `flowsift train`, or a checkpoint of the original scripts."""
        return cls(Generator.load(model))

    def translate(self, code: str, to: str, line: int | None = None) -> Translation:
        """`code` is a whole file or bare methods, and `to` is "csharp" or "java". `line` picks one method."""
        job = job_for(to)
        self.generator.require(job)
        parsed = parse(code, job.reads)
        methods, skipped = methods_of(parsed, line)
        results = []
        for method, choice in zip(methods, self._choose([one.code for one in methods], job), strict=True):
            if isinstance(choice, str):
                skipped.append(Skipped.of(method, choice))
                continue
            text = lay_out(
                parse(choice.candidate.text, job.writes), parse(method.code, job.reads), method.indent
            )
            results.append(Translated(method, job, text, choice.candidate.probability, choice.doubts))
        if line is not None:
            return Translation(
                "".join(f"{one.source.indent}{_marked(one)}\n" for one in results), results, skipped, []
            )

        found = {function.span.start: function for function in functions(parsed)}
        reasons = {(one.name, one.start_line): one.reason for one in skipped}
        left = remainder(parsed, set(found))
        marks = {one.start: f"not translated: {_counted(one)}" for one in left}
        for start, function in found.items():
            if reason := reasons.get((function.name, parsed.position(start)[0])):
                marks[start] = f"not translated: {function.name} ({reason})"
        changes = [(start, start, _mark(code, start, text)) for start, text in marks.items()]
        changes += [(*one.source.span, _marked(one)) for one in results]
        skipped.sort(key=lambda one: one.start_line)
        return Translation(replaced(code, changes), results, skipped, left)

    def explain(self, translated: Translated, part: str | None = None) -> Reduction:
        """The least of a method whose translation still has `part`; by default, the translation's name."""
        job = translated.job
        wanted = part or functions(parse(translated.code, job.writes))[0].name
        if not translated.has(wanted):
            raise FlowsiftError(f"the translation of {translated.source.name} has no {wanted!r}")

        def predict(programs: list[str]) -> list[str]:
            methods = [program for program in programs if is_one_method(program, job.reads)]
            choices = zip(methods, self._choose(methods, job), strict=True)
            kept = {
                code
                for code, one in choices
                if not isinstance(one, str) and _contains(one.candidate.text, wanted)
            }
            return [wanted if program in kept else "" for program in programs]

        return Question(translated.source.code, job.reads, predict).reduce()

    def _choose(self, codes: Sequence[str], job: Job) -> list[_Choice | str]:
        """For each method the best candidate, or the reason why there is none."""
        read = self.generator.notation.read
        outcomes = candidates_for(
            self.generator, codes, lambda code: read(lowered(code, job.reads), job).faithfully(), BEAM
        )
        return [
            str(outcome) if isinstance(outcome, FlowsiftError) else _best(code, outcome, job)
            for code, outcome in zip(codes, outcomes, strict=True)
        ]


def job_for(to: str) -> Job:
    jobs = {"c_sharp": Job.TO_CSHARP, "java": Job.TO_JAVA}
    if (name := get_language(to).name) not in jobs:
        raise FlowsiftError(f"flowsift translates to csharp and java, not to {to}")
    return jobs[name]


def _best(code: str, candidates: Sequence[Candidate], job: Job) -> _Choice | str:
    line, choices = lowered(code, job.reads), []
    for candidate in candidates:
        if is_one_method(candidate.text, job.writes):
            found = differences(line, candidate.text, job)
            suspect = pitfalls(line, candidate.text, job) + ["order"] * found.reordered
            choices.append(_Choice(candidate, Doubts(found.lost, found.added, suspect)))

    def merit(choice: _Choice) -> float:
        return math.log(choice.candidate.probability) - _DOUBT * sum(map(len, choice.doubts))

    return max(choices, key=merit) if choices else "no candidate parses"


def _contains(line: str, part: str) -> bool:
    """Token by token, whatever the spacing."""
    whole, wanted = (
        "".join(f"\0{match.group()}" for match in TOKEN.finditer(text)) + "\0" for text in (line, part)
    )
    return wanted in whole


def _marked(one: Translated) -> str:
    return f"// {MARK} check: {one.doubts}\n{one.source.indent}{one.code}" if any(one.doubts) else one.code


def _mark(code: str, start: int, text: str) -> str:
    """A comment to put at `start`: on a line of its own, if that is where a line begins."""
    before = code[max(start - 200, 0) : start].rpartition("\n")[2]
    return f"/* {MARK} {text} */ " if before.strip() else f"// {MARK} {text}\n{before}"


def _counted(left: Left) -> str:
    plural = left.kind.removesuffix("y") + "ies" if left.kind.endswith("y") else f"{left.kind}s"
    return left.kind if left.number == 1 else f"{left.number} {plural}"
