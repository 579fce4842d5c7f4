"""The only door to the model: caching, batches, the budget and the trace."""

import time
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

from flowsift.reduction.goal import Goal, ModelError, Predict, Verdict
from flowsift.reduction.memory import Memory
from flowsift.reduction.program import Candidate, Program
from flowsift.reduction.units import Kept

RECENT = 64  # trials that the beliefs learn from, which bounds the work for each call
RECALLED = 16  # answers taken over from other programs


class BudgetSpentError(Exception):
    """Ends a search from wherever it stands."""


@dataclass(frozen=True)
class Budget:
    batch_size: int = 1
    calls: int | None = None
    seconds: float | None = None


class Trial(NamedTuple):
    number: int
    kept: Kept
    verdict: Verdict
    calls: int  # so far
    seconds: float


class Progress(NamedTuple):
    calls: int
    tokens_before: int
    tokens_now: int
    score: float | None


class Judge:
    def __init__(
        self,
        program: Program,
        predict: Predict,
        budget: Budget,
        memory: Memory,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        self.program, self.budget, self.memory = program, budget, memory
        self._predict, self._on_progress = predict, on_progress
        self._started = time.perf_counter()
        self._verdicts: dict[bytes, Verdict] = {}  # by digest of the kept units
        self.goal = Goal()
        self.recent: deque[Trial] = deque(maxlen=RECENT)  # distinct candidates, in order
        self.accepted: list[Trial] = []  # the way from the original to the best candidate
        self.calls = self.repeats = self.tokens_fed = self.invalid = self.valid = self.preserving = 0

    @property
    def best(self) -> Kept:
        return self.accepted[-1].kept

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def begin(self, min_probability: float | None, threshold: float | None) -> None:
        [answer] = self._answers([self.program.whole])
        self.goal = Goal.of(answer, min_probability, threshold)
        self.original = self._record(self.program.whole, answer)
        self._accept(self.original)

    def known(self, kept: Kept) -> Verdict | None:
        return self._verdicts.get(_fingerprint(kept))

    def advance(self, candidates: Iterable[Kept]) -> Kept | None:
        """Move on to the first allowed candidate that preserves the goal; within a batch, the smallest."""
        found = self.consider(candidates)
        if found:
            self._accept(found)
        return found.kept if found else None

    def consider(self, candidates: Iterable[Kept]) -> Trial | None:
        """Find what `advance` would move on to."""
        allowed = filter(self._allows, candidates)
        while batch := list(islice(allowed, self.budget.batch_size)):
            verdicts = {kept: self.known(kept) for kept in batch}
            fresh = [kept for kept, verdict in verdicts.items() if verdict is None]
            for kept, answer in zip(fresh, self._answers(fresh), strict=False):
                verdicts[kept] = self._record(kept, answer).verdict
            passing = {kept: verdict for kept, verdict in verdicts.items() if verdict and verdict.preserved}
            if passing:
                kept = min(passing, key=len)
                return Trial(self.valid, kept, passing[kept], self.calls, self.seconds)
            if None in verdicts.values():
                raise BudgetSpentError
            self._report()
        return None

    def recall(self) -> None:
        """Take up what the model said of parts of other programs that are parts of this one too."""
        answers = {}
        for kept in self.memory.parts_of(self.program.texts, self.best):
            key = _digest(self.program.render(kept))
            is_news = key in self.memory.answers and self.known(kept) is None
            if is_news and self.program.protected.issubset(kept):
                answers[kept] = self.memory.answers[key]
        verdicts = {kept: self.goal.judge(answer) for kept, answer in answers.items()}
        telling = sorted(answers, key=lambda kept: (not verdicts[kept].preserved, len(kept)))[:RECALLED]
        for kept in telling:
            self._record(kept, answers[kept])
        self.advance(kept for kept in telling if verdicts[kept].preserved and len(kept) < len(self.best))

    def is_repeatable(self) -> bool | None:
        """Ask again about the result. A bare label shows little, so it is asked for several times."""
        last = self.accepted[-1]
        for _ in range(3 if last.verdict.score is None else 1):
            if not self._calls_left():
                return None
            self.repeats += 1
            [answer] = self._call([Candidate.of(self.program, last.kept)])
            if not self.goal.judge(answer).agrees_with(last.verdict):
                return False
        return True

    def _allows(self, kept: Kept) -> bool:
        if self.budget.seconds is not None and self.seconds > self.budget.seconds:
            raise BudgetSpentError
        allowed = self.program.protected.issubset(kept) and self.program.is_valid(kept)
        self.invalid += not allowed
        return allowed

    def _answers(self, batch: list[Kept]) -> list[object]:
        """The answers for as many of the candidates, from the first on, as the budget allows."""
        cache, keys = self.memory.answers, []
        asked: dict[bytes, Candidate] = {}
        for kept in batch:
            candidate = Candidate.of(self.program, kept)
            key = _digest(candidate)
            if key not in cache and key not in asked:
                if len(asked) >= self._calls_left():
                    break
                asked[key] = candidate
            keys.append(key)
        fresh = dict(zip(asked, self._call(list(asked.values())), strict=True)) if asked else {}
        cache.update((key, answer) for key, answer in fresh.items() if not asked[key].located)
        for candidate in asked.values():
            self.memory.note_part([self.program.texts[unit] for unit in candidate.kept])
        return [fresh[key] if key in fresh else cache[key] for key in keys]

    def _calls_left(self) -> float:
        return float("inf") if self.budget.calls is None else self.budget.calls - self.calls

    def _call(self, candidates: list[Candidate]) -> list[object]:
        self.calls += len(candidates)
        self.tokens_fed += sum(self.program.count_tokens(candidate.kept) for candidate in candidates)
        try:
            returned = self._predict(list(candidates))
            if isinstance(returned, str | Mapping) or not isinstance(returned, Iterable):
                raise ModelError("the model is given a list of programs, and must return a list of answers")
            answers = [dict(answer) if isinstance(answer, Mapping) else answer for answer in returned]
            if len(answers) != len(candidates):
                raise ModelError(f"the model gave {len(answers)} answers for {len(candidates)} programs")
        except ModelError as error:
            error.candidates = tuple(map(str, candidates))
            raise
        except (Exception, SystemExit) as error:
            failure = ModelError(f"the model failed on call {self.calls}: {type(error).__name__}: {error}")
            failure.candidates = tuple(map(str, candidates))
            raise failure from error
        return answers

    def _record(self, kept: Kept, answer: object) -> Trial:
        self.valid += 1
        trial = Trial(self.valid, kept, self.goal.judge(answer), self.calls, self.seconds)
        self._verdicts[_fingerprint(kept)] = trial.verdict
        self.preserving += trial.verdict.preserved
        self.recent.append(trial)
        return trial

    def _accept(self, trial: Trial) -> None:
        self.accepted.append(trial)
        self._report()

    def _report(self) -> None:
        if self._on_progress:
            now = self.program.count_tokens(self.best)
            score = self.accepted[-1].verdict.score
            self._on_progress(Progress(self.calls, len(self.program.tokens), now, score))


def _digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _fingerprint(kept: Kept) -> bytes:
    return blake2b(array("I", kept), digest_size=16).digest()
