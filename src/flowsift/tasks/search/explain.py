"""Shrink a hit to what the graph model needs in order to rank it as it does."""

import numpy as np

from flowsift.index.catalog import encode
from flowsift.model.encoder import Encoder
from flowsift.reduction import reduce
from flowsift.tasks.search.hits import Evidence
from flowsift.tasks.search.query import Query
from flowsift.tasks.search.ranking import Candidates

# The evidence must keep this share of the hit's lead over empty code. Place alone is too weak a demand:
# one stray word can keep it.
FLOOR = 0.95


def find_evidence(candidates: Candidates, rows: list[int], query: Query, encoder: Encoder) -> list[Evidence]:
    return [_evidence(candidates, row, query.text, encoder) for row in rows]


def _evidence(candidates: Candidates, row: int, query: str, encoder: Encoder) -> Evidence:
    passage, rivals = candidates.passages[row], np.delete(candidates.model_scores, row)

    def scores(codes: list[str]) -> list[float]:
        vectors = encode((passage._replace(code=code) for code in codes), encoder)
        return [float(vector @ candidates.query_vector) for vector in vectors]

    score, empty = scores([passage.code, ""])
    floor = min(score, empty + FLOOR * (score - empty))
    threshold = max(floor, float(rivals[rivals < score].max(initial=-np.inf)))
    reduction = reduce(passage.code, scores, passage.grammar, threshold=threshold, unit="word", hint=query)
    if reduction.stopped == "interrupted":
        raise KeyboardInterrupt
    return Evidence(
        code=reduction.code,
        tokens_before=reduction.tokens_before,
        tokens_after=reduction.tokens_after,
        calls=reduction.calls,
        minimal=reduction.minimal,
        kept=reduction.kept,
        model_place=int((rivals > score).sum()) + 1,
        candidates=len(rivals) + 1,
        score_before=score,
        score_after=scores([reduction.code])[0],
        threshold=threshold,
    )
