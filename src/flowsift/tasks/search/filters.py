"""Narrow a search to some languages and paths."""

from collections.abc import Callable, Sequence

from flowsift.index.filetypes import languages_named
from flowsift.index.ignores import Patterns

Names = str | Sequence[str]


def file_filter(language: Names, include: Names, exclude: Names) -> Callable[[str, str], bool]:
    """Decides by a file's path and language. Paths are matched as in a .gitignore file."""
    languages = {found for name in _listed(language) for found in languages_named(name)}
    included, excluded = (_patterns(_listed(globs)) for globs in (include, exclude))

    def wanted(path: str, file_language: str) -> bool:
        return (
            (not languages or file_language in languages)
            and (included is None or included.cover(path))
            and (excluded is None or not excluded.cover(path))
        )

    return wanted


def _patterns(globs: Sequence[str]) -> Patterns | None:
    return (
        Patterns([glob.removeprefix(".") if glob.startswith("./") else glob for glob in globs])
        if globs
        else None
    )


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
