"""Byte-level BPE, a piece at a time. Code repeats its pieces, so nearly all come from the cache."""

from functools import cache, lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from flowsift.errors import FlowsiftError

BUNDLED = Path(__file__).parent.parent / "bundled" / "search"


class Vocabulary:
    def __init__(self, path: Path) -> None:
        try:
            self.tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # tokenizers raises nothing narrower
            raise FlowsiftError(f"{path} is not a tokenizer: {error}") from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.sub_words = lru_cache(maxsize=200_000)(self._sub_words)

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    def _sub_words(self, piece: str) -> list[int]:
        text = piece.encode(errors="replace").decode()  # a lone surrogate cannot cross into Rust
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids


@cache
def bundled_vocabulary() -> Vocabulary:
    return Vocabulary(BUNDLED / "tokenizer.json")


def vocabulary_of(folder: Path) -> Vocabulary:
    """A model's own vocabulary, or RoBERTa's for a checkpoint that comes without one."""
    path = folder / "tokenizer.json"
    return Vocabulary(path) if folder != BUNDLED and path.exists() else bundled_vocabulary()
