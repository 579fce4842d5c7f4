"""Remember texts, and tell whether a new one is nearly the same as any of them.

A text is its set of word triples, and MinHash estimates how much two such sets overlap. Bands of the
signature find the candidates. All of it lives in a temporary SQLite file, so memory stays flat.
"""

import re
import sqlite3
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from flowsift.errors import FlowsiftError

BANDS, ROWS = 16, 4  # finds a pair that overlaps by 0.8 in 99.98% of cases
MIN_OVERLAP = 0.6

Signature = NDArray[np.uint32]
_WORD = re.compile(rb"\w+")


class NearDuplicates:
    def __init__(self) -> None:
        self._odd = np.random.default_rng(0).integers(2**63, size=(BANDS * ROWS, 1), dtype=np.uint64) * 2 + 1
        self._store = sqlite3.connect("")
        self._store.executescript("""
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -32000;
            CREATE TABLE texts (id INTEGER PRIMARY KEY, signature BLOB, label TEXT);
            CREATE TABLE bands (band INTEGER PRIMARY KEY, text INTEGER);
            CREATE TABLE phrases (phrase TEXT PRIMARY KEY) WITHOUT ROWID;
        """)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.OperationalError):
            raise FlowsiftError(
                f"the temporary file of near-duplicates failed ({error}); set TMPDIR to a folder with room"
            ) from error

    def signature(self, text: str) -> Signature:
        words = np.array(
            [0, *map(crc32, _WORD.findall(text.encode(errors="replace"))), 0, 0], dtype=np.uint64
        )
        triples = words[:-2] * self._odd[0] + words[1:-1] * self._odd[1] + words[2:] * self._odd[2]
        signature: Signature = (((triples ^ (triples >> 29)) * self._odd).min(axis=1) >> 32).astype(np.uint32)
        return signature

    def find(self, signature: Signature) -> str | None:
        """The label under which a near-duplicate was added, if there is one."""
        candidates = self._store.execute(
            "SELECT signature, label FROM texts WHERE id IN "
            f"(SELECT text FROM bands WHERE band IN ({','.join('?' * BANDS)}))",
            self._bands(signature),
        )
        for other, label in candidates:
            if np.count_nonzero(np.frombuffer(other, np.uint32) == signature) >= MIN_OVERLAP * len(signature):
                return str(label)
        return None

    def add(self, signature: Signature, label: str) -> None:
        text = self._store.execute(
            "INSERT INTO texts VALUES (NULL, ?, ?)", (signature.tobytes(), label)
        ).lastrowid
        self._store.executemany(
            "INSERT OR IGNORE INTO bands VALUES (?, ?)", [(band, text) for band in self._bands(signature)]
        )

    def add_phrase(self, phrase: str) -> bool:
        """Whether the phrase is new, going by its words alone."""
        words = b" ".join(_WORD.findall(phrase.lower().encode(errors="replace")))
        return self._store.execute("INSERT OR IGNORE INTO phrases VALUES (?)", (words,)).rowcount == 1

    def close(self) -> None:
        self._store.close()

    def _bands(self, signature: Signature) -> list[int]:
        mixed = (signature * self._odd[:, 0]).reshape(BANDS, ROWS).sum(axis=1)
        bands: list[int] = mixed.view(np.int64).tolist()
        return bands
