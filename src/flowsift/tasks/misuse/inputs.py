"""What the networks are given: slots, relations between slots, and facts on each use with each variable.

A large model would work the relations and facts out for itself. A small one has to be told. A pair's facts
describe the function without that use, so the variable that stands there is judged as its rivals are.

Shapes: B functions, L slots, V variables, U uses, P pairs of a use and a variable.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.model.inputs import rounded_up
from flowsift.tasks.misuse.reading import BUCKETS, Reading

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]

RELATIONS, FLOW_RELATIONS = 14, 5
FACTS, FLOW_FACTS = 2 * RELATIONS + 25, 8
_STEP = 8


class Inputs(NamedTuple):
    buckets: Indices  # B x L x ids; all 0 in padding
    relations: Flags  # B x relations x L x L
    members: Floats  # B x V x L: each variable's occurrences, with weights that sum to 1
    facts: Floats  # P x facts; a function's pairs are its U x V, row by row
    slots: Indices  # P: the use, among B x L
    variables: Indices  # P: the variable, among B x V
    written: Indices  # P: the pair of the same use with the variable that stands there
    own_facts: Floats  # B x L x facts: that pair's facts, for the slots of uses


def padded_length(reading: Reading) -> int:
    return rounded_up(len(reading.texts), _STEP)


def inputs(readings: Sequence[Reading], data_flow: bool) -> Inputs:
    """The readings must have choices, and one padded length."""
    count, length = len(readings), padded_length(readings[0])
    most = rounded_up(max(len(reading.variables) for reading in readings), _STEP)
    buckets = np.zeros((count, length, 12), np.int64)
    relations = np.zeros((count, RELATIONS + data_flow * FLOW_RELATIONS, length, length), bool)
    members = np.zeros((count, most, length), np.float32)
    own_facts = np.zeros((count, length, FACTS + data_flow * FLOW_FACTS), np.float32)
    facts, slots, variables, written, pairs = [], [], [], [], 0
    for row, reading in enumerate(readings):
        size, width, uses = len(reading.texts), len(reading.variables), reading.uses.astype(np.int64)
        related = relations[row, :, :size, :size]
        buckets[row, :size] = _buckets(reading)
        _relate(reading, related)
        reads, writes = _membership(reading, reading.uses), _membership(reading, reading.definitions)
        occurs = np.maximum(reads, writes)
        members[row, :width, :size] = (occurs / np.maximum(occurs.sum(0), 1)).T
        known = _facts(reading, related[:RELATIONS], reads, writes)
        if data_flow:
            known = np.concatenate([known, _flow(reading, related[RELATIONS:], writes)])
        known = known.reshape(len(known), -1).T
        own = np.arange(len(uses)) * width + reading.used
        own_facts[row, uses] = known[own]
        facts.append(known)
        slots.append((row * length + uses).repeat(width))
        variables.append(row * most + np.arange(len(known)) % width)
        written.append((pairs + own).repeat(width))
        pairs += len(known)
    joined = np.concatenate
    return Inputs(
        buckets,
        relations,
        members,
        joined(facts),
        joined(slots),
        joined(variables),
        joined(written),
        own_facts,
    )


def _buckets(reading: Reading) -> Indices:
    columns, pieces = reading.columns, reading.pieces[reading.texts].astype(np.int64)
    whole, after = pieces[:, 0], _next(columns.before)
    borrowed = np.stack(
        [after, whole[columns.owner], whole[columns.label], whole[columns.opener], whole[columns.header]], 1
    )
    # Shifted, so that `len` as the owner has another row than `len` itself.
    borrowed = 1 + (borrowed + np.arange(1, 6) * 1009) % (BUCKETS - 1)
    return np.concatenate([pieces, reading.table[:3].T, borrowed], 1)


def _relate(reading: Reading, out: Flags) -> None:
    """Whether the slot of the column is, to that of the row, ..."""
    columns, texts = reading.columns, reading.texts.astype(np.int32)
    at = np.arange(len(texts), dtype=np.int32)
    before, after = columns.before.astype(np.int32) << 16, _next(columns.before).astype(np.int32) << 16
    statement = np.cumsum(columns.opener == at)
    matches = [
        (texts, texts),  # the same text
        (statement, statement),  # in the same statement
        (statement - 1, statement),  # in the one before
        (statement + 1, statement),  # in the one after
        (columns.header, columns.header),  # in the same block
        (columns.header, columns.opener),  # in the header of its block
        (columns.owner, at),  # its owner
        (columns.label, at),  # its label
        (np.where(columns.owner, columns.owner, -1), columns.owner),  # in the same brackets
        (following := after + _next(texts), following),  # followed by the same, such as `.append`
        (preceding := before + texts[at - 1], preceding),  # preceded by the same
        (argument := (texts[columns.owner] << 16) + columns.place, argument),  # the same argument of the same
        (frame := before + (after >> 16), frame),  # between the same punctuation
    ]
    rows, others = np.array(matches, np.int32).transpose(1, 0, 2)
    np.equal(rows[:, :, None], others[:, None], out=out[: len(matches)])
    np.greater(at[:, None], at, out=out[len(matches)])  # earlier
    out[:, at, at] = False


def _membership(reading: Reading, slots: NDArray[np.int16]) -> Floats:
    """L x V: which variable each of these slots names."""
    found = np.zeros((len(reading.texts), len(reading.variables)), np.float32)
    found[slots, reading.texts[slots]] = 1
    return found


def _facts(reading: Reading, related: Flags, reads: Floats, writes: Floats) -> Floats:
    """facts x U x V."""
    uses, used, columns, size = reading.uses, reading.used, reading.columns, len(reading.texts)
    variable, at = np.arange(len(reading.variables)), np.arange(size)[:, None]
    out = np.empty((FACTS, len(uses), len(variable)), np.float32)
    rows = related[:, uses].astype(np.float32)
    out[:RELATIONS], out[RELATIONS : 2 * RELATIONS] = np.log1p(rows @ reads), np.log1p(rows @ writes)

    other_reads = reads.sum(0) - reads[uses]
    occurs = reads + writes > 0
    last = np.maximum.accumulate(np.where(occurs, at, 0))[uses - 1]  # 0 for none
    coming = _next(np.minimum.accumulate(np.where(occurs, at, size)[::-1])[::-1] % size)[uses]
    recency = (-last).argsort(1, kind="stable").argsort(1)
    name = np.full_like(uses, columns.header[(columns.header > 0).argmax()] + 1)  # the slot after `def`
    alike = [columns.label[uses], columns.owner[uses], uses - 1, (uses + 1) % size, name]
    facts = [
        reads[uses],  # it stands there
        other_reads == 0,
        np.log1p(other_reads),
        np.log1p((other_reads == 0).sum(1, keepdims=True)),  # a stub leaves many unread
        np.log(writes.sum(0) + 1),
        writes[columns.header == 0].any(0),  # a parameter
        variable == 0,
        last == 0,
        np.log(uses[:, None] - last) / 3,
        writes[last, variable],
        1 / (1 + recency),
        coming == 0,
        np.log(np.maximum(coming - uses[:, None], 1)) / 3,
        writes[coming, variable],
        variable == used[np.arange(len(uses)) - 1, None] + 1,  # passed on in the order of definition
        variable == _next(used)[:, None] - 1,
        variable == used[np.arange(len(uses)) - 1, None],
        variable == _next(used)[:, None],
        np.log(len(variable)) / 2,
        np.log(len(uses)) / 3,
        *reading.likeness.T[reading.texts[np.array(alike)]],
    ]
    for row, fact in zip(out[2 * RELATIONS :], facts, strict=True):
        row[:] = fact
    return out


def _flow(reading: Reading, related: Flags, writes: Floats) -> Floats:
    """Fills in the graph of the code as it is written, and returns what the graph says of each pair."""
    uses, definitions, reaching, feeding = (
        reading.uses,
        reading.definitions,
        reading.reaching,
        reading.feeding,
    )
    defines = writes[definitions]  # D x V
    edges = (reaching & (reading.used[:, None] == reading.texts[definitions])).astype(np.float32)
    related[0][uses[:, None], definitions] = edges
    related[1][uses[:, None], definitions] = feeding
    related[2:4] = related[:2].transpose(0, 2, 1)
    related[4][uses[:, None], uses] = edges @ edges.T  # two uses of one value

    readers = edges.sum(0) - edges  # U x D, besides this use
    unread = readers == 0
    read_before = edges.cumsum(0) - edges > 0
    derived = (edges.T @ feeding).astype(np.float32)  # D x D: the second is computed from the first
    beside = (reading.columns.opener[uses, None] == reading.columns.opener[uses]) @ edges - edges
    kinds = [
        reaching,
        reaching & unread,
        reaching & ~read_before,
        reaching & (readers == 1),
        unread,
        feeding,
        reaching & (beside @ derived > 0),  # computed from what the statement uses as well
        reaching & (beside @ derived.T > 0),  # or the other way round
    ]
    found: Floats = np.log1p(np.array(kinds, np.float32) @ defines)
    return found


def _next(values: NDArray[np.integer]) -> NDArray[np.integer]:
    """Each row's successor; zeros for the last."""
    following = np.zeros_like(values)
    following[:-1] = values[1:]
    return following
