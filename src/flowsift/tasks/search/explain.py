"""Shrink a hit to what the graph model needs in order to rank it as it does."""

from functools import partial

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
# A long function may need half its text for that, which is no reason either; then the next floor is tried.
LIKENESS_FLOORS = (0.75, 0.65, 0.55, 0.35)
READABLE_TOKENS = 24
CALLS_A_FLOOR = 80  # but for the last one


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

    def margins(least_likeness: float, codes: list[str]) -> list[float]:
        return [
            min(got - least_score, like - least_likeness) for got, like in map(measure, vectors_of(codes))
        ]

    calls = 0
    for floor in LIKENESS_FLOORS:
        least_likeness = likeness - (1 - floor) * abs(likeness - empty_likeness)
        reduction = reduce(
            passage.code,
            partial(margins, least_likeness),
            passage.grammar,
            threshold=0,
            unit="word",
            hint=candidates.query.text,
            max_calls=None if floor == LIKENESS_FLOORS[-1] else CALLS_A_FLOOR,
        )
        calls += reduction.calls
        if reduction.stopped == "interrupted":
            raise KeyboardInterrupt
        if reduction.minimal and reduction.tokens_after <= READABLE_TOKENS:
            break
    return Evidence(
        code=reduction.code,
        tokens_before=reduction.tokens_before,
        tokens_after=reduction.tokens_after,
        calls=calls,
        minimal=reduction.minimal,
        kept=reduction.kept,
        model_place=int((rivals > score).sum()) + 1,
        candidates=len(rivals) + 1,
        score_before=score,
        score_after=measure(vectors_of([reduction.code])[0])[0],
        least_score=least_score,
        least_likeness=least_likeness,
    )
