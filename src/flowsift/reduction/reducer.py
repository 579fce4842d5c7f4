"""`reduce`: set a strategy to work, and report what it found."""

from collections.abc import Callable, Iterable
from typing import Literal, get_args

from flowsift.errors import FlowsiftError
from flowsift.reduction.ddmin import ddmin
from flowsift.reduction.goal import Predict
from flowsift.reduction.guided import guided
from flowsift.reduction.judge import Budget, BudgetSpentError, Judge, Progress, Trial
from flowsift.reduction.memory import Memory
from flowsift.reduction.program import Program
from flowsift.reduction.result import Counts, Reduction, Step, Stop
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
    memory: Memory | None = None,
    batch_size: int = 1,
    max_calls: int | None = None,
    max_seconds: float | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Reduction:
    """Delete from `code` until nothing more can go without changing what `predict` says of it.

    `predict` takes a list of programs. For each it returns a label, a mapping from label to
    probability or, with `threshold`, a score that must stay at least that high.

    Without a `language` the code is plain text. `must_parse` holds if the original parses;
    `valid` is a further condition on each candidate's text. `unit="word"` is like "token", but
    splits strings and comments. `protect` takes token texts and character spans. Tokens that share
    words with `hint`, such as a search query, are tried first. Ctrl-C or a spent budget returns
    the best candidate so far, with `stopped` set.
    """
    budget = Budget(batch_size, max_calls, max_seconds)
    _check_options(unit, strategy, budget, min_probability, threshold)
    program = Program(code, language, unit, must_parse, protect, valid)
    judge = Judge(program, predict, budget, memory or Memory(), on_progress)
    judge.begin(min_probability, threshold)
    label = judge.goal.label
    stopped: Stop | None = None
    deterministic = None
    try:
        if strategy == "ddmin":
            ddmin(judge)
        else:
            guided(judge, f"{hint} {label}" if isinstance(label, str) else hint)
        deterministic = judge.is_repeatable()
    except BudgetSpentError:
        stopped = "budget"
    except KeyboardInterrupt:
        stopped = "interrupted"
    if not stopped:
        judge.memory.learn(label, program.texts, (program.texts[index] for index in judge.best))
    trace = [_step(program, trial) for trial in judge.accepted]
    return Reduction(
        code=trace[-1].code,
        kept=trace[-1].kept,
        tokens_before=len(program.tokens),
        tokens_after=trace[-1].tokens,
        tokens_protected=program.count_tokens(program.protected),
        calls=judge.calls,
        minimal=not stopped and deterministic is not False,
        label=label,
        score=trace[-1].score,
        must_parse=program.must_parse,
        deterministic=deterministic,
        stopped=stopped,
        seconds=judge.seconds,
        counts=Counts(
            tried=len(judge.trials) + judge.invalid,
            valid=len(judge.trials),
            preserving=sum(trial.verdict.preserved for trial in judge.trials),
            distinct_calls=judge.calls - judge.repeats,
            tokens_fed=judge.tokens_fed,
            parse_checks=program.checked,
        ),
        language=program.parsed.language.name if program.parsed else None,
        original=code,
        trace=trace,
        alternatives=[],
    )


def _step(program: Program, trial: Trial) -> Step:
    kept = trial.kept
    code, tokens = program.render(kept), program.count_tokens(kept)
    return Step(code, program.spans(kept), tokens, trial.verdict.score, trial.calls, trial.seconds)


def _check_options(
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
