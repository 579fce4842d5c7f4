"""The samples of GREAT (Hellendoorn et al., 2020), turned from lists of tokens back into Python."""

import keyword
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.records import Record
from flowsift.tasks.misuse import NO_BUG, Misuse

_INDENTS = {"#NEWLINE#": 0, "#INDENT#": 1, "#UNINDENT#": -1}


class GreatSample(NamedTuple):
    code: str
    misuse: Misuse | None

    @property
    def label(self) -> str:
        """The right answer to the question that `Detector.pose` makes of the code."""
        return self.misuse.label(self.code) if self.misuse else NO_BUG

    @property
    def repaired(self) -> str:
        if self.misuse is None:
            return self.code
        offset, found, suggested = self.misuse
        return self.code[:offset] + suggested + self.code[offset + len(found) :]


def is_great(record: Record) -> bool:
    return "source_tokens" in record.fields


def great_sample(record: Record) -> GreatSample:
    """Its edges and candidates are not read: the model gets those of our own analysis."""
    tokens = record.get("source_tokens", list)
    if not all(isinstance(token, str) for token in tokens):
        raise FlowsiftError(f"{record.place}: the field 'source_tokens' should hold strings")
    code, offsets = _lay_out(tokens)
    if not record.get("has_bug", bool):
        return GreatSample(code, None)
    place, targets = record.get("error_location", int), record.get("repair_targets", list)
    targets = [at for at in targets if isinstance(at, int) and 0 <= at < len(tokens)]
    if not 0 <= place < len(tokens):
        raise FlowsiftError(
            f"{record.place}: 'error_location' is {place}, but there are {len(tokens)} tokens"
        )
    # A few samples name no repair. They have a bug all the same, and no answer is right.
    return GreatSample(code, Misuse(offsets[place], tokens[place], tokens[targets[0]] if targets else ""))


def _lay_out(tokens: list[str]) -> tuple[str, list[int]]:
    """The code, and the offset of each token. Layout marks inside brackets mean nothing."""
    pieces, offsets = [], []
    length = indentation = brackets = 0
    previous, new_line = "", False
    for token in tokens:
        if token in _INDENTS:
            if not brackets:
                indentation, new_line = indentation + _INDENTS[token], bool(previous)
            offsets.append(length)
            continue
        gap = "\n" + "    " * indentation if new_line else "" if _hug(previous, token) else " "
        pieces += [gap, token]
        offsets.append(length + len(gap))
        length += len(gap) + len(token)
        brackets += token.endswith(("(", "[", "{")) - (token in (")", "]", "}"))
        previous, new_line = token, False
    return "".join(pieces), offsets


def _hug(left: str, right: str) -> bool:
    is_value = left in (")", "]") or (left.isidentifier() and not keyword.iskeyword(left))
    if is_value and right in ("(", "[", "."):
        return True
    return left in ("", ".", "@") or left.endswith(("(", "[", "{")) or right in (",", ":", ")", "]", "}")
