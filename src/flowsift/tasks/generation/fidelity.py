"""Check a translation against its source: the same literals, names, operators and statements.

This compares counts, so it finds what was dropped, added or renamed. It does not prove the two equivalent.
"""

import re
from collections import Counter
from dataclasses import dataclass

from flowsift.model.generation.jobs import Job
from flowsift.model.generation.pieces import NUMBER, OPERATOR, STRING
from flowsift.tasks.generation.counterparts import counterparts

TOKEN = re.compile(rf"(?P<literal>{STRING}|{NUMBER})|(?P<name>@?[\w$]+)|{OPERATOR}|\S")

_CONSTANTS = frozenset("true false null".split())
_LOGIC = frozenset(
    "if else for while do switch case break continue return throw try catch finally new static "
    "synchronized instanceof super ; = == != < > <= >= && || ! + - * / % & | ^ ~ ++ -- += -= *= /= %= "
    "&= |= ^= int long short byte char float double boolean void".split()
)
_IN_JAVA = {"foreach": "for", "lock": "synchronized", "is": "instanceof", "base": "super", "bool": "boolean"}
_KEYWORDS = frozenset(
    "public private protected internal virtual override sealed abstract final readonly const this var in "
    "class typeof extends default assert".split()
)
_FOREIGN = {
    Job.TO_CSHARP: re.compile(
        r"\b(boolean|final|instanceof|super|synchronized|Integer|CharAt|Println|EntrySet)\b"
        r"|->|::|< >|\. class\b"
    ),
    Job.TO_JAVA: re.compile(
        r"\b(bool|foreach|typeof|nameof|uint|ulong|ushort|sbyte|decimal|Console)\b"
        r"|\b(string|object)(?= [\w<>\[])(?! instanceof)|\bstring(?= \.)"
        r"|(?<=\w < )(int|long|double|float|char|byte|boolean)(?= [,>])"
        r'|[=!]= ""|"" [=!]='  # Java would compare the references
    ),
}
_THROWS = re.compile(r"(?<=\))\s*throws\s[\w\s.,]+(?=\{)")
_INITIALISER = re.compile(r"[^{]*\)\s*:\s*(base|this)\b")  # a statement, in Java
_OVERRIDES = re.compile(r"@Override|\b(toString|equals|hashCode) ?\(")
_TYPE_BRACKETS = re.compile(r"<(?:[\w\s.,?\[\]]|<[\w\s.,?\[\]<]*>)*>")


@dataclass(frozen=True)
class Differences:
    lost: list[str]
    added: list[str]

    def __len__(self) -> int:
        return len(self.lost) + len(self.added)


@dataclass(frozen=True)
class Contents:
    literals: Counter[str]
    logic: Counter[str]
    names: Counter[str]
    called: set[str]

    @classmethod
    def of(cls, line: str) -> "Contents":
        found = cls(Counter(), Counter(), Counter(), set())
        line = _THROWS.sub("", line)
        found.logic[";"] += bool(_INITIALISER.match(line))
        brackets = {at for match in _TYPE_BRACKETS.finditer(line) for at in range(*match.span())}
        for match in TOKEN.finditer(line):
            text = match.group()
            if match.lastgroup == "literal" or text in _CONSTANTS:
                found.literals[text.lower() if text[0].isdigit() else text] += 1
            elif (word := _IN_JAVA.get(text, text)) in _LOGIC:
                found.logic[word] += match.start() not in brackets
            elif match.lastgroup == "name" and text not in _KEYWORDS and text != "@Override":
                found.names[text.removeprefix("@")] += 1
                if line.startswith(("(", " ("), match.end()):
                    found.called.add(text)
        return found


def differences(source: str, output: str, job: Job) -> Differences:
    """Both are methods without comments."""
    before, after = Contents.of(source), Contents.of(output)
    lost, added = (
        [*(one.literals - other.literals), *(one.logic - other.logic)]
        for one, other in ((before, after), (after, before))
    )
    expected = set(counterparts(job).get("", ()))
    for name, count in before.names.items():
        spellings = _spellings(name, name in before.called, job)
        expected |= spellings
        if "" not in spellings and sum(after.names[one] + after.logic[one] for one in spellings) < count:
            lost.append(name)
    added = [one for one in [*added, *after.names] if one not in expected and one not in before.names]
    lost = [
        one
        for one in lost
        if one in before.names or not counterparts(job).get(one, set()) & after.names.keys()
    ]
    return Differences(lost, added)


def leftovers(output: str, job: Job) -> list[str]:
    """What belongs to the source's language, though the other one's grammar lets it pass."""
    texts = [match.group() for match in TOKEN.finditer(output)]
    code = " ".join('""' if text[-1] == '"' else text for text in texts)
    found = {"".join(match.group().split()) for match in _FOREIGN[job].finditer(code)}
    # Both languages have strings in triple quotes, and they trim them differently.
    return sorted(found | {text[:3] for text in texts if text.startswith('"""')})


def guesses_override(source: str, output: str) -> bool:
    """The training pairs say `override` where only the method's class would show it."""
    return "override " in output.partition("(")[0] and not _OVERRIDES.search(source.partition("{")[0])


def _spellings(name: str, called: bool, job: Job) -> set[str]:
    """Methods follow the other language's convention, and a C# property becomes Java's accessors."""
    own = {name[0].upper() + name[1:] if called else name}
    if job is Job.TO_JAVA:
        own = {name}
        if name[0].isupper() and not name.isupper():
            own |= {name[0].lower() + name[1:]} | (
                set() if called else {f"get{name}", f"set{name}", f"is{name}"}
            )
    return own | counterparts(job).get(name, set())
