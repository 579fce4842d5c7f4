"""`compare`: whether two functions, or two programs, do the same."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flowsift.errors import FlowsiftError
from flowsift.syntax import functions, get_language, parse
from flowsift.tasks.clones import edited
from flowsift.tasks.clones.forms import FileTokens, Forms
from flowsift.tasks.clones.groups import Kind
from flowsift.tasks.clones.loading import load_matcher
from flowsift.tasks.clones.matcher import Matcher, Snippet

if TYPE_CHECKING:
    from flowsift.reduction import Reduction

MAX_CHARACTERS = 200_000  # of one side


@dataclass(frozen=True)
class Comparison:
    probability: float  # the model's, where clones and other pairs are equally common
    kind: Kind | None  # None if they are no clones
    evidence: "tuple[Reduction, Reduction] | None" = None


def compare(
    first: str,
    second: str,
    language: str | tuple[str, str] = "python",
    model: str | Path | Matcher[Any] | None = None,
    *,
    explain: bool = False,
) -> Comparison:
    """The order of the two makes no difference. `language` is one for both, or one for each."""
    languages = (language, language) if isinstance(language, str) else language
    if len(languages) != 2:
        raise FlowsiftError(f"there are 2 sides but {len(languages)} languages")
    sides = [
        Snippet(unicodedata.normalize("NFC", code), get_language(name).name)
        for code, name in zip((first, second), languages, strict=True)
    ]
    forms = [_forms(side, place) for side, place in zip(sides, ("first", "second"), strict=True)]
    matcher = model if isinstance(model, Matcher) else load_matcher(model)
    # Sorted, so that not even the last digit depends on the order.
    probability = float(matcher.probabilities(matcher.read(sorted(sides)), [(0, 1)])[0])
    kind = _kind(*forms) if probability > 0.5 else None
    if not explain:
        return Comparison(probability, kind)
    from flowsift.tasks.clones.explain import explain_pair  # Only this needs the reducer.

    return Comparison(probability, kind, explain_pair(matcher, *sides))


def _forms(side: Snippet, place: str) -> Forms:
    if len(side.code) > MAX_CHARACTERS:
        raise FlowsiftError(
            f"the {place} side has {len(side.code):,} characters; the limit is {MAX_CHARACTERS:,}"
        )
    parsed = parse(*side)
    found = functions(parsed)
    tokens = FileTokens(parsed, {function.doc for function in found if function.doc})
    if not tokens.tokens:
        raise FlowsiftError(f"the {place} side holds no code")
    return tokens.forms(slice(None), slice(None), found[0].name if found else "")


def _kind(first: Forms, second: Forms) -> Kind:
    if first.renamed == second.renamed:
        return "exact" if first.exact == second.exact else "renamed"
    is_edited = edited.are_copies(edited.strand(first.outline), edited.strand(second.outline))
    return "edited" if is_edited else "rewritten"
