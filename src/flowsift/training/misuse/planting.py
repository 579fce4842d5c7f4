"""Plant bugs as GREAT does: one use gets the name of any other variable of the function, `self` included."""

import re
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from flowsift.errors import FlowsiftError
from flowsift.tasks.misuse.inputs import Flags
from flowsift.tasks.misuse.pointers import Bug
from flowsift.tasks.misuse.reading import Reading, read

UNREACHABLE = Bug(-1, -1)  # one in published data that is no swap of two variables as we see them

# What follows a variable that is called, has a method called, or is stored into.
_RECEIVES = re.compile(r"(?:\s*\.\s*\w+|\[[^][\n]*\])*+(?:\(|\s*(?:[-+*/%&|^]|//)?=(?!=))")


class Sample(NamedTuple):
    reading: Reading
    bug: Bug | None


class Host(NamedTuple):
    """A function to plant bugs in."""

    reading: Reading
    values: Flags  # of each use, whether it is read for its value: GREAT swaps no others

    def planted(self, random: Random, receivers: float = 0) -> Sample:
        """`receivers` weighs the other uses, such as `a` in `a.append(b)`, against 1 for a value."""
        reading = self.reading
        (use,) = random.choices(range(len(reading.uses)), np.where(self.values, 1, receivers).tolist())
        right = int(reading.used[use])
        wrong = (right + random.randrange(1, len(reading.variables))) % len(reading.variables)
        return Sample(reading.with_use(use, wrong), Bug(use, right))


def hosts(functions: Iterable[str]) -> Iterator[Host]:
    """The functions that can be read and have room for a bug."""
    for code in functions:
        try:
            reading = read(code)
        except FlowsiftError:
            continue
        if reading.has_choices:
            names = map(reading.variables.__getitem__, reading.used)
            ends = [
                start + len(name)
                for start, name in zip(reading.starts[reading.uses].tolist(), names, strict=True)
            ]
            values = np.array([not _RECEIVES.match(code, end) for end in ends])
            if values.any():
                yield Host(reading, values)


def paired(functions: Iterable[Host]) -> list[Sample]:
    """Each function as it is and with a bug, the same one every time."""
    random = Random(0)
    return [sample for host in functions for sample in (Sample(host.reading, None), host.planted(random))]
