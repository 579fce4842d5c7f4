import pytest

from flowsift.tasks.search.query import Query


@pytest.mark.parametrize(
    ("text", "symbol", "is_code"),
    [
        ("Rack::Builder", "Rack::Builder", False),
        ("`send()`", "send", False),
        ("struct Pool", "Pool", False),
        ("type checking", "", False),
        ("how does parse() handle dates", "", False),
        ("open the file; then read it", "", False),
        ("total = sum(prices)", "", True),
        ("if ready:\n    return value", "", True),
    ],
)
def test_a_query_is_read_as_a_symbol_prose_or_code(text, symbol, is_code):
    query = Query.read(text)
    assert (query.symbol, query.is_code) == (symbol, is_code)
