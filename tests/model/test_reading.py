import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowsift.model.config import Config
from flowsift.model.original_reading import original_tokens
from flowsift.model.reading import Reader
from flowsift.model.vocabulary import bundled_vocabulary
from flowsift.syntax import parse

OURS = Reader(Config(reading="flowsift"), bundled_vocabulary())
ORIGINAL = Reader(Config(), bundled_vocabulary())


def spelled(ids):
    return bundled_vocabulary().tokenizer.decode(ids, skip_special_tokens=False)


def names(reading):
    return [spelled(reading.ids[start:end]).strip() for start, end, _ in reading.nodes]


def test_our_reading_keeps_comments_splits_names_and_ties_nodes_to_them():
    reading = OURS.code("  def f(maxSize):\n\t# größe\n\tnew_size = maxSize\n\treturn new_size\n", "python")
    assert spelled(reading.ids) == "def f(max size): # größe new size = max size return new size"
    assert names(reading) == ["max size", "new size", "max size", "new size"]
    assert [list(node.sources) for node in reading.nodes] == [[], [2], [0], [1]]


@given(st.text() | st.sampled_from(["<s>", "a </s> <mask>", "\ud800", "_", "__"]))
def test_text_never_becomes_a_special_token(text):
    assert all(3 < word < 50264 for word in OURS.text(text).ids)


def test_the_original_reading_has_literals_as_nodes_and_no_comments():
    reading = ORIGINAL.code('def f():\n    """Doc."""\n    x = 0  # zero\n    return x', "python")
    assert spelled(reading.ids) == "def f ( ) : x = 0 return x"
    assert names(reading) == ["x", "0", "x"]


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("python", 'x = f"a {b}"', 'x|=|f"a {b}"'),
        ("php", "$x = 1;", "<?php|$|x|=|1|;|?>"),
        ("java", "int f() { }", "int|f||(|)|{|}"),
        ("go", 'func f() {\n\tg("a\\n")\n}', 'func|f|(|)|{|g|(|"|\\n|"|)||}'),
        ("c_sharp", "F('a');", "F|(|'|'|)|;"),
        ("javascript", "f(`a ${b.c} d ${e}`, /x/g)", "f|(|`|${|b|.|c|}|${|e|}|`|,|/|x|/|g|)"),
    ],
)
def test_the_original_tokens(language, code, expected):
    assert "|".join(word.text for word in original_tokens(parse(code, language))) == expected
