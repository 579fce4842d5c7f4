"""Check a translation against its source: the same literals, names, operators and statements.

This compares tokens, so it finds what was dropped, added, renamed or moved. It proves no equivalence.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from flowsift.model.generation.jobs import Job
from flowsift.model.generation.pieces import NUMBER, OPERATOR, STRING
from flowsift.tasks.generation.counterparts import counterparts

TOKEN = re.compile(rf"(?P<literal>{STRING}|{NUMBER})|(?P<name>@?[\w$]+)|{OPERATOR}|\S")

_CONSTANTS = frozenset("true false null".split())
_OPERATORS = frozenset("= == != < > <= >= && || ! + - * / % & | ^ ~ ++ -- += -= *= /= %= &= |= ^=".split())
_LOGIC = _OPERATORS | frozenset(
    "if else for while do switch case break continue return throw try catch finally new static ; this class "
    "synchronized instanceof super public private protected int long short byte char float double boolean "
    "void".split()
)
_IN_JAVA = {
    "foreach": "for",
    "lock": "synchronized",
    "is": "instanceof",
    "base": "super",
    "bool": "boolean",
    "typeof": "class",
}
_KEYWORDS = frozenset(
    "internal virtual override sealed abstract final readonly const var in extends default assert".split()
)
_TYPES = ("string", "object")  # which look like variables
_THROWS = re.compile(r"(?<=\))\s*throws\s[\w\s.,]+(?=\{)")
_INITIALISER = re.compile(r"[^{]*\)\s*:\s*(base|this)\b")  # a statement, in Java
_TYPE_BRACKETS = re.compile(r"<(?:[\w\s.,?\[\]]|<[\w\s.,?\[\]<]*>)*>")


@dataclass(frozen=True)
class Differences:
    lost: list[str]
    added: list[str]
    reordered: bool  # though nothing was lost or added

    def __bool__(self) -> bool:
        return bool(self.lost or self.added or self.reordered)


class Use(NamedTuple):
    name: str
    called: bool
    is_member: bool


@dataclass(frozen=True)
class Contents:
    signs: Counter[str]  # literals, operators and keywords
    uses: Counter[Use]
    order: list[str]  # of the body's literals, operators, braces and variables

    @classmethod
    def of(cls, line: str) -> "Contents":
        found, previous = cls(Counter(), Counter(), []), ""
        line = _THROWS.sub("", line)
        initialiser = _INITIALISER.match(line)
        found.signs[";"] += bool(initialiser)
        body = initialiser.end() if initialiser else line.find("{") + 1
        brackets = {at for match in _TYPE_BRACKETS.finditer(line) for at in range(*match.span())}
        for match in TOKEN.finditer(line):
            text, in_order = match.group(), match.group() == "}"
            if match.lastgroup == "literal" or text in _CONSTANTS:
                text, in_order = text.lower() if text[0].isdigit() else text, True
                found.signs[text] += 1
            elif (word := _IN_JAVA.get(text, text)) in _LOGIC:
                counts = text not in _OPERATORS or match.start() not in brackets
                found.signs[word] += counts
                in_order = counts and text in _OPERATORS
            elif text == "(":  # one that groups, and is no call's
                found.signs[text] += previous in _OPERATORS - {">"} | {"(", ",", "return"}
            elif match.lastgroup == "name" and text not in _KEYWORDS and text != "@Override":
                text = text.removeprefix("@")
                use = Use(text, line.startswith(("(", " ("), match.end()), previous == ".")
                found.uses[use] += 1
                in_order = text[:1].islower() and not (use.called or use.is_member or text in _TYPES)
            if in_order and match.start() >= body:
                found.order.append(text)
            previous = text
        return found


def differences(source: str, output: str, job: Job) -> Differences:
    """Both are methods without comments."""
    before, after = Contents.of(source), Contents.of(output)
    gone, new = before.signs - after.signs, after.signs - before.signs
    for use, count in after.uses.items():
        new[use.name] += count
    unmatched = dict(before.uses)
    unmatched |= {Use(sign, False, False): count for sign, count in gone.items()}
    lost, free = [], set(counterparts(job).get("", ()))
    for use, count in unmatched.items():
        spellings = [] if use.name in gone else _spellings(use, job)
        spellings += sorted(counterparts(job).get("bool" if use.name == "boolean" else use.name, ()))
        for spelling in spellings:
            spelling = _IN_JAVA.get(spelling, spelling)
            taken = min(count, new[spelling])
            count, new[spelling] = count - taken, new[spelling] - taken
        if count and "" not in spellings:
            lost.append(use.name)
    # `var` may become a type that the method names elsewhere.
    free |= {use.name for use in before.uses if use.name[:1].isupper() and "var " in source}
    added = [name for name in +new if name not in free]
    orders = [before.order, after.order]
    if before.order.count("}") != after.order.count("}"):  # braces around one statement come and go
        orders = [[text for text in order if text != "}"] for order in orders]
    return Differences(list(dict.fromkeys(lost)), added, not (lost or added) and orders[0] != orders[1])


def _spellings(use: Use, job: Job) -> list[str]:
    """Methods follow the other language's convention, and another object's property may become accessors."""
    name, called, is_member = use
    if job is Job.TO_CSHARP:
        return [name[:1].upper() + name[1:] if called else name]
    accessors = [f"get{name}", f"set{name}", f"is{name}"] if is_member and not called else []
    return [name, *accessors, *([name[:1].lower() + name[1:]] if called or is_member else [])]
