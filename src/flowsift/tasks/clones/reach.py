"""The part of a program that does its work: without unused helpers and code that fetches input."""

from collections import defaultdict

from flowsift.tasks.clones.lexicon import meaning
from flowsift.tasks.clones.operations import Operation, Operations, descend

INPUT = "<input>"  # the label of a call by which a program reads its input

# The runtime calls these, so no call to them need appear.
_CALLED_BACK = frozenset({"run", "compareTo", "compare", "__init__", "__lt__", "initialize"})
# All that a function does which only fetches input.
_READING = frozenset(
    "read more split list range index = for while return throw catch null len == if append".split()
)

Defined = dict[str, Operations]


def working_part(roots: Operations) -> Operations:
    """Of a program that reads and prints, what its entry point reaches; of other code, everything.

    Calls of the program's own functions are relabelled, as their names are the author's choice.
    """
    defined: Defined = defaultdict(list)
    for root in roots:
        if root.kind == "function":
            defined[root.label].append(root)
    loose = [root for root in roots if root.kind not in ("function", "name")]
    entries = defined.get("main", []) + defined.get("Main", [])
    if not entries and not any(one.label == "print" or one.name in defined for one in descend(loose)):
        for root in roots:
            _mark_recursion(root)
        return roots
    entries += [one for name in sorted(_CALLED_BACK & defined.keys()) for one in defined[name]]
    reached = _with_callees(loose + entries, defined)
    # A module with a stray print or a demonstration is no program, nor is one whose start is not seen here.
    if not {INPUT, "print"} <= {one.label for one in descend(reached)}:
        reached += [function for functions in defined.values() for function in functions]
    return _without_unused(reached)


def _with_callees(entries: Operations, defined: Defined) -> Operations:
    """Takes the functions that it places out of `defined`."""
    readers = _readers(defined)
    own = {name for name in defined if meaning(name) != "print"}
    for name in readers.union(entry.label for entry in entries if entry.kind == "function"):
        defined.pop(name, None)
    pending = list(entries)
    for root in pending:  # which grows
        _mark_recursion(root)
        for one in list(descend([root])):
            name = one.label if one.kind == "name" else one.name if one.kind == "call" else ""
            if name in readers or name == "gets" or (one.kind == "call" and one.label == "read"):
                one.kind, one.label = "call", INPUT
            elif name in own and one.label != "recurse":
                one.label = "call" if one.kind == "call" else name
                one.body = defined.pop(name, [])
                pending += one.body
    return entries


def _mark_recursion(function: Operation) -> None:
    for one in descend(function.body if function.kind == "function" else ()):
        if one.kind == "call" and one.name == function.label:
            one.label = "recurse"


def _without_unused(roots: Operations) -> Operations:
    """Of the assignments outside functions, only those whose name occurs again."""
    everything = list(descend(roots))
    targets = {target for one in everything if one.kind == "assign" for target in one.body}
    used = {one.label for one in everything if one.kind == "name" and one not in targets}
    return [
        root
        for root in roots
        if root.kind != "assign"
        or any(target.kind != "name" or target.label in used for target in root.body)
        or any(one.label == INPUT for one in descend(root.operands))
    ]


def _readers(defined: Defined) -> set[str]:
    readers = {name for name in defined if meaning(name) == "read"}
    for _ in range(2):  # `readArray` calls `ni`, which calls `nextInt`
        readers |= {name for name, functions in defined.items() if _only_reads(functions[0], readers)}
    return readers


def _only_reads(function: Operation, readers: set[str]) -> bool:
    done = {
        "read" if one.name in readers else one.label
        for one in descend(function.body)
        if one.kind not in ("name", "number", "string")
    }
    return "read" in done and done <= _READING
