"""Words to a name, by the language's custom."""

import keyword
from collections.abc import Sequence

from flowsift.syntax import Language

_SNAKE_CASE = frozenset({"python", "ruby", "rust", "c", "cpp"})
_PASCAL_CASE = frozenset({"c_sharp", "go"})

_COMMON = "break case const continue default else for if return switch "
_C = _COMMON + "char do double enum float goto int long short static void volatile while "
_CLASSES = "class false new this throw true try "
_C_ONLY = "auto extern inline register signed sizeof struct typedef union unsigned "
# `delete`, `catch` and `finally` are left out, since methods often have those names.
_SCRIPT = (
    _COMMON + _CLASSES + "do enum export extends function import in null super typeof var void while with"
)
# Ruby and PHP let a method have any name, and no keyword of C# has a capital.
_RESERVED = {
    "python": " ".join(keyword.kwlist),
    "java": _C + _CLASSES + "abstract assert boolean byte catch extends final finally implements import "
    "instanceof interface native null package private protected public super synchronized throws transient",
    "c": _C + _C_ONLY,
    "cpp": _C + _C_ONLY + _CLASSES + "and bool catch delete explicit export friend mutable namespace not "
    "operator or private protected public template typeid typename using virtual xor",
    "rust": "as async await box break const continue crate do dyn else enum extern false final fn for if "
    "impl in let loop macro match mod move mut pub ref return self static struct super trait true try type "
    "unsafe use where while yield",
    "go": _COMMON + "chan defer func go goto import interface map package range select struct type var",
} | dict.fromkeys(("javascript", "typescript", "tsx"), _SCRIPT)


def spell(words: Sequence[str], language: Language) -> str:
    if language.name in _SNAKE_CASE:
        name = "".join(word if word.isdigit() else f"_{word}" for word in words).removeprefix("_")
    else:
        plain = 0 if language.name in _PASCAL_CASE else 1
        name = "".join([*words[:plain], *map(str.capitalize, words[plain:])])
    return _unreserved(name, language)


def marked_like(own: str, name: str, language: Language) -> str:
    """Keep what a name says besides its words: that it is private, and Ruby's `?` or `!`."""
    if language.name == "go" and own[0].islower():
        name = _unreserved(name[0].lower() + name[1:], language)
    return own[: len(own) - len(own.lstrip("_#"))] + name + own[len(own.rstrip("?!")) :]


def _unreserved(name: str, language: Language) -> str:
    return f"{name}_" if name in _RESERVED.get(language.name, "").split() else name
