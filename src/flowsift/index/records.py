"""Turn source files into what the store keeps of them, in several processes when there are many."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from flowsift.errors import FlowsiftError
from flowsift.index.batches import in_batches
from flowsift.index.chunks import split
from flowsift.index.filetypes import path_tail
from flowsift.index.terms import IDENTIFIER, postings, words_of
from flowsift.index.walk import SourceFile, unreadable
from flowsift.model.sketch import Sketcher

SKETCH_SCALE = 127  # A sketch is a unit vector, stored in 8 bits a number.


class Record(NamedTuple):
    path: str
    stamp: str
    language: str
    skip_reason: str = ""
    postings: bytes = b""
    sketches: bytes = b""  # of the whole file, of its path, and of each chunk
    content: bytes = b""  # JSON: the source and its chunks


def read_records(files: list[SourceFile], workers: int | None) -> Iterator[list[Record]]:
    return in_batches(_read, files, lambda file: file.status.st_size, workers)


def _read(file: SourceFile) -> Record:
    try:
        source = file.read()
        chunks = split(source, file.language)
    except FlowsiftError as error:
        return Record(file.path, file.stamp, file.language, str(error))
    except OSError as error:  # It may pass, so the record gets no stamp and the file is tried again.
        return Record(file.path, "", file.language, unreadable(error))
    if not chunks:
        return Record(file.path, file.stamp, file.language)
    identifiers = [IDENTIFIER.findall(source, chunk.start, chunk.end) for chunk in chunks]
    texts = [IDENTIFIER.findall(" ".join(path_tail(file.path))), *identifiers]
    sketches = Sketcher.load().sketch_words([words_of(found) for found in texts])
    whole = sketches[1:].sum(axis=0)
    sketches = np.vstack([whole / max(np.linalg.norm(whole), 1e-9), sketches])
    return Record(
        file.path,
        file.stamp,
        file.language,
        postings=postings(source, chunks, identifiers).tobytes(),
        sketches=np.rint(sketches * SKETCH_SCALE).astype(np.int8).tobytes(),
        content=json.dumps([source, chunks]).encode(),
    )
