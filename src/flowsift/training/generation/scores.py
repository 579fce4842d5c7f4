"""BLEU and exact match, as CodeXGLUE's evaluator computes them."""

import math
from collections import Counter
from collections.abc import Sequence

_ORDERS = range(1, 5)


def bleu(outputs: Sequence[str], references: Sequence[str]) -> float:
    """Corpus BLEU-4 on whitespace-split words, each precision smoothed by one, from 0 to 100."""
    matched, written = Counter[int](), Counter[int]()
    for output, reference in zip(outputs, references, strict=True):
        for order in _ORDERS:
            grams = _grams(output, order)
            matched[order] += (grams & _grams(reference, order)).total()
            written[order] += grams.total()
    if not written[1]:
        return 0.0
    precision = math.prod((matched[order] + 1) / (written[order] + 1) for order in _ORDERS) ** (1 / 4)
    wanted = sum(len(reference.split()) for reference in references)
    return float(100 * precision * math.exp(min(1 - wanted / written[1], 0)))


def exact_match(outputs: Sequence[str], references: Sequence[str]) -> float:
    same = sum(output.strip() == wanted.strip() for output, wanted in zip(outputs, references, strict=True))
    return 100 * same / len(references)


def _grams(line: str, order: int) -> Counter[tuple[str, ...]]:
    words = line.split()
    return Counter(zip(*(words[start:] for start in range(order)), strict=False))
