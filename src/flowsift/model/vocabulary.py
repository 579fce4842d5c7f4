"""Byte-level BPE, a piece at a time. Code repeats its pieces, so nearly all come from the cache."""

from functools import cache, lru_cache
from pathlib import Path

from tokenizers import ByteLevelBPETokenizer, Tokenizer

from flowsift.errors import FlowsiftError

BUNDLED = Path(__file__).parent.parent / "bundled" / "search"

_SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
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
    """RoBERTa's."""
    return Vocabulary(Tokenizer.from_file(str(BUNDLED / "tokenizer.json")))


def vocabulary_of(folder: Path, size: int) -> Vocabulary:
    """A model's own vocabulary, or RoBERTa's for a checkpoint that comes without one."""
    if folder != BUNDLED and (tokenizer := _stored_tokenizer(folder)):
        if [tokenizer.token_to_id(token) for token in _SPECIAL[:4]] != [0, 1, 2, 3]:
            raise FlowsiftError(f"the vocabulary in {folder} must begin with {' '.join(_SPECIAL[:4])}")
        return Vocabulary(tokenizer)
    if size != bundled_vocabulary().tokenizer.get_vocab_size():
        raise FlowsiftError(f"the model has its own {size:,} sub-words: put its tokenizer.json in {folder}")
    return bundled_vocabulary()


def _stored_tokenizer(folder: Path) -> Tokenizer | None:
    try:
        if (folder / "tokenizer.json").exists():
            return Tokenizer.from_file(str(folder / "tokenizer.json"))
        if (folder / "vocab.json").exists():  # the older form, in which GraphCodeBERT is published
            older = ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
            older.add_special_tokens(_SPECIAL)
            return Tokenizer.from_str(older.to_str())
    except Exception as error:  # tokenizers raises nothing narrower
        raise FlowsiftError(f"the tokenizer in {folder} cannot be read: {error}") from error
    return None
