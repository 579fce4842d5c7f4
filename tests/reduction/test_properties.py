"""Whatever the model does, the result is a valid, 1-minimal part that keeps the prediction."""

import ast
import re
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flowsift import reduce
from flowsift.reduction import Memory
from flowsift.reduction.program import Program
from flowsift.syntax import LANGUAGES, parse

SCRIPT = """// add up the prices
function total(items) {
  let sum = 0
  for (const item of items) { if (item.price > 0) sum += taxed(item.price, `rate ${sum}`); }
  return sum / 2;
}
"""
SAMPLES = {
    "python": '''@cache
def total(items, rate=0.5):
    """Add up the prices."""
    sum = 0  # café
    for item in items:
        if item.price > 0:
            sum += taxed(item.price,  # net
                         f"rate {rate}")
        else: continue
    return sum + \\
        1
''',
    "java": """/** Add up the prices. */
@Override public int total(List<Item> items) {
    int sum = 0; // café
    for (Item item : items) { if (item.price > 0) sum += taxed(item.price, "the rate"); else continue; }
    return sum - -1;
}""",
    "javascript": SCRIPT,
    "typescript": SCRIPT.replace("(items)", "(items: Item[]): number"),
    "tsx": SCRIPT.replace("sum / 2", "<b>{sum} in all</b>"),
    "go": """package shop

// Add up the prices.
func total(items []Item) int {
\tsum := 0
\tfor _, item := range items {
\t\tsum += taxed(item.price, "the rate")
\t}
\treturn sum
}
""",
    "ruby": """# Add up the prices.
def total(items)
  sum = 0
  items.each { |item| sum += taxed(item.price, "rate #{sum}") if item.price > 0 }
  puts <<~NOTE
    in all
  NOTE
  sum
end
""",
    "php": """<?php
// Add up the prices.
function total($items) {
    $sum = 0;
    foreach ($items as $item) { $sum += taxed($item->price, "the rate"); }
    return $sum;
}
""",
    "c_sharp": """public Shop(List<Item> items) : base(items) {
    var sum = 0; /* Add up the prices. */
    foreach (var item in items) { sum += taxed(item.price, $"rate {sum}"); }
}""",
    "c": """#include <stdio.h>
#define TWICE(x) \\
    (2 * (x))
int total(struct item *items, int n) { /* Add up the prices. */
    int sum = 0;
    while (n--) sum += taxed(items[n].price, "the rate");
    return sum;
}
""",
    "cpp": """template <class T> int total(const std::vector<T> &items) {
    int sum = 0; // Add up the prices.
    for (auto &item : items) sum += taxed(item.price, "the rate");
    return sum;
}
""",
    "rust": """/// Add up the prices.
fn total(items: &[Item]) -> i32 {
    let mut sum = 0;
    for item in items { sum += taxed(item.price, "the rate"); }
    sum
}
""",
    None: "Add up the prices, taxed at 0.5%:\n\n  items -> sum (café)\n",
}


def chance(seed, text):
    return zlib.crc32(f"{seed} {text}".encode()) / 2**32


def erratic_model(code, seed, kind):
    """Needs some words, and on top of that refuses programs at random: nothing about it is monotone."""
    needed = [word for word in set(re.findall(r"\w+", code)) if chance(seed, word) < 0.08]

    def answer(program):
        held = sum(word in program for word in needed) / len(needed) if needed else 1
        score = 1.0 if program == code else held * (0.7 + 0.3 * chance(seed, program))
        return {
            "label": score >= 0.8,
            "score": score,
            "probabilities": {True: score / 1.6, False: 1 - score / 1.6},
        }[kind]

    def preserves(program):
        got = answer(program)
        return got if kind == "label" else got >= 0.8 if kind == "score" else got[True] >= got[False]

    return answer, preserves


def parses(text, language):
    if language != "python":
        return not parse(text, language).has_errors
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True


def test_there_is_a_sample_of_every_language():
    assert set(SAMPLES) == {*LANGUAGES, None}


@pytest.mark.parametrize("language", SAMPLES)
@settings(max_examples=15)
@given(
    seed=st.integers(0, 10**6),
    kind=st.sampled_from(["label", "score", "probabilities"]),
    must_parse=st.booleans(),
    unit=st.sampled_from(["token", "word", "node", "line"]),
    strategy=st.sampled_from(["guided", "ddmin"]),
    batch_size=st.sampled_from([1, 4]),
    protect=st.sampled_from([(), ("items",)]),
)
def test_results_are_valid_minimal_parts(
    language, seed, kind, must_parse, unit, strategy, batch_size, protect
):
    code, asked = SAMPLES[language], []
    answer, preserves = erratic_model(code, seed, kind)

    def predict(programs):
        assert 0 < len(programs) <= batch_size
        asked.extend(programs)
        return [answer(program) for program in programs]

    options = {"unit": unit, "must_parse": must_parse, "protect": protect}
    threshold = 0.8 if kind == "score" else None
    result = reduce(
        code, predict, language, threshold=threshold, strategy=strategy, batch_size=batch_size, **options
    )

    assert result.minimal and result.deterministic and preserves(result.code)
    assert (result.calls, result.counts.distinct_calls) == (len(asked), len(set(asked)))
    assert result.must_parse == bool(must_parse and language)
    if result.must_parse:
        assert all(parses(program, language) for program in asked)
    program = Program(code, language, **options)
    kept = tuple(program.starts.index(span.start) for span in result.kept)
    assert program.render(kept) == result.code and program.protected <= set(kept)
    for doomed in set(kept) - program.protected:
        smaller = tuple(index for index in kept if index != doomed)
        assert not (program.is_valid(smaller) and preserves(program.render(smaller)))


@pytest.mark.parametrize("language", SAMPLES)
@settings(max_examples=20)
@given(seed=st.integers(0, 10**6), share=st.floats(0.05, 1))
def test_candidates_hold_exactly_the_kept_tokens_unglued(language, seed, share):
    program = Program(SAMPLES[language], language)
    kept = tuple(index for index in program.whole if chance(seed, index) < share)
    text = program.render(kept)
    texts = " ".join(program.texts[index] for index in kept)
    if len(kept) < len(program.whole):
        assert "".join(text.split()) == "".join(texts.split())
    assert set(re.findall(r"\w+", text)) == set(re.findall(r"\w+", texts))


@pytest.mark.parametrize("strategy", ["guided", "ddmin"])
@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_characters_are_minimal_too(strategy, seed):
    code = SAMPLES[None]
    answer, preserves = erratic_model(code, seed, "label")
    result = reduce(code, lambda programs: map(answer, programs), unit="character", strategy=strategy)
    assert result.code == "".join(code[start:end] for start, end in result.kept)
    assert preserves(result.code)
    assert not any(preserves(result.code[:at] + result.code[at + 1 :]) for at in range(len(result.code)))


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), kind=st.sampled_from(["label", "probabilities"]))
def test_what_is_remembered_never_makes_a_result_wrong(seed, kind):
    answer, preserves = erratic_model(SAMPLES["java"], seed, kind)
    memory = Memory()
    for language in ("java", "cpp", "python", "java", "c"):
        result = reduce(SAMPLES[language], lambda programs: map(answer, programs), language, memory=memory)
        assert preserves(result.code) == preserves(SAMPLES[language])
        assert result.minimal and parses(result.code, language)


@pytest.mark.parametrize("language", LANGUAGES)
def test_one_needed_name_leaves_next_to_nothing(language):
    result = reduce(
        SAMPLES[language], lambda programs: ["taxed" in program for program in programs], language
    )
    assert "taxed" in result.code and result.tokens_after <= 4
