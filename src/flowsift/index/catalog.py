"""The chunks of a store as arrays, numbered through all files, and their vectors."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.index.chunks import Chunk
from flowsift.index.records import SKETCH_SCALE
from flowsift.index.store import Content, Store
from flowsift.index.terms import POSTING
from flowsift.model.encoder import Encoder
from flowsift.model.sketch import Sketcher
from flowsift.syntax import LANGUAGES

Floats = NDArray[np.float32]
Place = tuple[str, int, str]

_ENCODE_AT_ONCE = 1024


class Passage(NamedTuple):
    """A chunk with its file and text."""

    path: str
    language: str
    chunk: Chunk
    code: str

    @property
    def place(self) -> Place:
        """The same for all parts of a long function."""
        return self.path, self.chunk.start_line, self.chunk.name

    @property
    def grammar(self) -> str | None:
        return self.language if self.language in LANGUAGES else None


class Similarities(NamedTuple):
    """Cosines to a sketch."""

    chunks: Floats
    files: Floats
    paths: Floats


class Catalog:
    def __init__(self, store: Store, wanted: Callable[[str, str], bool] | None = None) -> None:
        """`wanted` chooses files by path and language."""
        self._store = store
        self._contents: dict[str, Content] = {}
        self.paths: list[str] = []
        self.languages: list[str] = []
        dimension = Sketcher.load().dimension
        postings, sketches, file_sketches = bytearray(), bytearray(), bytearray()
        sizes, posting_counts = [], []
        for file in store.features():
            if wanted is None or wanted(file.path, file.language):
                self.paths.append(file.path)
                self.languages.append(file.language)
                postings += file.postings
                file_sketches += file.sketches[: 2 * dimension]
                sketches += file.sketches[2 * dimension :]
                sizes.append(len(file.sketches) // dimension - 2)
                posting_counts.append(len(file.postings) // POSTING.itemsize)
        self.first_chunks = np.cumsum([0, *sizes])[:-1]  # of each file
        self.files = np.repeat(np.arange(len(sizes)), sizes)  # of each chunk
        self._sketches = np.frombuffer(sketches, np.int8).reshape(-1, dimension)
        self._file_sketches = np.frombuffer(file_sketches, np.int8).reshape(-1, 2, dimension)
        table = np.frombuffer(postings, POSTING)
        self._terms, self._counts = np.ascontiguousarray(table["term"]), table["count"]
        self._owners = table["chunk"]
        self._owners += np.repeat(self.first_chunks.astype(np.uint32), posting_counts)
        self.lengths = np.bincount(self._owners, minlength=len(self)).astype(np.float32)  # in distinct terms

    def __len__(self) -> int:
        return len(self.files)

    def counts(self, *terms: int) -> Floats:
        """How often each chunk has a term; of several, the most frequent."""
        counts = np.zeros(len(self), np.float32)
        for term in terms:
            rows = np.flatnonzero(self._terms == term)
            np.maximum.at(counts, self._owners[rows], self._counts[rows].astype(np.float32))
        return counts

    def similarities(self, sketch: Floats) -> Similarities:
        tables = (self._sketches, self._file_sketches[:, 0], self._file_sketches[:, 1])
        scaled = sketch / SKETCH_SCALE
        return Similarities(*(np.einsum("ij,j->i", table, scaled, dtype=np.float32) for table in tables))

    def per_file(self, values: Floats) -> Floats:
        """Sum a number for each chunk over each file."""
        return np.add.reduceat(values, self.first_chunks)

    def numbers_in(self, path: str) -> list[int]:
        return np.flatnonzero(self.files == self.paths.index(path)).tolist() if path in self.paths else []

    def passage(self, number: int) -> Passage:
        file = self.files[number]
        source, chunks = self._content(file)
        chunk = chunks[number - self.first_chunks[file]]
        return Passage(self.paths[file], self.languages[file], chunk, source[chunk.start : chunk.end])

    def vectors(self, numbers: Sequence[int], encoder: Encoder) -> Floats:
        """The graph model's vector of each chunk, from the store or else encoded and stored."""
        files = self.files[list(numbers)]
        keys = [(self.paths[f], int(n - self.first_chunks[f])) for n, f in zip(numbers, files, strict=True)]
        vectors = np.empty((len(keys), encoder.dimension), np.float32)
        missing = []
        for row, key in enumerate(keys):
            if (stored := self._store.vector(*key, encoder.identity)) is None:
                missing.append(row)
            else:
                vectors[row] = stored
        for start in range(0, len(missing), _ENCODE_AT_ONCE):
            rows = missing[start : start + _ENCODE_AT_ONCE]
            vectors[rows] = encode((self.passage(numbers[row]) for row in rows), encoder)
            self._store.keep_vectors([(*keys[row], vectors[row]) for row in rows], encoder.identity)
        return vectors

    def _content(self, file: int) -> Content:
        path = self.paths[file]
        if path not in self._contents:
            self._contents[path] = self._store.content(path)
        return self._contents[path]


def encode(passages: Iterable[Passage], encoder: Encoder) -> Floats:
    codes, grammars = zip(*((passage.code, passage.grammar) for passage in passages), strict=True)
    return encoder.encode_code(list(codes), list(grammars))
