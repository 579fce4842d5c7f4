import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowsift.text import decode

SOURCE = "class Größe { // naïve, © Müller\n  int x;\n}\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, newline):
    assert decode(SOURCE.replace("\n", newline).encode(encoding)) == SOURCE


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (codecs.BOM_UTF16_BE + SOURCE.encode("utf-16-be"), SOURCE),
        ("“it’s” €1".encode("cp1252"), "“it’s” €1"),  # noqa: RUF001
        (b'x = "\x81\x90"', 'x = "\x81\x90"'),
        ('# coding: latin-1\nx = "é"'.encode(), '# coding: latin-1\nx = "é"'),
        (b"", ""),
        (codecs.BOM_UTF8, ""),
    ],
)
def test_awkward_files_are_read_without_complaint(data, text, caplog):
    assert decode(data) == text
    assert not caplog.records


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode(text.encode()) == text
