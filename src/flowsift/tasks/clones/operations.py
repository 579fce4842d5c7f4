"""Code as a tree of operations. `lowering` builds it, and `traits` describes it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal["name", "number", "string", "operator", "call", "assign", "branch", "loop", "function"]


@dataclass(slots=True, eq=False)
class Operation:
    kind: Kind
    label: str
    operands: Sequence["Operation"] = ()  # the values that it takes
    body: Sequence["Operation"] = ()  # what it governs; of an assignment, the targets
    name: str = ""  # as written, of a call
    at: int = -1  # the character at which a name ends


Operations = list[Operation]


def descend(roots: Iterable[Operation]) -> Iterator[Operation]:
    pending = list(roots)
    while pending:
        operation = pending.pop()
        yield operation
        pending += operation.operands
        pending += operation.body
