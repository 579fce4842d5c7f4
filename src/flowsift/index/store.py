"""The index of one tree: an SQLite file in the cache folder, with one row for each source file.

Nothing in it is precious. Whatever goes wrong with it, it is built again, in memory if need be.
"""

import hashlib
import json
import logging
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar
from zlib import crc32

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from flowsift.index.chunks import Chunk
from flowsift.index.records import Record, read_records
from flowsift.index.walk import Skipped, wait_until_settled, walk
from flowsift.model.sketch import Sketcher
from flowsift.paths import cache_folder

FORMAT = 6  # Raise it with any change to the tables, the chunks or the terms.

_SCHEMA = """
CREATE TABLE files (path BLOB PRIMARY KEY, stamp TEXT, language TEXT, skip_reason TEXT);
CREATE TABLE features (path BLOB PRIMARY KEY REFERENCES files ON DELETE CASCADE, postings, sketches);
CREATE TABLE contents (path BLOB PRIMARY KEY REFERENCES files ON DELETE CASCADE, content);
CREATE TABLE vectors (path BLOB REFERENCES files ON DELETE CASCADE, chunk INTEGER, model TEXT, vector,
                      PRIMARY KEY (path, chunk, model));
CREATE TABLE notes (path BLOB REFERENCES files ON DELETE CASCADE, kind TEXT, note, PRIMARY KEY (path, kind));
CREATE TABLE memos (key TEXT PRIMARY KEY, memo);
"""

T = TypeVar("T")
Progress = Callable[[int, int], None]  # files read so far, and files to read


class Refresh(NamedTuple):
    files: int
    files_read: int
    skipped: list[Skipped]


class Features(NamedTuple):
    path: str
    language: str
    postings: memoryview
    sketches: memoryview


class Content(NamedTuple):
    source: str
    chunks: list[Chunk]


