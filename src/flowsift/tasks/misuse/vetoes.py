"""What is never reported, whatever the model thinks."""

from typing import NamedTuple

import numpy as np

from flowsift.tasks.misuse.inputs import Flags
from flowsift.tasks.misuse.pointers import Pointers
from flowsift.tasks.misuse.reading import Reading
from flowsift.tasks.misuse.slots import tokens

IGNORE = "flowsift: ignore-misuse"


def silenced_lines(code: str) -> list[range]:
    """The offsets of each line that ends in the comment."""
    lexed = tokens(code) if IGNORE in code else []
    comments = [start for kind, start, text in lexed if kind == "ignored" and IGNORE in text]
    return [range(code.rfind("\n", 0, start) + 1, start) for start in comments]


class Vetoes(NamedTuple):
    silenced: Flags  # U: the author vouches for the use
    unbound: Flags  # U x V: the variable has no value there, so that repair would raise an error

    @classmethod
    def of(cls, code: str, reading: Reading) -> "Vetoes":
        lines, starts = silenced_lines(code), reading.starts[reading.uses].tolist()
        defines = np.eye(len(reading.variables), dtype=np.float32)[reading.texts[reading.definitions]]
        silenced = np.array([any(start in line for line in lines) for start in starts])
        return cls(silenced, reading.reaching @ defines == 0)

    def applied(self, pointers: Pointers) -> Pointers:
        """Only a silenced use hands its probability on, lest it hide another bug."""
        bugs = np.where(self.silenced[:, None], 0, pointers.bugs)
        total = pointers.no_bug + float(bugs.sum()) or 1
        return Pointers(pointers.no_bug / total, np.where(self.unbound, 0, bugs / total))
