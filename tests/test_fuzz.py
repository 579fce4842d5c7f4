"""Damaged functions of every language go through parsing, flow, reading and reduction.

By default they come from the flow cases. `make fuzz CORPUS=...` takes real ones, and many more rounds.
"""

import os
import re
import zlib
from functools import cache
from pathlib import Path
from random import Random

import pytest

from flowsift import Encoder, reduce
from flowsift.flow import flow_of
from flowsift.model.config import Config
from flowsift.model.reading import Reader
from flowsift.syntax import LANGUAGES, functions, parse, tokens
from flowsift.training.datasets import read_examples

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
SEED = os.environ.get("FUZZ_SEED", "0")
PIECES = re.compile(r"\w+|\s+|.")
ODD = [
    *"(){}[]<>\"'`\\#$@:;,=\n\t\r\0\fé\U0001d4b3\ud800\u2028\ufeff",
    "/*",
    "//",
    '"""',
    "<?php",
    "?>",
    "${",
]


@cache
def originals():
    if corpus := os.environ.get("FUZZ_CORPUS"):
        found = read_examples([Path(corpus)])
        by_language = {name: [one.documented for one in found if one.language == name] for name in LANGUAGES}
        return by_language | {"tsx": by_language["typescript"]}
    cases = (Path(__file__).parent / "flow" / "cases").glob("*.txt")
    return {file.stem: re.findall(r"(?ms)^== .*?\n(.*?)\n-- ", file.read_text("utf-8")) for file in cases}


def damaged(language, random):
    pieces, donor = (PIECES.findall(random.choice(originals()[language])[:1500]) for _ in range(2))
    for _ in range(random.choice([0, 1, 1, 2, 4, 12])):
        at, length = random.randrange(len(pieces) + 1), random.choice([1, 1, 2, 5, 20])
        taken = random.randrange(len(donor))
        match random.randrange(6):
            case 0:
                del pieces[at : at + length]
            case 1:
                pieces[at:at] = pieces[at : at + length] * random.randint(1, 4)
            case 2:
                pieces[at:at] = donor[taken : taken + length]
            case 3:
                pieces[at : at + 1] = [donor[taken]]
            case 4:
                pieces.insert(at, random.choice(ODD))
            case 5:
                del pieces[at + 8 * length :]
    return "".join(pieces)


def check_syntax(parsed):
    code = parsed.code
    ends = [end for token in tokens(parsed) for end in token[:2]]
    assert [0, *ends, len(code)] == sorted([0, *ends, len(code)])
    spans = [span for one in functions(parsed) for span in (one.span, one.doc) if span]
    assert all(0 <= start <= end <= len(code) for start, end in (*spans, *parsed.error_spans()))


def check_flow(parsed, operands):
    graph = flow_of(parsed, operands=operands)
    assert all(0 <= end < len(graph.nodes) for edge in graph.edges for end in edge)
    for node in graph.nodes:
        assert 0 <= node.start < node.end <= len(parsed.code)
        assert parsed.position(node.start) == (node.line, node.column)


def check_windows(reader, code, language):
    for window in reader.windows(reader.code(code, language)):
        arrays = window.arrays()
        assert len(window) <= reader.config.token_slots + reader.config.node_slots
        assert arrays.spans.min() >= 0 and arrays.spans.max() <= len(window)
        assert arrays.visible.any(axis=1).all()


def check_reduction(code, language, random):
    wanted = set(random.sample(words := re.findall(r"\w+", code), min(len(words), 2)))

    def predict(programs):
        return [
            all(word in one for word in wanted) or zlib.crc32(repr(one).encode()) % 50 == 0
            for one in programs
        ]

    unit, strategy = random.choice(["token", "token", "word"]), random.choice(["guided", "guided", "ddmin"])
    result = reduce(
        code, predict, language, random.random() < 0.7, unit=unit, strategy=strategy, max_calls=60
    )
    assert predict([result.code]) == [True]
    assert all(0 <= start <= end <= len(code) for start, end in result.kept)
    rest = iter("".join(code.split()))
    assert all(character in rest for character in "".join(result.code.split())), "not a part of the original"


@pytest.mark.parametrize("language", LANGUAGES)
def test_damaged_code_breaks_nothing(language):
    ours = Encoder.load().reader
    readers = [ours, Reader(Config(token_slots=24, node_slots=8), ours.vocabulary)]
    for number in range(ROUNDS):
        random = Random(f"{SEED} {language} {number}")
        code = damaged(language, random)
        try:
            parsed = parse(code, language, whole_file=number % 5 == 0)
            check_syntax(parsed)
            check_flow(parsed, operands=number % 2 == 0)
            check_windows(readers[number % 2], code, language)
            if number % 10 == 0:
                check_reduction(code, language, random)
        except Exception as error:
            error.add_note(f"round {number}: {code!r}")
            raise
