"""What the parser knows of each piece. A small model would spend most of its training on finding this out."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from flowsift.model.generation.pieces import Piece
from flowsift.syntax import Parsed

# A slot's traits are rows of one table; each kind of trait has this many. Row 0 of each says "none".
_ROWS = {"request": 8, "form": 8, "depth": 16, "mentions": 16, "role": 400, "opens": 200}
TRAITS = len(_ROWS)
TRAIT_ROWS = sum(_ROWS.values())
REQUEST, DEPTH = map(list(_ROWS).index, ("request", "depth"))
_FIRST_ROWS = np.cumsum([0, *_ROWS.values()])[:-1]


def traits_of(
    parsed: Parsed, pieces: Sequence[Piece], starts: Sequence[int], slots: int
) -> NDArray[np.int16]:
    """slots x TRAITS, where piece n, which begins at character `starts[n]`, is in slot n + 1."""
    places = _places(parsed)
    in_all, so_far = Counter(piece.word for piece in pieces), Counter[str]()
    rows, depth, role = [], 1, 0
    for (word, form), start in zip(pieces, starts, strict=True):
        role, opens = places.get(start, (role, 0))
        depth -= word in (")", "]", "}")
        so_far[word] += 1
        mentions = 4 * min(so_far[word], 3) + min(in_all[word] - so_far[word], 3)
        rows.append((0, form + 1, min(max(depth, 1), _ROWS["depth"] - 1), mentions, role, opens))
        depth += word in ("(", "[", "{")
    traits = np.zeros((slots, TRAITS), dtype=np.int16)
    traits[1 : len(rows) + 1] = np.reshape(rows, (-1, TRAITS))
    return traits + _FIRST_ROWS.astype(np.int16)


def _places(parsed: Parsed) -> dict[int, tuple[int, int]]:
    """By where it starts, each leaf's part in its parent, and the widest construct that begins with it."""
    places: dict[int, tuple[int, int]] = {}
    cursor, parents, opens = parsed.tree.walk(), [""], ""
    while node := cursor.node:
        opens = opens or (node.type if len(parents) > 1 else "")
        if cursor.goto_first_child():
            parents.append(node.type)
            continue
        role = f"{parents[-1]} {cursor.field_name} {node.is_named}"
        places[parsed.offset(node.start_byte)] = _row(role, "role"), _row(opens, "opens")
        opens = ""
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return places
            parents.pop()
    return places


@cache
def _row(name: str, trait: str) -> int:
    return 1 + crc32(name.encode()) % (_ROWS[trait] - 1)
