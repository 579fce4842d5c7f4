"""Methods with their names, from a corpus or from Sivand's file, and the vocabularies that they give."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from flowsift.errors import FlowsiftError
from flowsift.model.naming.methods import HIDDEN, Method, first_method
from flowsift.model.naming.paths import LEAF_WORDS, pieces
from flowsift.model.naming.settings import RESERVED, NamerSettings
from flowsift.training.datasets import read_examples, sample
from flowsift.training.examples import Example

_VOCABULARY_SAMPLE = 40_000
_SYMBOLS = 3000
_INPUTS = {"code2seq": 8000, "code2vec": 10_000}
_OUTPUTS = {"code2seq": 2000, "code2vec": 6000}


def read_rows(files: Sequence[Path], language: str) -> list[Example]:
    """A row needs only its code, which holds the name."""
    return [row if row.name else _named(row) for row in read_examples(files, language)]


def rows_in(languages: Sequence[str], rows: Sequence[Example], left_out: Counter[str]) -> list[Example]:
    left_out.update(
        f"in {row.language}, unknown to the model" for row in rows if row.language not in languages
    )
    return [row for row in rows if row.language in languages]


def methods_of(rows: Iterable[Example], left_out: Counter[str]) -> Iterator[tuple[Example, Method]]:
    for row in rows:
        method = first_method(row.code, row.language)
        if method is None:
            left_out["no method, or a constructor"] += 1
        elif method.parsed.has_errors:
            left_out["syntax error"] += 1
        elif method.name != HIDDEN:
            yield row, method
        elif row.name != HIDDEN and pieces(row.name, True):
            yield row, replace(method, name=row.name)
        else:
            left_out["its name is hidden, and the row has no `name`"] += 1


def settings_for(rows: Sequence[Example], architecture: str, width: int) -> NamerSettings:
    spells = architecture == "code2seq"
    symbols, inputs, outputs = (defaultdict[str, Counter[str]](Counter) for _ in range(3))
    for row, method in methods_of(sample(rows, _VOCABULARY_SAMPLE), Counter()):
        symbols[row.project].update({symbol for leaf in method.leaves for symbol in leaf.ancestry})
        texts = {leaf.text for leaf in method.leaves if not leaf.hidden}
        inputs[row.project].update({piece for text in texts for piece in pieces(text, spells)[:LEAF_WORDS]})
    for row in rows:
        outputs[row.project].update(pieces(row.name, spells))
    if not symbols:
        raise FlowsiftError("the training data holds no methods")
    return NamerSettings(
        architecture,
        sorted({row.language for row in rows}),
        width,
        _most_widespread(symbols.values(), _SYMBOLS),
        _most_widespread(inputs.values(), _INPUTS[architecture]),
        _most_widespread(outputs.values(), _OUTPUTS[architecture]),
    )


def _named(row: Example) -> Example:
    method = first_method(row.code, row.language)
    return replace(row, name=method.name) if method else row


def _most_widespread(projects: Iterable[Counter[str]], size: int) -> list[str]:
    """A piece that many projects use is worth more than one that a single project uses all the time."""
    worth = defaultdict[str, float](float)
    for counts in projects:
        for piece, count in counts.items():
            worth[piece] += count**0.5
    return [*RESERVED, *sorted(worth, key=lambda piece: (-worth[piece], piece))][:size]
