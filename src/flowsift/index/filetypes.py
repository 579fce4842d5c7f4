"""What a file's name says about it: its language, and whether it is worth reading."""

import re
from functools import cache
from os.path import splitext

from pygments.lexers import get_all_lexers

from flowsift.errors import FlowsiftError
from flowsift.syntax import LANGUAGES, get_language, language_of

UNKNOWN = "unknown"
# Searched, but not code: documents and settings.
PROSE = frozenset("markdown restructuredtext asciidoc text tex groff org orgmode html".split())
SETTINGS = frozenset("json json5 yaml toml ini xml properties diff".split())

# Media, archives, build products, data and private keys.
_NOT_SOURCE = re.compile(
    r"""(?ix) ^id_(rsa|dsa|ecdsa|ed25519)[^.]*$ | -lock\.(json|yaml)$ | ~$ | \.(lock|
    png|jpe?g|gif|webp|ico|bmp|tiff?|svg|pdf|mp[34]|wav|ogg|mov|webm|ttf|otf|woff2?|eot|docx?|xlsx?|pptx?
    |zip|gz|tgz|bz2|xz|zst|7z|tar|jar|war|whl|py[cod]|class|o|a|so|dylib|dll|exe|wasm|map|sum|snap|orig|bak
    |csv|tsv|jsonl|ndjson|log|db|sqlite3?|parquet|np[yz]|onnx|safetensors|pt|pkl|bin|dat|ipynb|po|mo
    |pem|key|crt|cer|der|p12|pfx|jks|ppk|asc|gpg|env|tfvars|tfstate)$"""
)
# Endings that Pygments lacks, or gives to several languages.
_ENDINGS = {
    ".adoc": "asciidoc",
    ".cfg": "ini",
    ".conf": "ini",
    ".fs": "fsharp",
    ".html": "html",
    ".m": "objective-c",
    ".mdx": "markdown",
    ".pl": "perl",
    ".pm": "perl",
    ".r": "r",
    ".sql": "sql",
    ".svelte": "svelte",
    ".xml": "xml",
}


def may_be_source(name: str) -> bool:
    return not _NOT_SOURCE.search(name)


def file_language(name: str) -> str:
    """One of flowsift's languages, else Pygments' name for it, else UNKNOWN."""
    if language := language_of(name):
        return language.name
    known = _languages_by_pattern()
    return known.get(name.lower()) or known.get("*" + splitext(name)[1].lower(), UNKNOWN)  # noqa: PTH122


def path_tail(path: str) -> tuple[str, str]:
    """The folder and the name that say what a file is about. An `__init__.py` speaks for its folder."""
    outer, folder, name = f"//{path}".split("/")[-3:]
    stem = name.rpartition(".")[0] or name
    return (outer, folder) if stem in ("__init__", "index", "mod") else (folder, stem)


def languages_named(name: str) -> set[str]:
    """The languages that a filter such as "ts" or "kotlin" selects."""
    wanted = name.lower()
    wanted = next((aliases[0] for _, aliases, _, _ in _lexers() if wanted in aliases), wanted)
    for candidate in (name.lower(), wanted):
        if any(candidate in (language.name, *language.aliases) for language in LANGUAGES.values()):
            found = get_language(candidate).name
            return {found, "tsx"} if found == "typescript" else {found}
    if found_plain := {name.lower(), wanted} & set(_languages_by_pattern().values()):
        return found_plain
    raise FlowsiftError(f"unknown language {name!r}; use a name such as {', '.join(LANGUAGES)} or kotlin")


def has_lexer(language: str) -> bool:
    return language in LANGUAGES or any(language in aliases for _, aliases, _, _ in _lexers())


@cache
def _lexers() -> list[tuple[str, tuple[str, ...], tuple[str, ...], tuple[str, ...]]]:
    return [lexer for lexer in get_all_lexers(plugins=False) if lexer[1]]


@cache
def _languages_by_pattern() -> dict[str, str]:
    known = {pattern.lower(): aliases[0] for _, aliases, patterns, _ in _lexers() for pattern in patterns}
    known |= {"*" + ending: language for ending, language in _ENDINGS.items()}
    return {pattern: _own_name(language) for pattern, language in known.items()}


def _own_name(language: str) -> str:
    return "c_sharp" if language == "csharp" else language
