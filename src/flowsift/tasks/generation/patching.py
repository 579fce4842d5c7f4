"""Carry a change of abstracted code over to the code itself. All that the change does not touch stays."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from flowsift.model.generation.edits import matches
from flowsift.syntax import Span
from flowsift.tasks.generation.abstraction import Abstraction

_TIGHT_AFTER = frozenset("( [ . ! ~ ::".split())
_TIGHT_BEFORE = frozenset(") ] [ . , ; :: ++ --".split())
_BEFORE_BRACKETS = frozenset("if for while switch catch synchronized return".split())
_BEFORE_A_SIGN = frozenset("( , = == != < > <= >= ? : return".split())
_NAME = re.compile(r"[\w$]")


class Patch(NamedTuple):
    code: str
    summary: str  # such as "<= → <"; the same wherever in a method the change is made


def patch(abstraction: Abstraction, output: str) -> Patch | None:
    """None if the output needs a name or a literal that the method does not have."""
    words = _without_added_brackets(abstraction.words, output.split())
    texts = [abstraction.spelling(word) for word in words]
    spelt = [text for text in texts if text is not None]
    if len(spelt) < len(words):
        return None
    code, spans, changes = abstraction.code, abstraction.spans, []
    for kept, following in reversed(list(pairwise(matches(abstraction.words, words)))):
        first, last = kept.source + kept.size, following.source
        added = spelt[kept.target + kept.size : following.target]
        if first == last and not added:
            continue
        removed = [abstraction.code[start:end] for start, end in spans[first:last]]
        changes.append(f"{_joined(removed) or 'nothing'} → {_joined(added) or 'nothing'}")
        left = spelt[kept.target + kept.size - 1] if kept.target + kept.size else "("
        right = spelt[following.target] if following.target < len(spelt) else ")"
        at = spans[first].start if first < len(spans) else len(abstraction.code)
        if len(removed) == len(added) == 1 and bool(_NAME.match(removed[0])) == bool(_NAME.match(added[0])):
            code = code[:at] + added[0] + code[spans[first].end :]  # with the spacing that it had
            continue
        for start, end in reversed(_runs(abstraction.code, spans[first:last]) or [Span(at, at)]):
            code = _splice(code[:start], added if start == at else [], code[end:], left, right)
    return Patch(code, ", ".join(reversed(changes)))


def _runs(code: str, spans: Sequence[Span]) -> list[Span]:
    """The spans joined, but not across a comment."""
    runs: list[Span] = []
    for start, end in spans:
        joins = runs and not code[runs[-1].end : start].strip()
        runs.append(Span(runs.pop().start if joins else start, end))
    return runs


def _without_added_brackets(before: Sequence[str], after: list[str]) -> list[str]:
    """The data's printer puts every field in brackets, and a model copies the habit."""
    old = {
        at for match in matches(list(before), after) for at in range(match.target, match.target + match.size)
    }
    needless = {
        place
        for at in range(1, len(after) - 3)
        if (after[at], after[at + 2]) == ("(", ")") and at not in old and at + 2 not in old
        if not _NAME.match(after[at - 1]) or after[at - 1] == "return"
        if after[at - 1] != ">" and not _NAME.match(after[at + 3]) and after[at + 3] != "("
        for place in (at, at + 2)
    }
    return [word for at, word in enumerate(after) if at not in needless]


def _splice(head: str, added: Sequence[str], tail: str, left: str, right: str) -> str:
    """`left` and `right` are the tokens on either side."""
    line = head.rpartition("\n")[2]
    begins_line, ends_line = not line.strip() and "\n" in head, tail.lstrip(" \t").startswith("\n")
    indent = line.removesuffix(line.lstrip())
    if not added:
        if begins_line and ends_line:
            return head.removesuffix(line) + tail.partition("\n")[2]
        if begins_line:
            return head + tail.lstrip(" \t")
        return head.rstrip(" \t") + ("" if ends_line else _gap(left, right)) + tail.lstrip(" \t")
    text = _joined(added, f"\n{indent}" if "\n" in head else " ")
    if begins_line and tail.startswith("}"):  # the last statement of a block
        text = "    " + text
    before = head if begins_line else head.rstrip(" \t") + _gap(left, added[0])
    if ends_line:
        return before + text + tail
    ends_statement = begins_line and added[-1] in (";", "{", "}")
    return before + text + (f"\n{indent}" if ends_statement else _gap(added[-1], right)) + tail.lstrip(" \t")


def _joined(texts: Sequence[str], after_statement: str = " ") -> str:
    gaps = [after_statement if left in ("{", ";") else _gap(left, right) for left, right in pairwise(texts)]
    for at, text in enumerate(texts[:-1]):
        if text == "-" and texts[at + 1][0].isdigit() and at and texts[at - 1] in _BEFORE_A_SIGN:
            gaps[at] = ""
    return "".join(text + gap for text, gap in zip(texts, [*gaps, ""], strict=False))


def _gap(left: str, right: str) -> str:
    is_call = right == "(" and bool(_NAME.match(left)) and left not in _BEFORE_BRACKETS
    return "" if is_call or left in _TIGHT_AFTER or right in _TIGHT_BEFORE else " "
