"""Code and prose as plain words: `parseHTTPDate` and `parse_http_date` both give parse, http, date."""

import re

WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^\W\x00-\x7f]+")


def split_words(text: str) -> list[str]:
    return " ".join(WORD.findall(text)).lower().split()
