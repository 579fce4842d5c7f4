"""Words to a name, by the language's custom. The method's own name has no say, since it is hidden."""

from collections.abc import Sequence

from flowsift.syntax import Language

_SNAKE_CASE = frozenset({"python", "ruby", "rust", "c", "cpp"})
_PASCAL_CASE = frozenset({"c_sharp", "go"})
_JAVA_KEYWORDS = frozenset(
    "abstract assert boolean break byte case catch char class const continue default do double else enum "
    "extends false final finally float for goto if implements import instanceof int interface long native "
    "new null package private protected public return short static strictfp super switch synchronized this "
    "throw throws transient true try void volatile while".split()
)


def spell(words: Sequence[str], language: Language) -> str:
    if language.name in _SNAKE_CASE:
        return "".join(word if word.isdigit() else f"_{word}" for word in words).removeprefix("_")
    plain = 0 if language.name in _PASCAL_CASE else 1
    return "".join([*words[:plain], *map(str.capitalize, words[plain:])])


def is_usable(name: str, language: Language) -> bool:
    return name.isidentifier() and not (language.name == "java" and name in _JAVA_KEYWORDS)
