import os
import time
from itertools import count, islice

import pytest

from flowsift.cluster import Crash, outcomes


def test_each_item_has_one_outcome():
    assert sorted(outcomes(abs, range(-9, 0), workers=2)) == [(-n, n) for n in range(9, 0, -1)]


def test_items_are_taken_as_there_is_room():
    numbers = count()
    assert len(list(islice(outcomes(abs, numbers, workers=2), 5))) == 5
    assert next(numbers) <= 8


def test_an_item_that_ends_its_process_fails_alone():
    found = dict(outcomes(eval, ["1 + 1", "__import__('os')._exit(3)", "2 + 2"], workers=2))
    assert isinstance(found.pop("__import__('os')._exit(3)"), Crash)
    assert found == {"1 + 1": 2, "2 + 2": 4}


def test_an_item_that_hangs_fails_alone():
    assert dict(outcomes(time.sleep, [600], timeout=0.2)) == {600: Crash("no answer within 0.2 s")}


def test_what_a_job_raises_is_raised(tmp_path):
    with pytest.raises(FileNotFoundError):
        list(outcomes(os.stat, [tmp_path / "missing"]))
