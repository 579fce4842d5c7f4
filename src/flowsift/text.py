"""Files as text, however they were saved."""

import codecs
import io
from collections.abc import Iterator
from gzip import GzipFile
from pathlib import Path

from flowsift.errors import FlowsiftError

_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode(data: bytes) -> str:
    """The text of a file, without its byte order mark and with "\\n" for every line ending."""
    from bs4.dammit import UnicodeDammit  # 35 ms, which a command that reads no file need not spend

    if data in _EMPTY:  # The library would log an empty result as a failure.
        return ""
    # A fixed order, where a statistical detector can take valid UTF-8 for something else.
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_lines(stream: io.BufferedReader | GzipFile) -> Iterator[str]:
    """As `decode`, for a file of any size."""
    from bs4.dammit import EncodingDetector

    _, marked = EncodingDetector.strip_byte_order_mark(stream.peek(4))
    for line in io.TextIOWrapper(stream, marked or "latin-1", errors="replace"):
        # Latin-1 hands the bytes through, cut at every kind of line ending.
        yield line.removeprefix("\ufeff") if marked or line.isascii() else decode(line.encode("latin-1"))


def read_text(path: Path) -> str:
    return decode(path.read_bytes())


def valid_unicode(text: str) -> str:
    """With escapes for the lone surrogates of a file name that is not UTF-8, which most formats refuse."""
    return text.encode(errors="backslashreplace").decode()


def read_code(path: Path) -> str:
    if "\0" in (code := read_text(path)):
        raise FlowsiftError(f"{path}: this is a binary file, not source code")
    return code
