"""Shrink a hit to what the graph model needs in order to rank it as it does."""

import numpy as np

from flowsift.index.catalog import Floats, encode
from flowsift.model.encoder import Encoder
from flowsift.reduction import reduce
from flowsift.tasks.search.hits import Evidence
from flowsift.tasks.search.ranking import Candidates

# Both floors are shares of the way from empty code to the whole hit.
SCORE_FLOOR = 0.95
# No floor on the score rules out a stray word: "date" alone can outscore any function that handles dates.
# So the model must also still take the evidence for the same code.
LIKENESS_FLOOR = 0.75


def find_evidence(candidates: Candidates, row: int, encoder: Encoder) -> Evidence:
    passage, rivals = candidates.passages[row], np.delete(candidates.model_scores, row)

    def vectors_of(codes: list[str]) -> Floats:
        return encode((passage._replace(code=code) for code in codes), encoder)

    whole, empty = vectors_of([passage.code, ""])

    def measure(vector: Floats) -> tuple[float, float]:
        cosine = vector @ whole / (np.linalg.norm(vector) * np.linalg.norm(whole))
        return float(vector @ candidates.query_vector), float(cosine)

    (score, likeness), (empty_score, empty_likeness) = measure(whole), measure(empty)
    next_best = float(rivals[rivals < score].max(initial=-np.inf))
    least_score = max(next_best, score - (1 - SCORE_FLOOR) * abs(score - empty_score))
    least_likeness = likeness - (1 - LIKENESS_FLOOR) * abs(likeness - empty_likeness)

    def margins(codes: list[str]) -> list[float]:
        return [
            min(got - least_score, like - least_likeness) for got, like in map(measure, vectors_of(codes))
        ]

    reduction = reduce(
        passage.code, margins, passage.grammar, threshold=0, unit="word", hint=candidates.query.text
    )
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
        score_after=measure(vectors_of([reduction.code])[0])[0],
        least_score=least_score,
        least_likeness=least_likeness,
    )
