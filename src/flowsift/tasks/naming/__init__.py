"""Suggest names for methods."""

from flowsift.tasks.naming.namer import Namer
from flowsift.tasks.naming.results import Named, Naming, Skipped, Suggestion

__all__ = ["Named", "Namer", "Naming", "Skipped", "Suggestion"]
