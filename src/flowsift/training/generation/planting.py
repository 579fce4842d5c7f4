"""Pairs for refinement from sound code: a slip is planted, and the fix takes it out again.

Every input of Bugs2Fix has a bug. A model must also see methods that need no change, or it would always
propose one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from flowsift.model.generation.jobs import Job
from flowsift.tasks.generation.abstraction import PLACEHOLDER, abstract, renumber
from flowsift.training.generation.pairs import Pair

Words = Sequence[str]

SOUND = 0.35  # a share of methods without a bug that teaches restraint
_MOST_WORDS = 130
_MISTAKEN_FOR = {
    "<": ["<=", "<=", ">"],
    "<=": ["<", ">="],
    ">": [">=", "<"],
    ">=": [">", "<="],
    "==": ["!=", "!=", "="],
    "!=": ["=="],
    "&&": ["||"],
    "||": ["&&"],
    "++": ["--"],
    "--": ["++"],
    "+=": ["=", "-="],
    "-": ["+"],
    "true": ["false"],
    "false": ["true"],
    "0": ["1"],
    "!": [""],
}


class Slip(NamedTuple):
    start: int
    end: int
    words: Words


def abstracted(methods: Iterable[str]) -> list[Words]:
    """Those of the Java methods that are about as long as the refinement data's."""
    all_words = (abstract(code).words for code in methods if len(code) < 10 * _MOST_WORDS)
    return [words for words in all_words if len(words) <= _MOST_WORDS]


def plant(methods: Sequence[Words], count: int, sound: float, seed: int) -> list[Pair]:
    """About `count` pairs from abstracted methods. The share `sound` of them is left without a bug."""
    random, pairs = Random(seed), []
    for words in random.choices(methods, k=count):
        buggy = words if random.random() < sound else with_slip(words, random)
        # A fix cannot bring back a name that the method no longer has.
        if buggy and not any(map(PLACEHOLDER.fullmatch, set(words) - set(buggy))):
            source, target = renumber(buggy, words)
            pairs.append(Pair(source, target, Job.REFINE, made=True))
    return pairs


def with_slip(words: Words, random: Random) -> Words | None:
    body = words.index("{") + 1 if "{" in words else len(words)
    kinds = [(slips, weight) for find, weight in _KINDS if (slips := list(find(words, body)))]
    if not kinds:
        return None
    start, end, planted = random.choice(random.choices(*zip(*kinds, strict=True))[0])
    return [*words[:start], *planted, *words[end:]]


def _operators(words: Words, body: int) -> Iterator[Slip]:
    for at in range(body, len(words) - 1):
        is_bracket = words[at] in "<>" and any(map(_is_type, (words[at - 1], words[at + 1])))
        if not is_bracket and not (words[at] == ">" and words[at - 1] in ("<", ">", "]")):
            yield from (Slip(at, at + 1, other.split()) for other in _MISTAKEN_FOR.get(words[at], ()))


def _variables(words: Words, body: int) -> Iterator[Slip]:
    places = [at for at in range(1, len(words) - 1) if _is_variable(words, at) and words[at - 1] != "."]
    declared = [at for at in places if _is_type(words[at - 1]) or words[at - 1] in (">", "]")]
    names = list(dict.fromkeys(words[at] for at in declared))
    for at in places:
        if at not in declared and words[at] in names:
            others = (words[other] for other in declared if other < at and words[other] != words[at])
            yield from (Slip(at, at + 1, [other]) for other in others)


def _habits(words: Words, body: int) -> Iterator[Slip]:
    """`x = x` for `this.x = x`, `==` for `equals`, a lost `break`, and `return null` for a result."""
    for at in range(body, len(words) - 2):
        match words[at : at + 6]:
            case ["this", ".", field, "=", value, ";"] if field == value:
                yield Slip(at, at + 2, [])
            case [".", "equals", "(", other, ")", _] if words[at - 2] != "!":
                yield Slip(at, at + 5, ["==", other])
            case ["break", ";", "case" | "default", *_]:
                yield Slip(at, at + 2, [])
            case ["return", _, ";", "}"] if _is_variable(words, at + 1):
                yield Slip(at + 1, at + 2, ["null"])


def _leftovers(words: Words, body: int) -> Iterator[Slip]:
    """A statement pasted twice."""
    start, depth = body, 0
    for at in range(body, len(words)):
        depth += (words[at] == "(") - (words[at] == ")")
        if words[at] in (";", "{", "}") and not depth:
            statement = words[start : at + 1]
            if words[at] == ";" and statement[0] not in _KEYWORDS and {"(", "="} & set(statement):
                yield Slip(start, start, statement)
            start = at + 1


def _is_type(word: str) -> bool:
    return word.startswith(("TYPE_", "java.", "android.")) or word in _PRIMITIVES


def _is_variable(words: Words, at: int) -> bool:
    word = words[at]
    is_idiom = word.isalpha() and word[0].islower() and word not in _KEYWORDS and word not in _PRIMITIVES
    return (word.startswith("VAR_") or is_idiom) and words[at + 1] != "("


_PRIMITIVES = frozenset("int long short byte char float double boolean ?".split())
_KEYWORDS = frozenset(
    "synchronized if for while return new this super null true false else do try finally throw throws "
    "break continue case default instanceof final class void static public private "
    "protected assert extends".split()
)
_KINDS: list[tuple[Callable[[Words, int], Iterator[Slip]], float]] = [
    (_operators, 5),
    (_variables, 3),
    (_habits, 5),
    (_leftovers, 0.7),
]
