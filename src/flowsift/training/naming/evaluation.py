"""Score a saved namer, as `flowsift name` runs it. Needs no torch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from flowsift.model.runtime import in_streams
from flowsift.tasks.naming import Namer
from flowsift.training.examples import Example
from flowsift.training.naming.data import methods_of, rows_in
from flowsift.training.naming.scores import Guess

_AT_ONCE = 256  # a method holds on to its syntax tree


def guess_names(
    namer: Namer, rows: Sequence[Example], left_out: Counter[str]
) -> Iterator[tuple[Example, Guess]]:
    found = methods_of(rows_in(namer.settings.languages, rows, left_out), left_out)
    while some := list(islice(found, _AT_ONCE)):
        answers = in_streams(namer.suggest, [method for _, method in some])
        for (row, method), suggestions in zip(some, answers, strict=True):
            yield row, Guess(method.name, [one.name for one in suggestions])
