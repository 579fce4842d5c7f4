"""Explain a prediction by deleting all that it does not need. Knows no model, only a batched predicate."""

from flowsift.reduction.goal import ModelError, Predict
from flowsift.reduction.judge import Progress
from flowsift.reduction.memory import Memory
from flowsift.reduction.program import Candidate
from flowsift.reduction.reducer import reduce
from flowsift.reduction.result import Alternative, Counts, Reduction, Step

__all__ = [
    "Alternative",
    "Candidate",
    "Counts",
    "Memory",
    "ModelError",
    "Predict",
    "Progress",
    "Reduction",
    "Step",
    "reduce",
]
