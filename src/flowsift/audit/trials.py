"""One test of a token on one program: does the edit flip the prediction, and does its control?"""

from typing import Literal, NamedTuple

from flowsift.audit.edits import planted, renamed
from flowsift.audit.examine import HIGH, LOW, tokenised
from flowsift.audit.programs import lot
from flowsift.audit.settings import Rules
from flowsift.errors import FlowsiftError
from flowsift.predictors.subject import Subject
from flowsift.reduction import Memory, ModelError
from flowsift.reduction.goal import BelowFloorError
from flowsift.reduction.judge import Budget, Judge
from flowsift.reduction.program import Program

Edit = Literal["rename", "plant"]


class Trial(NamedTuple):
    edit: Edit
    token: str
    outcome: str  # that the token is suspected of carrying
    number: int  # of the program
    code: str
    language: str | None
    threshold: float | None
    decoys: list[str]
    role: str  # the statement to plant the token in, if it parses

    @property
    def key(self) -> str:
        return lot(*self).hex()


class Result(NamedTuple):
    flipped: bool  # away from the outcome by renaming, or to it by planting
    control_flipped: bool
    edited: str
    outcome: str


def run_trial(rules: Rules, trial: Trial, subject: Subject) -> Result | None:
    """None if the edit or its control cannot be made into a program that the model takes."""
    try:
        protect = subject.pose(trial.code, trial.language).protect
        program = tokenised(trial.code, trial.language, rules, protect)
        is_plant = trial.edit == "plant"
        pair = (
            planted(program, trial.token, trial.decoys, trial.role)
            if is_plant
            else renamed(program, trial.token)
        )
        if pair is None:
            return None
        edited, control = (_outcome(subject, code, trial) for code in pair)
    except ModelError:
        raise
    except FlowsiftError:
        return None
    flipped, control_flipped = ((outcome == trial.outcome) == is_plant for outcome in (edited, control))
    return Result(flipped, control_flipped, pair.edited, edited)


def _outcome(subject: Subject, code: str, trial: Trial) -> str:
    question = subject.pose(code, trial.language)
    program = Program(question.code, question.language, must_parse=False)
    judge = Judge(program, question.predict, Budget(), Memory())
    try:
        judge.begin(None, trial.threshold)
    except BelowFloorError:
        return LOW
    return question.outcome(judge.goal.label) if trial.threshold is None else HIGH
