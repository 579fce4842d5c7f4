"""Files as text, however they were saved."""

import codecs
from pathlib import Path

_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode(data: bytes) -> str:
    """The text of a file, without its byte order mark and with "\\n" for every line ending."""
    from bs4.dammit import UnicodeDammit  # 35 ms, which a command that reads no file need not spend

    if data in _EMPTY:  # The library would log an empty result as a failure.
        return ""
    # A fixed order, where a statistical detector can take valid UTF-8 for something else.
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())
