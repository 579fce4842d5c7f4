"""`flowsift translate` and `flowsift refine`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from flowsift.cli.console import notice, print_json, printable
from flowsift.cli.evidence import evidence_json, print_evidence
from flowsift.cli.options import Json
from flowsift.errors import FlowsiftError

if TYPE_CHECKING:
    from flowsift.reduction import Reduction
    from flowsift.tasks.generation.methods import Skipped
    from flowsift.tasks.generation.refine import Fix
    from flowsift.tasks.generation.translate import Translated

File = Annotated[
    Path, Argument(metavar="FILE", help="A whole source file, or bare methods. It is never changed.")
]
Line = Annotated[int | None, Option(min=1, help="Take only the method at this line.")]
Model = Annotated[
    str | None,
    Option(help="A folder from `train`, or an original checkpoint, in place of the bundled model."),
]

_LANGUAGES = {"java": "Java", "c_sharp": "C#"}


def translate(
    file: File,
    to: Annotated[
        str | None, Option(metavar="csharp|java", help="By default, the one that the file is not in.")
    ] = None,
    line: Line = None,
    model: Model = None,
    explain: Annotated[
        bool, Option("--explain", help="Show the least of each method that keeps --part in its translation.")
    ] = False,
    part: Annotated[
        str | None, Option(help="The piece of the translation to explain. By default, the method's name.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Translate methods between Java and C#. The rest of the file stays, and is marked.

    \b
    Examples:
      flowsift translate Cache.java --to csharp > Cache.cs
      flowsift translate Cache.java --line 40 --explain --part foreach
    """
    from flowsift.tasks.generation.translate import Translator, job_for

    if part is not None and not (explain and part.strip()):
        raise FlowsiftError("--part takes a piece of the translation, and needs --explain")
    if not (to := to or {".java": "csharp", ".cs": "java"}.get(file.suffix.lower())):
        raise FlowsiftError(f"{file}: cannot tell the language from the name; pass --to csharp or --to java")
    job = job_for(to)
    code = _read(file, job.reads, f"translating to {_LANGUAGES[job.writes]}")
    translator = Translator.load(model)
    translation = translator.translate(code, to, line)
    results = translation.results
    if part and not any(one.has(part) for one in results):
        raise FlowsiftError(f"no translated method has {part!r}; run without --explain to see them")
    explained = (
        (one, translator.explain(one, part) if explain and (not part or one.has(part)) else None)
        for one in results
    )
    if as_json:
        listed = [_as_json(one, evidence) | {"doubts": one.doubts._asdict()} for one, evidence in explained]
        left = [
            {name: getattr(one, name) for name in ("kind", "start_line", "end_line")}
            for one in translation.left
        ]
        skipped = [one._asdict() for one in translation.skipped]
        print_json({"results": listed, "skipped": skipped, "left": left, "code": translation.code})
        return
    if not explain:
        _print_code(translation.code, job.writes.replace("_", ""))
    for one, evidence in explained:
        if evidence:
            _print_code(printable(one.source.indent + one.code), job.writes.replace("_", ""))
            print_evidence(evidence, one.source.start_line, f"{evidence.label} in the translation")
            print()
    _tell_skipped(file, translation.skipped)
    left_over = sum(one.number for one in translation.left)
    notice(
        f"methods translated: {len(results):,}, of which marked for checking: "
        f"{sum(any(one.doubts) for one in results):,}; skipped: {len(translation.skipped):,}; "
        f"other declarations left as they are: {left_over:,}"
    )


def refine(
    file: File,
    confidence: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            help="The least probability of a fix. By default, one that sound code seldom reaches.",
        ),
    ] = None,
    line: Line = None,
    model: Model = None,
    explain: Annotated[
        bool, Option("--explain", help="Show the least of each method that draws the same fix.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Propose fixes for Java methods, as a diff. It says nothing unless it is sure.

    Example: flowsift refine Cache.java --explain
    """
    from flowsift.tasks.generation.refine import Refiner

    code = _read(file, "java", "refine")
    refiner = Refiner.load(model)
    refinement = refiner.refine(code, confidence, line)
    explained = ((fix, refiner.explain(fix) if explain else None) for fix in refinement.results)
    if as_json:
        listed = [_as_json(fix, evidence) | {"summary": fix.summary} for fix, evidence in explained]
        skipped = [one._asdict() for one in refinement.skipped]
        print_json(
            {"results": listed, "skipped": skipped, "methods": refinement.methods, "code": refinement.code}
        )
        return
    diff = _diff(file, code, refinement.code)
    _print_code(printable(diff) if explain else diff, "diff")
    for fix, evidence in explained:
        notice(f"{file}:{fix.source.start_line}: {fix.source.name}: {fix.summary} ({fix.score:.2f})")
        if evidence:
            print_evidence(evidence, fix.source.start_line, f"the fix {fix.summary}")
    _tell_skipped(file, refinement.skipped)
    notice(f"methods read: {refinement.methods:,}; fixes proposed: {len(refinement.results):,}")


def _read(file: Path, language: str, purpose: str) -> str:
    from flowsift.syntax import language_of
    from flowsift.text import read_code

    code = read_code(file)
    if (named := language_of(file)) and named.name != language:
        found = _LANGUAGES.get(named.name, named.name)
        raise FlowsiftError(f"{file} is {found} by its name, and {purpose} takes {_LANGUAGES[language]}")
    return code


def _as_json(result: "Translated | Fix", evidence: "Reduction | None") -> dict[str, Any]:
    method = result.source
    return {
        "start_line": method.start_line,
        "end_line": method.end_line,
        "name": method.name,
        "code": result.code,
        "score": result.score,
    } | ({"evidence": evidence_json(evidence)} if evidence else {})


def _diff(file: Path, before: str, after: str) -> str:
    import difflib
    import io

    name = f"{file}\t" if " " in str(file) else str(file)  # `patch` reads a name up to a tab or a space
    lines = difflib.unified_diff(io.StringIO(before).readlines(), io.StringIO(after).readlines(), name, name)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _print_code(code: str, lexer: str) -> None:
    """Into a file or a pipe it goes unchanged, since it is a program or a patch."""
    import sys

    if not code:
        return
    if not sys.stdout.isatty():
        sys.stdout.flush()
        sys.stdout.buffer.write((code.removesuffix("\n") + "\n").encode(errors="replace"))
        return
    from rich.console import Console
    from rich.syntax import Syntax

    shown = printable(code.removesuffix("\n"))
    Console().print(
        Syntax(shown, lexer, theme="ansi_dark", background_color="default").highlight(shown),
        end="",
        soft_wrap=True,
    )


def _tell_skipped(file: Path, skipped: Sequence["Skipped"]) -> None:
    for one in skipped:
        notice(f"{file}:{one.start_line}: {one.name or 'this part'} is left as it is: {one.reason}")
