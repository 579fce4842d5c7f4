"""What a piece of code does, as a bag of small facts that survive renaming, reordering and translation.

A variable stands for the operations whose values reach it, so that `t = a * b; return t + 1` has the traits
of `return a * b + 1`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from flowsift.flow import flow_of
from flowsift.syntax import Parsed
from flowsift.syntax.words import split_words
from flowsift.tasks.clones.lexicon import COMMUTATIVE
from flowsift.tasks.clones.lowering import lower
from flowsift.tasks.clones.operations import Operation, Operations, descend
from flowsift.tasks.clones.reach import INPUT, working_part

FAMILIES = (
    "operation",  # an operator, or the meaning of a call
    "depth",  # an operation under so many loops
    "nesting",  # an operation under these loops and branches
    "edge",  # an operation, and one whose value it takes
    "path",  # the same over two steps
    "operands",  # an operation with both of its inputs
    "shape",  # an expression, two levels deep
    "update",  # how a variable or an element changes
    "uses",  # two successive uses of one variable
    "input",  # how many values are read or printed, and where
    "number",
    "number use",
    "string",
    "string word",
    "call word",
    "name word",
    "name use",
    "title word",  # of a function's own name
)
NAMING = frozenset({"name word", "name use", "title word"})  # what a renaming changes

Traits = Counter[tuple[str, str]]  # by family and value

_LEAVES = frozenset({"name", "number", "string"})
_PLAIN_NUMBERS = frozenset({"0", "1", "2", "-1"})
_READ = Operation("call", INPUT)
_MOST_ORIGINS = 4
_MOST_COPIES = 3  # `a = b; c = a` is followed back this far


class _Place(NamedTuple):
    role: str = ""  # what takes the value
    around: str = ""  # "L" for each loop and "I" for each branch, outermost first


def traits(parsed: Parsed) -> Traits:
    roots = working_part(lower(parsed))
    return _Collector(parsed, roots).collect(roots)


class _Collector:
    def __init__(self, parsed: Parsed, roots: Operations) -> None:
        self._found: Traits = Counter()
        self._last_role: dict[str, str] = {}
        self._reads: list[int] = []  # the loop depth of each value read
        self._origins_of: dict[Operation, Operations] = {}
        self._assigned_at: dict[int, Operation] = {}
        self._assigned_to: dict[str, Operations] = defaultdict(list)
        for one in descend(roots):
            if one.kind == "assign" and one.operands:
                for place, target in enumerate(one.body):
                    if target.kind == "name":
                        value = one.operands[place if len(one.body) == len(one.operands) else 0]
                        self._assigned_at[target.at] = value
                        self._assigned_to[target.label].append(value)
        graph = flow_of(parsed)
        self._definitions: dict[int, list[int]] = defaultdict(list)
        for source, use in ((graph.nodes[a], graph.nodes[b]) for a, b in graph.edges):
            if source.name == use.name:
                self._definitions[use.end].append(source.end)

    def collect(self, roots: Operations) -> Traits:
        pending = [(root, _Place()) for root in reversed(roots)]
        while pending:
            one, place = pending.pop()
            inner = place.around + {"loop": "L", "branch": "I"}.get(one.kind, "")
            pending += [
                (part, _Place("set" * (one.kind == "assign"), inner[-8:])) for part in reversed(one.body)
            ]
            if self._is_input(one):
                self._reads.append(place.around.count("L"))
                continue
            self._note(one, place)
            for at in reversed(range(len(one.operands))):
                pending.append((one.operands[at], _Place(_role(one, at), place.around)))
        if self._reads:
            self._add("input", "".join(map(str, self._reads[:20])))
            for depth, count in Counter(self._reads).items():
                self._add("input", f"read {depth}")
                self._add("input", f"read {depth} x{count}")
        return self._found

    def _add(self, family: str, value: str) -> None:
        self._found[family, value] += 1

    def _add_words(self, family: str, text: str) -> None:
        for word in split_words(text):
            self._found[family, word] += 1

    def _note(self, one: Operation, place: _Place) -> None:
        if one.kind == "name":
            self._add_words("name word", one.label)
            if one.label in self._last_role:
                self._add("uses", f"{self._last_role[one.label]} {place.role}")
            self._last_role[one.label] = place.role
        elif one.kind == "number":
            self._add("number", one.label)
            self._add("number use", f"{place.role} {one.label}")
        elif one.kind == "string":
            if text := one.label.replace("\\n", "").strip():
                self._add("string", text)
                self._add_words("string word", text)
        elif one.kind == "function":
            self._add_words("title word", one.label)
        elif one.kind == "assign":
            self._note_assignment(one, place)
        else:
            self._note_operation(one, place)
            if one.label != "return":  # Ruby and Rust need not write it.
                self._note_flow(one)

    def _note_assignment(self, one: Operation, place: _Place) -> None:
        if len(one.operands) == 1 and self._is_input(one.operands[0]):
            self._reads += [place.around.count("L")] * (len(one.body) - 1)
        for target, value in product(one.body[:2], one.operands[:2]):
            others = [operand for operand in value.operands if operand.label != target.label]
            if len(others) < len(value.operands):
                self._add("update", f"{_label(target)} {_label(value)} {place.around[-1:]}")
                for origin in self._all_origins(others[:2]):
                    self._add("update", f"{_label(value)}= {_label(origin)}")
            elif target.kind != "name":
                for origin in self._origins(value):
                    self._add("update", f"{target.label}:= {_label(origin)}")

    def _note_operation(self, one: Operation, place: _Place) -> None:
        label, depth = one.label, place.around.count("L")
        if label.startswith(".") or label in ("call", "recurse"):
            self._add_words("name word", one.name)
        elif one.kind == "call" and label != "range" and label == "".join(split_words(one.name)):
            self._add_words("call word", one.name)
        if label in ("call", "return"):  # They come and go as code is split into functions.
            return
        self._add("operation", label)
        self._add("depth", f"{label} {depth}")
        self._add("nesting", f"{label} {place.around[-3:]}")
        if label == "print":
            self._add("input", f"print {depth}")
        if one.kind in ("operator", "call"):
            self._add("shape", _shape(one, 2))
            for operand in one.operands[:3]:
                if operand.kind == "name":
                    self._add("name use", f"{label} {operand.label.lower()}")

    def _note_flow(self, one: Operation) -> None:
        inputs = [self._origins(operand) for operand in one.operands[:4]]
        for at, origins in enumerate(inputs):
            for origin in origins:
                edge = f"{_role(one, at)} {_label(origin)}"
                self._add("edge", edge)
                for earlier in self._all_origins(origin.operands[:3]):
                    self._add("path", f"{edge} {_label(earlier)}")
        if len(inputs) > 1:
            for pair in product(inputs[0][:2], inputs[1][:2]):
                self._add("operands", _spelled(one, map(_label, pair)))

    def _all_origins(self, values: Iterable[Operation]) -> Operations:
        return [origin for value in values for origin in self._origins(value)[:2]]

    def _origins(self, value: Operation, copies: int = 0) -> Operations:
        """The operations that may have computed a value."""
        if value.kind != "name":
            return [_READ if self._is_input(value) else value]
        if value not in self._origins_of and copies < _MOST_COPIES:
            if value.at in self._definitions:
                reaching = self._definitions[value.at][:_MOST_ORIGINS]
                assigned = [self._assigned_at[at] for at in reaching if at in self._assigned_at]
            else:  # a field, which data flow does not follow
                assigned = self._assigned_to.get(value.label, [])[:_MOST_ORIGINS]
            found = [origin for one in assigned for origin in self._origins(one, copies + 1)]
            self._origins_of[value] = found[:_MOST_ORIGINS]
        return self._origins_of.get(value) or [value]

    def _is_input(self, value: Operation) -> bool:
        """A read, or a piece of a line that was read."""
        for _ in range(2 * _MOST_COPIES):
            if value.label == INPUT:
                return True
            is_piece = value.label == "split" or (
                value.label == "index" and all(one.kind == "number" for one in value.operands[1:])
            )
            if not is_piece or not value.operands:
                return False
            value = value.operands[0]
            if value.kind == "name" and (assigned := self._assigned_to.get(value.label)):
                value = assigned[0]
        return False


def _label(one: Operation) -> str:
    if one.kind == "number":
        return one.label if one.label in _PLAIN_NUMBERS else "number"
    return one.kind if one.kind in ("name", "string", "function") else one.label


def _role(one: Operation, at: int) -> str:
    is_unordered = one.label in COMMUTATIVE or one.label in ("print", "list", "=")
    return one.label if is_unordered else f"{one.label}{min(at, 1)}"


def _spelled(one: Operation, operands: Iterable[str]) -> str:
    return f"{one.label}({','.join(sorted(operands) if one.label in COMMUTATIVE else operands)})"


def _shape(one: Operation, levels: int) -> str:
    if one.kind in _LEAVES or not levels:
        return _label(one)
    return _spelled(one, [_shape(operand, levels - 1) for operand in one.operands[:3]])
