"""Git's ignore rules, inside a checkout or not, and however the files that hold them were saved."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from flowsift.text import read_text


class Patterns:
    """The lines of one .gitignore file. Dulwich knows their grammar; RE2 tries them all in one pass."""

    def __init__(self, lines: list[str]) -> None:
        import re2  # Only a tree with rules pays for these imports.
        from dulwich.ignore import read_ignore_patterns, translate
        from dulwich.wildmatch import MalformedPattern

        options = re2.Options()
        options.encoding, options.log_errors = re2.Options.Encoding.LATIN1, False  # Git compares bytes.
        options.max_mem = 1 << 30  # A ceiling only; the default stops at a few thousand patterns.
        self._set = re2.Set.MatchSet(options)
        self._verdicts = []
        for line in read_ignore_patterns(BytesIO(os.fsencode("\n".join(lines)))):
            # "a/**" is all that is inside a, and not a itself.
            pattern = re.sub(rb"/\*\*(/?)$", rb"/**/*\1", line.removeprefix(b"!"))
            with suppress(MalformedPattern, re2.error):  # In git, too, such a pattern matches nothing.
                self._set.Add(translate(pattern).removesuffix(rb"\Z") + rb"\z")
                self._verdicts.append(not line.startswith(b"!"))
        self._set.Compile()

    def verdict(self, path: str) -> bool | None:
        """By the last line that matches: False if it has a "!". A folder's path ends with "/"."""
        matches = self._set.Match(os.fsencode(path))
        return self._verdicts[max(matches)] if matches else None

    def cover(self, path: str) -> bool:
        """Whether they match a file, or a folder above it."""
        ends = [slash.end() for slash in re.finditer("/", path)]
        return any(self.verdict(path[:end]) for end in [*ends, len(path)])


@dataclass(frozen=True)
class Rules:
    """The rule files in force in one folder, each with the folder that it is relative to. Later ones win."""

    layers: tuple[tuple[str, Patterns], ...] = ()

    @classmethod
    def above(cls, root: Path) -> "Rules":
        """What a folder inherits. Whoever asks for an ignored folder by name wants it searched."""
        chain = [root, *root.parents]
        top = next((depth for depth, folder in enumerate(chain) if os.path.lexists(folder / ".git")), None)
        if top is None:
            return cls()._add(root, [_excludes_file(root)])
        rules = cls()
        for depth in range(top, 0, -1):
            rules = rules.inside(chain[depth])
            if rules.ignore(str(chain[depth - 1]), is_folder=True):
                rules = cls()
        return rules

    def inside(self, folder: Path) -> "Rules":
        files = [folder / ".gitignore"]
        if os.path.lexists(folder / ".git"):
            files = [_excludes_file(folder), _git_folder(folder) / "info" / "exclude", *files]
        return self._add(folder, files)

    def ignore(self, path: str, *, is_folder: bool) -> bool:
        for base, patterns in reversed(self.layers):
            if (
                verdict := patterns.verdict(path[len(base) :].replace(os.sep, "/") + "/" * is_folder)
            ) is not None:
                return verdict
        return False

    def _add(self, folder: Path, files: list[Path]) -> "Rules":
        lines = [line for file in files for line in _read(file).split("\n") if line[:1] not in ("", "#")]
        if not lines:
            return self
        return Rules((*self.layers, (os.path.join(folder, ""), Patterns(lines))))  # noqa: PTH118


def _read(file: Path) -> str:
    try:
        return read_text(file) if file.is_file() else ""
    except OSError:
        return ""


def _git_folder(checkout: Path) -> Path:
    """In a submodule or a linked work tree, `.git` is a file that points elsewhere."""
    folder = checkout / (_read(checkout / ".git").removeprefix("gitdir:").strip() or ".git")
    return folder / _read(folder / "commondir").strip()


def _excludes_file(folder: Path) -> Path:
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "-C", str(folder), "config", "--path", "core.excludesFile"]
        answer = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=5)
        return folder / os.fsdecode(answer.stdout).strip()
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")) / "git" / "ignore"  # noqa: PTH111
