from types import SimpleNamespace

import pytest

from flowsift.tasks.clones.loading import load_matcher

ORIGINAL = '''def order_total(order, rate):
    """What the customer pays."""
    total = 0
    for item in order.items:
        if item.quantity > 0:
            total += item.price * item.quantity
    if total > 250:
        total = total * 0.93
    shipping = max(4.5, order.weight * 1.25)
    return round((total + shipping) * (1 + rate), 2)
'''
REWRITTEN = """def invoice_amount(basket, tax):
    goods = sum(line.quantity * line.price for line in basket.items if 0 < line.quantity)
    postage = max(1.25 * basket.weight, 4.5)
    reduced = 0.93 * goods if 250 < goods else goods
    return round((tax + 1) * (postage + reduced), 2)
"""
PORTED = """class Billing {
    double amountDue(Order order, double rate) {
        double sum = 0;
        for (Item item : order.items) {
            if (item.quantity > 0) sum += item.price * item.quantity;
        }
        if (sum > 250) sum *= 0.93;
        double shipping = Math.max(4.5, order.weight * 1.25);
        return round((sum + shipping) * (1 + rate), 2);
    }
}
"""
UNRELATED = """def read_hosts(path):
    hosts = {}
    with open(path) as stream:
        for line in stream:
            if line.startswith("#") or not line.strip():
                continue
            address, name = line.split()[:2]
            hosts[name.lower()] = address
    return hosts
"""


@pytest.fixture
def code():
    return SimpleNamespace(
        original=ORIGINAL,
        exact="# the same\n"
        + ORIGINAL.replace("What the customer pays.", "Other words.").replace(" * ", "*"),
        renamed=ORIGINAL.replace("total", "cost").replace("item ", "row ").replace("item.", "row."),
        edited=ORIGINAL.replace("    shipping =", "    log.info('total', total)\n    shipping ="),
        rewritten=REWRITTEN,
        ported=PORTED,
        unrelated=UNRELATED,
    )


@pytest.fixture
def write(tmp_path):
    """Puts files into a tree, with "__" for the dot in their names, and returns the tree."""

    def put(**files):
        (tmp_path / "tree").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "tree" / name.replace("__", ".")).write_text(text, encoding="utf-8")
        return tmp_path / "tree"

    return put


@pytest.fixture(scope="session")
def matcher():
    return load_matcher()
