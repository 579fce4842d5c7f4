"""Other ways to say the same: code with meaningless variable names, and queries as people type them."""

import re
from collections import defaultdict
from itertools import count
from random import Random

from flowsift.flow import data_flow

_RECEIVERS = frozenset({"self", "this", "cls"})
_FILLER = re.compile(r"\b(?:the|an?|this|given|specified|provided|current) ")
_LANGUAGE_NAMES = {"c_sharp": "c#", "cpp": "c++", "tsx": "typescript"}


def rename_variables(code: str, language: str) -> str:
    """Call the variables that carry data flow v1, v2, ..., in order of appearance."""
    graph = data_flow(code, language)
    linked = {graph.nodes[end].name for edge in graph.edges for end in edge}
    taken = set(re.findall(r"\bv\d+\b", code)) - {name.lstrip("$@") for name in linked}
    fresh = (name for number in count(1) if (name := f"v{number}") not in taken)
    renamed: dict[str, str] = defaultdict(fresh.__next__)
    parts: list[str] = []
    copied = 0
    for node in graph.nodes:
        name = node.name.lstrip("$@")
        if node.name in linked and name not in _RECEIVERS and code.endswith(name, copied, node.end):
            parts += code[copied : node.end - len(name)], renamed[name]
            copied = node.end
    return "".join(parts) + code[copied:]


def as_typed(summary: str, language: str, random: Random) -> str:
    """For "Returns the size of a file. Never fails." something like "python how to get size of file"."""
    sentence = re.split(r"[.;:,] | \(", summary.lower())[0].rstrip(".")
    if random.random() < 0.6:
        sentence = _FILLER.sub("", sentence)
    verb, *rest = sentence.split()[:12] or [summary]
    verb = re.sub(r"(?<=[^su])s$", "", re.sub(r"(?<=ss|ch|sh)es$", "", re.sub(r"ies$", "y", verb)))
    query = " ".join(["get" if verb == "return" and random.random() < 0.5 else verb, *rest])
    template = random.choice(
        ["{q}", "{l} {q}", "{l} {q}", "{q} {l}", "{q} in {l}", "how to {q}", "how to {q} in {l}"]
    )
    return template.format(q=query, l=_LANGUAGE_NAMES.get(language, language))
