"""What `--explain` adds to a result, as JSON and for the terminal."""

from typing import TYPE_CHECKING, Any

from flowsift.cli.console import printable

if TYPE_CHECKING:
    from flowsift.reduction import Reduction


def evidence_json(evidence: "Reduction") -> dict[str, Any]:
    return {name: getattr(evidence, name) for name in ("code", "tokens_before", "tokens_after", "calls")}


def print_evidence(evidence: "Reduction", first_line: int, keeps: str) -> None:
    """The original with the kept tokens marked. `keeps` names what they keep, such as "the name"."""
    from rich.console import Console

    from flowsift.cli.source import render_source

    console = Console(highlight=False)
    marks = console.color_system is None or console.no_color
    console.print(
        render_source(evidence.original, evidence.language, first_line, evidence.kept, fold=True, marks=marks)
    )
    print(printable(f"evidence  {' '.join(evidence.code.split())}"))
    print(
        printable(
            f"          {evidence.tokens_after} of {evidence.tokens_before} tokens keep {keeps} "
            f"({'1-minimal' if evidence.minimal else 'not minimal'}, {evidence.calls} calls)"
        )
    )
