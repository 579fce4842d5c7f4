"""Models of every kind as the one thing that the reducer asks for: programs in, answers out."""

from flowsift.predictors.classifier import Classifier
from flowsift.predictors.command import Command
from flowsift.predictors.function import load_function
from flowsift.predictors.similarity import LabelChoice, QueryScore

__all__ = ["Classifier", "Command", "LabelChoice", "QueryScore", "load_function"]
