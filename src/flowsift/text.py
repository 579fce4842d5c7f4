"""Files as text, however they were saved."""

from pathlib import Path

from charset_normalizer import from_bytes


def decode(data: bytes) -> str:
    """The text of a file, without its byte order mark and with "\\n" for every line ending."""
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"], threshold=1.0).best()
    return str(match or "").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())
