"""What parses in the other language, but will not compile there or means something else."""

import re

from flowsift.model.generation.jobs import Job
from flowsift.tasks.generation.fidelity import TOKEN

# All are matched against tokens with a space between any two, and with every string emptied.
_IN_BOTH = [
    r"\bbyte\b",  # signed in Java alone
    r"(?<![\w.])0\d+\b(?!\.)",  # octal in Java alone
    r"[sS]ubstring(?= \( (?:[^(),]|\([^()]*\))* ,)",  # to an end in Java, for a length in C#
    '"{3}',  # trimmed differently
]
_IN_OUTPUT = {
    Job.TO_CSHARP: [
        r"\b(boolean|final|instanceof|super|synchronized|Integer|CharAt|Println|EntrySet)\b",
        r"->|::|< >|\. class\b|\b(break|continue) \w+|(?<=\{ )this \(|Remove \( \d",
        r"\bSystem \. \w+ \(|\b(int|long|double|char|bool) \. (?!Parse|MaxValue|MinValue)\w+",
    ],
    Job.TO_JAVA: [
        r"\b(bool|foreach|typeof|nameof|uint|ulong|ushort|sbyte|decimal|Console)\b|@(?!Override)\w+",
        r"\b(string|object)(?= [\w<>\[])(?! instanceof)|\b(string|int|long|double|char)(?= \. (?!class))",
        r"(?<=\w < )(int|long|double|float|char|boolean)(?= [,>])",
        r'[=!]= ""|"" [=!]=',  # Java compares the references
    ],
}
_CSHARP_KEYWORD = re.compile(
    r"(?<!\. )\b(base|lock|params|ref|out|is|as|event|namespace|checked|fixed|operator)\b"
)
_OVERRIDES = re.compile(r"@Override|\b(toString|equals|hashCode) \(")


def pitfalls(source: str, output: str, job: Job) -> list[str]:
    """Both are methods without comments."""
    source, output = _spaced(source), _spaced(output)
    found = [match.group() for one in _IN_BOTH + _IN_OUTPUT[job] for match in re.finditer(one, output)]
    if job is Job.TO_CSHARP:
        found += [name for name in _CSHARP_KEYWORD.findall(source) if re.search(rf"(?<!@)\b{name}\b", output)]
        before, after = (code.partition("(")[0].split() for code in (source, output))
        # The training pairs say `override` where only the method's class would show it.
        if "override" in after and not _OVERRIDES.search(source.partition("{")[0]):
            found.append("override")
        if "virtual" in after and "final" in before:
            found.append("virtual")
    else:
        strings = set(re.findall(r"\bString (\w+)", output))
        compared = re.finditer(r"(\w+) [=!]= (\w+)", output)
        found += [one.group() for one in compared if strings & {*one.groups()} and "null" not in one.groups()]
    return sorted({re.sub(r"(?<!\w) | (?!\w)", "", text) for text in found})


def _spaced(code: str) -> str:
    texts = (match.group() for match in TOKEN.finditer(code))
    return " ".join('"""' if text.startswith('"""') else '""' if text[-1] == '"' else text for text in texts)
