import pytest

from flowsift import Encoder

FILES = {
    "mail/dates.py": '''"""Dates in messages."""
from datetime import datetime

MAX_YEAR = 9999


def parse_mail_date(header):
    """Turn the Date header of an email into a datetime."""
    day, month, year = header.split()[1:4]
    return datetime(min(int(year), MAX_YEAR), MONTHS.index(month), int(day))
''',
    "net/retry.py": '''import time


class RetryPolicy:
    """How often to try again."""

    def wait(self, attempt):
        time.sleep(2**attempt)  # exponential backoff


def fetch(url):
    policy = RetryPolicy()
    return RetryPolicy.wait(policy, 1) or RetryPolicy
''',
    "tests/test_dates.py": """def test_parse_mail_date():
    assert parse_mail_date("Mon, 1 Jan 2001").year == 2001
""",
    "Shapes.java": """class Shapes {
  /** Größe: the area of a circle. */
  static double circleArea(double radius) {
    return Math.PI * radius * radius;
  }
}
""",
    "queue.kt": "class Mailbox {\n    fun drainMessages() = messages.forEach { deliver(it) }\n}\n",
}


@pytest.fixture
def tree(tmp_path):
    for path, source in FILES.items():
        (tmp_path / "tree" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "tree" / path).write_text(source, encoding="utf-8")
    return tmp_path / "tree"


@pytest.fixture(scope="session")
def encoder():
    return Encoder.load()


@pytest.fixture
def index(tree, encoder):
    from flowsift import Index

    return Index(tree, encoder)
