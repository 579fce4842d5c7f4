"""A result in words, as JSON and as a page. The terminal and the notebook say the same through these."""

import html
import re
from bisect import bisect_right
from dataclasses import asdict
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader

from flowsift.reduction.result import Reduction
from flowsift.syntax import Span

# Characters that a browser would drop, or that reorder the text around them.
_HIDDEN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Piece(NamedTuple):
    text: str
    until: int | None  # the first step without it; None for white space


def headline(result: Reduction) -> str:
    first, last = result.trace[0].score, result.score
    if result.threshold is not None:
        return f"Score {first:.3g} -> {last:.3g}, kept at {result.threshold:.3g} or more"
    floor = "" if result.min_probability is None else f", kept at {result.min_probability:.3g} or more"
    return f"Label {result.label}" + (
        "" if last is None else f", probability {first:.3g} -> {last:.3g}{floor}"
    )


def summary(result: Reduction) -> str:
    shares = f"{result.reduction:.1%} removed"
    if result.tokens_protected:
        shares += f", {result.reduction_of_removable:.1%} of the removable"
    counts = result.counts
    return (
        f"{result.tokens_before:,} -> {result.tokens_after:,} tokens ({shares}), "
        f"{'1-minimal' if result.minimal else 'not minimal'}. "
        f"{result.calls:,} model calls in {result.seconds:.2f} s; "
        f"{counts.tried:,} candidates tried, {counts.valid:,} valid, {counts.preserving:,} preserving."
    )


def caveats(result: Reduction) -> list[str]:
    """What a reader must know before taking the result as the model's reason."""
    said = []
    if result.deterministic is False:
        said.append(
            "The model is not deterministic: asked again about the result, it answered differently. "
            "Nothing here can be relied on; fix its seed, or turn off dropout and sampling."
        )
    if result.stopped:
        cause = "Interrupted" if result.stopped == "interrupted" else "The budget is spent"
        said.append(f"{cause}: this is the best so far.")
    if result.syntax_errors:
        said.append("The original has syntax errors, so candidates did not have to parse.")
    if trivial := _trivial_reason(result):
        said.append(trivial + _remedy(result))
    return said


def _trivial_reason(result: Reduction) -> str:
    semicolon = result.must_parse and result.code.rstrip().endswith(";")
    if result.empty_suffices:
        return "The empty program already gives this prediction, so no part of the code explains it."
    if result.tokens_protected and result.tokens_after == result.tokens_protected:
        return "The protected tokens alone already give this prediction."
    return "One token already gives this prediction." if 0 < result.tokens_after <= 1 + semicolon else ""


def _remedy(result: Reduction) -> str:
    if result.threshold is not None:
        return " Raise the threshold to ask for more."
    if result.min_probability is not None:
        return " Raise the floor on the probability to ask for more."
    return "" if result.score is None else " Set a floor on the probability to ask for more."


def as_json(result: Reduction) -> dict[str, Any]:
    line_starts = [0, *(match.end() for match in re.finditer("\n", result.original))]

    def located(spans: list[Span]) -> list[dict[str, Any]]:
        lines = [bisect_right(line_starts, span.start) for span in spans]
        return [
            {"text": result.original[start:end], "line": line, "column": start - line_starts[line - 1] + 1}
            | {"start": start, "end": end}
            for (start, end), line in zip(spans, lines, strict=True)
        ]

    return {name: value for name, value in vars(result).items() if name != "original"} | {
        "kept": located(result.kept),
        "label": result.label if isinstance(result.label, str | int | float | None) else str(result.label),
        "reduction": result.reduction,
        "reduction_of_removable": result.reduction_of_removable,
        "counts": asdict(result.counts),
        "trace": [vars(step) for step in result.trace],
        "alternatives": [vars(other) | {"kept": located(other.kept)} for other in result.alternatives],
        "caveats": caveats(result),
    }


def page(result: Reduction, title: str) -> str:
    scores = [step.score for step in result.trace if step.score is not None]
    least = result.min_probability if result.threshold is None else result.threshold
    levels = [0, 1] if result.threshold is None else [*scores, result.threshold]
    environment = Environment(
        loader=PackageLoader("flowsift.reduction", "."), autoescape=True, trim_blocks=True
    )
    text = environment.get_template("page.html").render(
        title=title,
        result=result,
        headline=headline(result),
        summary=summary(result),
        caveats=caveats(result),
        pieces=_pieces(result),
        measure="probability" if result.threshold is None else "score",
        least=least,
        low=min(levels),
        high=max(levels),
    )
    return visible(text)


def visible(text: str) -> str:
    """Of the same length, so that offsets into it still hold."""
    return _HIDDEN.sub("\N{REPLACEMENT CHARACTER}", text)


def notebook_frame(result: Reduction) -> str:
    """The page in a frame of its own, where its style and script cannot reach the notebook."""
    height = (
        440
        + 20 * min(result.original.count("\n"), 22)
        + 60 * (len(caveats(result)) + len(result.alternatives))
    )
    return (
        f'<iframe title="Reduction" sandbox="allow-scripts" style="width:100%;height:{height}px;border:0" '
        f'srcdoc="{html.escape(page(result, "Reduction"))}"></iframe>'
    )


def _pieces(result: Reduction) -> list[Piece]:
    fates = [(span, number) for number, step in enumerate(result.trace) for span in step.removed]
    fates += [(span, len(result.trace)) for span in result.kept]
    pieces, position = [], 0
    for (start, end), until in sorted(fates):
        pieces += [Piece(result.original[position:start], None), Piece(result.original[start:end], until)]
        position = end
    return [*pieces, Piece(result.original[position:], None)]
