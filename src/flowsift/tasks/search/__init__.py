"""Search a tree: shortlist by cheap signals, let the graph model rank, and show the evidence."""

from flowsift.tasks.search.hits import Evidence, Hit
from flowsift.tasks.search.index import Index

__all__ = ["Evidence", "Hit", "Index"]
