import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from flowsift.model.inputs import Node, Reading, windows


def test_layout_and_mask_of_one_assignment():
    # Sub-words 10 11 are a variable that takes its value from the one at 13.
    (window,) = windows(Reading([10, 11, 12, 13], [Node(0, 2, [1]), Node(3, 4, [])]), 16, 4)
    arrays = window.arrays()
    assert arrays.ids.tolist() == [0, 10, 11, 12, 13, 2, 3, 3]
    assert arrays.positions.tolist() == [2, 3, 4, 5, 6, 7, 0, 0]
    assert arrays.spans[6:].tolist() == [[1, 3], [4, 5]]
    assert ["".join(".x"[int(seen)] for seen in row) for row in arrays.visible] == [
        "xxxxxxxx",
        "xxxxxxx.",
        "xxxxxxx.",
        "xxxxxx..",
        "xxxxxx.x",
        "xxxxxxxx",
        ".xx....x",
        "....x...",
    ]


@st.composite
def readings(draw):
    ids = list(range(10, 10 + draw(st.integers(0, 80))))
    starts = sorted(draw(st.sets(st.integers(0, len(ids) - 2)))) if len(ids) > 1 else []
    sources = st.lists(st.integers(0, len(starts) - 1), max_size=3)
    return Reading(ids, [Node(start, start + draw(st.integers(1, 2)), draw(sources)) for start in starts])


@given(readings(), st.integers(4, 30), st.integers(0, 8))
def test_windows_cover_every_sub_word_once_and_fit(reading, token_slots, node_slots):
    found = list(windows(reading, token_slots, node_slots))
    assert [word for window in found for word in window.ids[1:-1]] == reading.ids
    for window in found:
        assert len(window) <= token_slots + node_slots
        assert np.all(window.arrays().visible.any(axis=1))
        assert all(0 <= start <= end < len(window.ids) for start, end, _ in window.nodes)


def test_a_node_that_began_in_an_earlier_window_has_no_span():
    # A template string is one node, with further nodes inside it.
    reading = Reading(list(range(10, 30)), [Node(7, 8, [1]), Node(2, 9, [])])
    later = list(windows(reading, token_slots=8, node_slots=2))[1]
    assert [node[:2] for node in later.nodes] == [(2, 3), (0, 0)]
