"""List the source files below a folder, and read them within limits."""

import os
import stat
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.index.filetypes import PROSE, UNKNOWN, file_language, may_be_source
from flowsift.index.ignores import Rules
from flowsift.text import decode

MAX_FILE_BYTES = 4_000_000
MAX_MEAN_LINE = 300  # characters; above it, code of some length counts as minified

FOREIGN_FOLDERS = frozenset({"node_modules", "bower_components", "site-packages", "__pycache__"})
_FOREIGN_MARKERS = frozenset({"pyvenv.cfg", "CACHEDIR.TAG", "conda-meta"})  # environments and build caches


class Skipped(NamedTuple):
    path: str
    reason: str


class NotSearchableError(FlowsiftError):
    """Says why a file's content is left out."""


@dataclass(frozen=True)
class SourceFile:
    path: str  # relative to the root, with "/"
    location: str
    status: os.stat_result

    @property
    def language(self) -> str:
        return file_language(self.path.rpartition("/")[2])

    @property
    def stamp(self) -> str:
        """Changes with the content: a program can put back a file's mtime, but not its ctime."""
        status = self.status
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"

    def read(self) -> str:
        if self.status.st_size > MAX_FILE_BYTES:
            raise NotSearchableError(f"too large: {self.status.st_size:,} bytes, limit {MAX_FILE_BYTES:,}")
        with Path(self.location).open("rb") as stream:
            text = decode(stream.read(MAX_FILE_BYTES))
        if "\0" in text:
            if self.language == UNKNOWN:
                return ""  # Nothing suggested that it was source, so there is nothing to report.
            raise NotSearchableError("binary")
        if self.path.endswith((".min.js", ".min.css")) or (self.language not in PROSE and _is_dense(text)):
            raise NotSearchableError("minified")
        return unicodedata.normalize("NFC", text)


@dataclass
class Listing:
    files: list[SourceFile] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def walk(root: Path) -> Listing:
    """Each file once, in order of path. `root` is a resolved path, and may be a single file."""
    if root.is_file():
        return Listing([SourceFile(root.name, str(root), root.stat())])
    listing = Listing()
    prefix = len(str(root).rstrip(os.sep)) + 1
    seen = set()
    for location, status in sorted(_entries(root), key=lambda entry: entry[0]):
        path = location[prefix:].replace(os.sep, "/")
        if isinstance(status, OSError):
            listing.skipped.append(Skipped(path, unreadable(status)))
        elif stat.S_ISLNK(status.st_mode):
            if reason := _link_problem(location, root):
                listing.skipped.append(Skipped(path, reason))
        elif not stat.S_ISREG(status.st_mode):
            listing.skipped.append(Skipped(path, "not a regular file"))
        elif status.st_nlink < 2 or (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            listing.files.append(SourceFile(path, location, status))
    return listing


def unreadable(error: OSError) -> str:
    return f"unreadable: {error.strerror}"


def wait_until_settled(files: list[SourceFile]) -> None:
    """Let the file system's clock tick, or an edit just after the reading could leave the stamp as it is."""
    now, wait = time.time(), 0.0
    for file in files:
        for changed in (file.status.st_mtime, file.status.st_ctime):
            tick = 2.0 if changed.is_integer() else 0.02
            if abs(now - changed) < tick:
                wait = max(wait, changed + tick - now)
    time.sleep(wait)


def _is_dense(text: str) -> bool:
    """Long lines, full of statements. An embedded image makes a line long too, but is only one."""
    lines = text.count("\n") + 5
    return len(text) > MAX_MEAN_LINE * lines and sum(map(text.count, ";,{")) > 5 * lines


def _entries(root: Path) -> Iterator[tuple[str, os.stat_result | OSError]]:
    pending = [(root, Rules.above(root))]
    while pending:
        folder, rules = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            if folder == root:
                raise
            yield str(folder), error
            continue
        if folder != root and not _FOREIGN_MARKERS.isdisjoint(entries):
            continue
        if ".gitignore" in entries or ".git" in entries:
            rules = rules.inside(folder)
        for name, entry in entries.items():
            if name.startswith(".") or name in FOREIGN_FOLDERS:
                continue
            try:
                is_folder = entry.is_dir(follow_symlinks=False)
                if rules.ignore(entry.path, is_folder=is_folder):
                    continue
                if is_folder:
                    pending.append((folder / name, rules))
                elif may_be_source(name):
                    yield entry.path, entry.stat(follow_symlinks=False)
            except OSError as error:
                yield entry.path, error


def _link_problem(link: str, root: Path) -> str | None:
    """Links are never followed. One that stays in the tree loses nothing: its target is listed anyway."""
    try:
        target = Path(os.path.realpath(link, strict=True))
    except OSError:
        return "broken link"
    return None if target.is_relative_to(root) else "link out of the tree"
