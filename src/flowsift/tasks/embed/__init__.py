"""Vectors for a source tree or a data set of any size, written to a file."""

from flowsift.tasks.embed.job import Embedded, embed
from flowsift.tasks.embed.parts import ids_file

__all__ = ["Embedded", "embed", "ids_file"]