class Store:
    def __init__(self, database: sqlite3.Connection, root: Path) -> None:
        self._database, self._root = database, root
        # A power cut may then damage the file, but the checksums find that out.
        database.executescript("PRAGMA page_size=16384; PRAGMA synchronous=OFF; PRAGMA foreign_keys=ON")
        version = crc32(f"{FORMAT} {Sketcher.load().identity}".encode()) >> 1
        if database.execute("PRAGMA user_version").fetchone() != (version,):
            # In a file of another version this fails, as the tables are there, and the file is replaced.
            database.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version={version}; COMMIT")

    def refresh(self, workers: int | None = 1, progress: Progress | None = None) -> Refresh:
        """Read the files that are new or have changed, and forget those that are gone."""
        database = self._database
        listing = walk(self._root)
        stored = set(database.execute("SELECT path, stamp FROM files"))
        current = {(os.fsencode(file.path), file.stamp): file for file in listing.files}
        changed = [file for key, file in current.items() if key not in stored]
        with database:
            database.executemany("DELETE FROM files WHERE path = ? AND stamp = ?", stored - current.keys())
        wait_until_settled(changed)
        done = 0
        for records in read_records(changed, workers):
            with database:  # A run that is cut short keeps what it has done.
                for record in records:
                    self._insert(record)
            done += len(records)
            if progress:
                progress(done, len(changed))
        refused = database.execute("SELECT path, skip_reason FROM files WHERE skip_reason != ''").fetchall()
        skipped = listing.skipped + [Skipped(os.fsdecode(path), reason) for path, reason in refused]
        return Refresh(len(current) - len(refused), len(changed), sorted(skipped))

    def features(self) -> Iterator[Features]:
        """Of every file with chunks, in order of path."""
        query = (
            "SELECT path, language, postings, sketches FROM files JOIN features USING (path) ORDER BY path"
        )
        for path, language, postings, sketches in self._database.execute(query):
            yield Features(os.fsdecode(path), language, _unseal(postings), _unseal(sketches))

    def content(self, path: str) -> Content:
        query = "SELECT max(content) FROM contents WHERE path = ?"
        (sealed,) = self._database.execute(query, (os.fsencode(path),)).fetchone()
        source, chunks = json.loads(bytes(_unseal(sealed)))
        return Content(source, [Chunk(*fields) for fields in chunks])

    def vector(self, path: str, chunk: int, model: str) -> NDArray[np.float32] | None:
        query = "SELECT vector FROM vectors WHERE path = ? AND chunk = ? AND model = ?"
        row = self._database.execute(query, (os.fsencode(path), chunk, model)).fetchone()
        return np.frombuffer(_unseal(row[0]), np.float32) if row else None

    def keep_vectors(self, vectors: Iterable[tuple[str, int, NDArray[np.float32]]], model: str) -> None:
        rows = [(os.fsencode(path), chunk, model, _seal(vector.tobytes())) for path, chunk, vector in vectors]
        self._try("INSERT INTO vectors VALUES (?, ?, ?, ?)", rows)

    def notes(self, kind: str) -> Iterator[tuple[str, str, memoryview | None]]:
        """Each file with chunks: its path, its language, and what a task noted since it last changed."""
        query = (
            "SELECT files.path, language, note FROM files JOIN contents USING (path) "
            "LEFT JOIN notes ON notes.path = files.path AND kind = ? ORDER BY files.path"
        )
        for path, language, note in self._database.execute(query, (kind,)):
            yield os.fsdecode(path), language, None if note is None else _unseal(note)

    def keep_notes(self, kind: str, notes: Iterable[tuple[str, bytes]]) -> None:
        rows = [(os.fsencode(path), kind, _seal(note)) for path, note in notes]
        self._try("INSERT INTO notes VALUES (?, ?, ?)", rows)

    def memo(self, key: str) -> memoryview | None:
        """A memo belongs to no file, so it outlasts a change to one. Its key names what it is made of."""
        row = self._database.execute("SELECT memo FROM memos WHERE key = ?", (key,)).fetchone()
        return _unseal(row[0]) if row else None

    def keep_memos(self, memos: Iterable[tuple[str, bytes]]) -> None:
        self._try("INSERT OR REPLACE INTO memos VALUES (?, ?)", [(key, _seal(memo)) for key, memo in memos])

    def forget_memos(self, but: set[str]) -> None:
        stale = [row for row in self._database.execute("SELECT key FROM memos") if row[0] not in but]
        self._try("DELETE FROM memos WHERE key = ?", stale)

    def _try(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        with suppress(sqlite3.OperationalError), self._database:  # A full disk costs only their reuse.
            self._database.executemany(statement, rows)

    def _insert(self, record: Record) -> None:
        path, execute = os.fsencode(record.path), self._database.execute
        execute(
            "INSERT INTO files VALUES (?, ?, ?, ?)", (path, record.stamp, record.language, record.skip_reason)
        )
        if record.content:
            execute(
                "INSERT INTO features VALUES (?, ?, ?)",
                (path, _seal(record.postings), _seal(record.sketches)),
            )
            execute("INSERT INTO contents VALUES (?, ?)", (path, _seal(record.content)))


def with_store(root: Path, work: Callable[[Store], T]) -> T:
    """Do some work with the store of a tree, as its only user. The work starts again if the store fails."""

    def attempt(location: Path | str) -> T:
        with closing(sqlite3.connect(location)) as database:
            return work(Store(database, root))

    file = store_file(root)
    try:
        with _lock(file):
            try:
                return attempt(file)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
                    raise
                _delete(file)
                return attempt(file)
    except (sqlite3.DatabaseError, OSError) as error:
        result = attempt(":memory:")
        logging.getLogger("flowsift").warning("the index could not be saved in %s: %s", file.parent, error)
        return result


def store_file(root: Path) -> Path:
    return cache_folder() / "index" / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:24]}.sqlite"


def clear_store(root: Path) -> None:
    with _lock(file := store_file(root)):
        _delete(file)


def _lock(file: Path) -> FileLock:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds a copy of the source.
    return FileLock(file.with_suffix(".lock"))


def _delete(file: Path) -> None:
    file.unlink(missing_ok=True)
    file.with_suffix(".sqlite-journal").unlink(missing_ok=True)


def _seal(data: bytes) -> bytes:
    """SQLite checks its own structure, but not the data: a file cut short reads as zeros."""
    return data + _checksum(data)


def _unseal(sealed: object) -> memoryview:
    if not isinstance(sealed, bytes) or _checksum(data := memoryview(sealed)[:-4]) != sealed[-4:]:
        raise sqlite3.DatabaseError("a checksum does not match")
    return data


def _checksum(data: bytes | memoryview) -> bytes:
    return crc32(data, 1).to_bytes(4)
