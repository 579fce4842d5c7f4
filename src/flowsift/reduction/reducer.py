"""`reduce`: set a strategy to work, and report what it found."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Literal, get_args

from flowsift.errors import FlowsiftError
from flowsift.reduction.alternatives import other_results
from flowsift.reduction.ddmin import ddmin
from flowsift.reduction.goal import Predict
from flowsift.reduction.guided import guided
from flowsift.reduction.judge import Budget, BudgetSpentError, Judge, Progress, Trial
from flowsift.reduction.memory import Memory
from flowsift.reduction.program import Program
from flowsift.reduction.result import Alternative, Counts, Reduction, Step, Stop
from flowsift.reduction.units import UnitName
from flowsift.syntax import Language

Strategy = Literal["guided", "ddmin"]


def reduce(
    code: str,
    predict: Predict,
    language: str | Language | None = None,
    must_parse: bool = True,
    *,
    min_probability: float | None = None,
    threshold: float | None = None,
    unit: UnitName = "token",
    strategy: Strategy = "guided",
    protect: Iterable[str | tuple[int, int]] = (),
    valid: Callable[[str], bool] | None = None,
    hint: str = "",
    alternatives: int = 0,
    memory: Memory | None = None,
    batch_size: int = 1,
    max_calls: int | None = None,
    max_seconds: float | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Reduction:
    """Delete from `code` until nothing more can go without changing what `predict` says of it.

    `predict` takes a list of programs. For each it returns a label, a mapping from label to
    probability or, with `threshold`, a score that must stay at least that high.

    Without a `language` the code is plain text. `must_parse` holds if the original parses; `valid`
    is a further condition on each candidate's text. `unit="word"` is like "token", but splits
    strings and comments. `protect` takes token texts and character spans. Tokens that share words
    with the label or with `hint`, such as a search query, are tried first. `alternatives` asks for
    up to that many other minimal results. Ctrl-C or a spent budget returns the best candidate so
    far, with `stopped` set.
    """
    budget = Budget(batch_size, max_calls, max_seconds)
    check_options(unit, strategy, budget, min_probability, threshold)
    program = Program(code, language, unit, must_parse, protect, valid)
    judge = Judge(program, predict, budget, memory or Memory(), on_progress)
    judge.begin(min_probability, threshold)
    if isinstance(judge.goal.label, str):
        hint += f" {judge.goal.label}"
    search = ddmin if strategy == "ddmin" else partial(guided, hint=hint)
    run = _Run(judge)
    try:
        run.carry_out(search, alternatives)
    except BudgetSpentError:
        run.stopped = "budget"
    except KeyboardInterrupt:
        run.stopped = "interrupted"
    return run.result()


class _Run:
    """The stages of a reduction, and whatever they have settled when one of them is cut short."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._finished: list[Trial] = []  # the way to the main result, once that is minimal
        self._deterministic: bool | None = None
        self._others: list[Trial] = []
        self.stopped: Stop | None = None

    def carry_out(self, search: Callable[[Judge], None], alternatives: int) -> None:
        judge, texts = self._judge, self._judge.program.texts
        search(judge)
        self._finished = list(judge.accepted)
        judge.memory.learn(judge.goal.label, texts, (texts[unit] for unit in judge.best))
        self._deterministic = judge.is_repeatable()
        judge.consider([()])  # ddmin may never have asked
        if self._deterministic and alternatives > 0:
            for other in islice(other_results(judge, search), alternatives):
                self._others.append(other)

    def result(self) -> Reduction:
        judge, program = self._judge, self._judge.program
        trace = _trace(program, self._finished or judge.accepted)
        last = _alternative(program, (self._finished or judge.accepted)[-1])
        empty = judge.known(())
        return Reduction(
            code=last.code,
            kept=last.kept,
            tokens_before=len(program.tokens),
            tokens_after=last.tokens,
            tokens_protected=program.count_tokens(program.protected),
            calls=judge.calls,
            minimal=bool(self._finished) and self._deterministic is not False,
            label=judge.goal.label,
            score=last.score,
            min_probability=judge.goal.min_probability,
            threshold=judge.goal.threshold,
            must_parse=program.must_parse,
            syntax_errors=program.syntax_errors,
            empty_suffices=bool(empty and empty.preserved),
            deterministic=self._deterministic,
            stopped=self.stopped,
            seconds=judge.seconds,
            counts=Counts(
                tried=judge.valid + judge.invalid,
                valid=judge.valid,
                preserving=judge.preserving,
                distinct_calls=judge.calls - judge.repeats,
                tokens_fed=judge.tokens_fed,
                parse_checks=program.checked,
            ),
            language=program.parsed.language.name if program.parsed else None,
            original=program.code,
            trace=trace,
            alternatives=[_alternative(program, other) for other in self._others],
        )


def _trace(program: Program, accepted: list[Trial]) -> list[Step]:
    steps, before = [], program.whole
    for _, kept, verdict, calls, seconds in accepted:
        removed = program.spans(tuple(sorted(set(before).difference(kept))))
        steps.append(
            Step(program.render(kept), removed, program.count_tokens(kept), verdict.score, calls, seconds)
        )
        before = kept
    return steps


def _alternative(program: Program, trial: Trial) -> Alternative:
    kept = trial.kept
    return Alternative(
        program.render(kept), program.spans(kept), program.count_tokens(kept), trial.verdict.score
    )


def check_options(
    unit: str, strategy: str, budget: Budget, min_probability: float | None, threshold: float | None
) -> None:
    for name, value, choices in (
        ("unit", unit, get_args(UnitName)),
        ("strategy", strategy, get_args(Strategy)),
    ):
        if value not in choices:
            raise FlowsiftError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
    if min_probability is not None and threshold is not None:
        raise FlowsiftError("give a floor on the probability or a threshold on the score, not both")
    if min_probability is not None and not 0 <= min_probability <= 1:
        raise FlowsiftError(f"the floor on the probability is {min_probability}; it must lie between 0 and 1")
    if budget.batch_size < 1 or (budget.calls is not None and budget.calls < 1):
        raise FlowsiftError("the batch size and the budget of calls must be at least 1")
