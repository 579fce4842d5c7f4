"""Reduce one program, and make its record."""

import time
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from flowsift.audit.programs import Sample
from flowsift.audit.records import Record
from flowsift.audit.settings import Rules
from flowsift.errors import FlowsiftError
from flowsift.predictors.subject import Attended, Question, Subject
from flowsift.reduction import ModelError, Reduction
from flowsift.reduction.goal import BelowFloorError
from flowsift.reduction.program import Program
from flowsift.syntax import Span

HIGH, LOW = "high score", "low score"  # stand in for the label of a model that gives a score


def examine(rules: Rules, sample: Sample, subject: Subject) -> Record:
    """Starts from an empty memory. That costs calls, but no record depends on what came before it."""
    record = Record(sample.number, sample.id, sample.language, "skipped", sample.code, truth=sample.truth)
    try:
        question = subject.pose(sample.code, sample.language)
        program = tokenised(question.code, question.language, rules, question.protect)
    except FlowsiftError as error:
        return replace(record, reason=str(error))
    record = replace(
        record,
        original=question.code,
        language=question.language,
        truth=question.truth or sample.truth,
        removable=_texts(program, set(program.whole) - program.protected),
        threshold=rules.threshold,
        cut=question.cut,
    )
    present = [wish for wish in rules.protect if wish in program.texts]
    started = time.process_time()
    try:
        result = question.reduce(**vars(replace(rules, protect=present)))
    except BelowFloorError as error:
        record = replace(record, reason=str(error), score_before=error.score)
        return _with_label(record, LOW if error.label is None else error.label, question)
    if result.stopped == "interrupted":  # Ctrl-C does not reach this process
        raise ModelError("the model raised KeyboardInterrupt")
    record = _with_result(replace(record, cpu_seconds=time.process_time() - started), result)
    record = _with_label(record, HIGH if result.label is None else result.label, question)
    kept = {unit for span in result.kept for unit in program.units_in(*span)}
    record = replace(record, needed=_texts(program, kept - program.protected))
    attention = subject.attention(question)
    return record if attention is None else _with_overlap(record, program, kept, attention)


def tokenised(code: str, language: str | None, rules: Rules, protect: Sequence[Span] = ()) -> Program:
    """In the tokens that a reduction counts, whatever units it deletes."""
    program = Program(code, language, "word" if rules.unit == "word" else "token", protect=protect)
    program.protected |= {unit for unit, text in enumerate(program.texts) if text in rules.protect}
    return program


def _texts(program: Program, units: set[int]) -> list[str]:
    return list(dict.fromkeys(program.texts[unit] for unit in sorted(units)))


def _with_result(record: Record, result: Reduction) -> Record:
    shared = (
        "code score threshold tokens_before tokens_after tokens_protected reduction reduction_of_removable "
        "calls seconds minimal must_parse syntax_errors empty_suffices deterministic"
    )
    return replace(
        record,
        status="reduced",
        kept=[list(span) for span in result.kept],
        score_before=result.trace[0].score,
        tried=result.counts.tried,
        valid=result.counts.valid,
        preserving=result.counts.preserving,
        trace=[(step.tokens, step.score) for step in result.trace],
        **{name: getattr(result, name) for name in shared.split()},
    )


def _with_label(record: Record, label: Hashable, question: Question) -> Record:
    is_score = label in (HIGH, LOW)
    record = replace(record, label=str(label), outcome=str(label) if is_score else question.outcome(label))
    if (truth := record.truth) is None or (is_score and _plain(truth) not in ("0", "1")):
        return record
    if truth not in question.classes:
        truth = {str(number): name for number, name in enumerate(question.classes)}.get(_plain(truth), truth)
    answers = [label == HIGH] if is_score else [label, record.outcome]
    return replace(record, truth=truth, right=_plain(truth) in (_plain(str(answer)) for answer in answers))


def _plain(label: str) -> str:
    """1, 1.0 and true are one label, as JSON, Parquet and Python each spell it."""
    label = unicodedata.normalize("NFC", label.strip())
    whole = label.removesuffix(".0")
    return {"true": "1", "false": "0"}.get(label.lower(), whole if whole.lstrip("-").isdecimal() else label)


def _with_overlap(record: Record, program: Program, kept: set[int], attention: Sequence[Attended]) -> Record:
    weights: dict[int, float] = {}
    for span, weight in attention:
        units = program.units_in(*span) if span.start < span.end else range(0)
        for unit in units:
            weights[unit] = weights.get(unit, 0) + weight / len(units)
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    removable = [unit for unit in ranked if unit not in program.protected]
    whole, rest = _overlap(kept, ranked), _overlap(kept - program.protected, removable)
    return replace(
        record,
        attended=[list(program.units[unit][:2]) for unit in sorted(ranked[: len(kept)])],
        overlap=whole.found,
        overlap_by_chance=whole.by_chance,
        overlap_at_most=whole.at_most,
        overlap_of_removable=rest.found,
        overlap_of_removable_by_chance=rest.by_chance,
        overlap_of_removable_at_most=rest.at_most,
    )


class _Overlap(NamedTuple):
    found: float | None = None
    by_chance: float | None = None
    at_most: float | None = None


def _overlap(kept: set[int], ranked: list[int]) -> _Overlap:
    """Some models rank only some tokens: a path never ends in a bracket."""
    if not (count := len(kept)):
        return _Overlap()
    at_most = len(kept.intersection(ranked)) / count
    found = len(kept.intersection(ranked[:count])) / count
    return _Overlap(found, at_most * count / max(len(ranked), count), at_most)
