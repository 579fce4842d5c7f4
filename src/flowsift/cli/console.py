"""What every command prints through: results on standard output, all else on standard error."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

SKIPS_NAMED = 5

# Control characters, and those that reorder text. Tabs and line breaks are harmless.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal, of the same length so that offsets into it still hold."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result))


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """For Python, native libraries and child processes alike."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def notice(message: str) -> None:
    print(printable(message), file=sys.stderr)


def overwrite_line(line: str, *, erase: bool) -> None:
    """Progress on a terminal."""
    print(" " * len(line) if erase else line, end="\r", file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def report_skipped(named: Sequence[tuple[str, str]], total: int, names_the_rest: str) -> None:
    """Some of the `total` paths that were left out, each with its reason."""
    for path, reason in named:
        notice(f"Skipped {path} ({reason})")
    if total > len(named):
        notice(f"Skipped {total - len(named):,} more; {names_the_rest} names them.")
