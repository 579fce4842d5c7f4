import ast
import email._parseaddr
from dataclasses import replace
from itertools import permutations

import pytest

from flowsift import Index
from flowsift.reduction.program import Program

QUERY = "parse a date from a mail header"


def test_evidence_is_valid_code_that_the_model_scores_as_claimed(index, encoder):
    (hit,) = index.search(QUERY, k=1, explain=True)
    evidence = hit.evidence
    ast.parse(evidence.code)
    whole, reduced = encoder.encode_code([hit.code, evidence.code], "python")
    (query,) = encoder.encode_text([QUERY])
    assert (whole @ query, reduced @ query) == pytest.approx((evidence.score_before, evidence.score_after))
    assert evidence.score_after >= evidence.least_score
    assert reduced @ whole >= evidence.least_likeness - 1e-6
    assert 1 < evidence.tokens_after < evidence.tokens_before / 2
    assert "date" in evidence.code.lower()


def test_the_evidence_of_a_long_function_is_short(encoder):
    hits = Index(email._parseaddr.__file__, encoder).search(QUERY, k=2, explain=True)
    evidence = max((hit.evidence for hit in hits), key=lambda evidence: evidence.tokens_before)
    assert evidence.tokens_before > 300
    assert evidence.minimal and 1 < evidence.tokens_after <= 24


def test_no_token_of_the_evidence_can_go(index, encoder):
    (hit,) = index.search("deliver the waiting messages", k=1, explain=True, language="kotlin")
    evidence = hit.evidence
    (query,) = encoder.encode_text(["deliver the waiting messages"])
    (whole,) = encoder.encode_code([hit.code], None)
    program = Program(hit.code, None, "word")
    kept = tuple(program.starts.index(span.start) for span in evidence.kept)
    smaller = [program.render(tuple(unit for unit in kept if unit != gone)) for gone in kept]
    assert evidence.minimal and program.render(kept) == evidence.code
    for vector in encoder.encode_code(smaller, None):
        assert vector @ query < evidence.least_score or vector @ whole < evidence.least_likeness


def test_evidence_keeps_each_hit_in_its_place_and_changes_no_result(index):
    hits = index.search(QUERY, k=4, explain=True)
    assert [replace(hit, evidence=None) for hit in hits] == index.search(QUERY, k=4)
    for hit, rival in permutations(hits, 2):
        if hit.evidence.score_before > rival.evidence.score_before:
            assert hit.evidence.score_after >= rival.evidence.score_before
