"""`flowsift reduce`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from flowsift.cli import reduce_options as shared
from flowsift.cli.console import notice, output_to_stderr, print_json
from flowsift.cli.options import Json
from flowsift.cli.outputs import check_outputs
from flowsift.errors import FlowsiftError


def reduce(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The program. It is never changed.")],
    model: shared.Model = None,
    command: shared.Command = None,
    query: shared.Query = None,
    labels: shared.Labels = None,
    device: shared.Device = "cpu",
    min_probability: shared.MinProbability = None,
    threshold: shared.Threshold = None,
    language: Annotated[
        str | None, Option(help="A language or 'text'. By default the file name decides.")
    ] = None,
    must_parse: shared.MustParse = None,
    unit: shared.Unit = "token",
    strategy: shared.Strategy = "guided",
    protect: shared.Protect = None,
    alternatives: Annotated[int, Option(min=0, help="Look for this many other minimal results.")] = 0,
    batch_size: shared.BatchSize = 1,
    max_calls: shared.MaxCalls = None,
    max_seconds: shared.MaxSeconds = None,
    timeout: Annotated[float, Option(help="Seconds that --command may take for one answer.")] = 60,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the reduced code here.")] = None,
    html: Annotated[Path | None, Option(help="Write a page that steps through the reduction.")] = None,
    as_json: Json = False,
) -> None:
    """Explain a model's prediction: delete all that it does not need.

    \b
    Examples:
      flowsift reduce Cache.java --labels equals,hashCode,toString
      flowsift reduce mail.py --query "parse a date" --unit word --html why.html
      flowsift reduce mail.py --model mymodel:predict --min-probability 0.8
      flowsift reduce Method.java --model name
      flowsift reduce main.c --command "./classify --file {}"
    """
    from flowsift.cli.reduce_display import live_progress, show
    from flowsift.predictors import Classifier
    from flowsift.reduction import report
    from flowsift.text import read_text

    code = read_text(file)
    if "\0" in code:
        raise FlowsiftError(f"{file} is not text")
    language = _language(file, language)
    check_outputs(html, inputs=[file], code=output)
    # Whatever a user's model prints must not end up in the result.
    with output_to_stderr(), live_progress() as on_progress:
        choice = shared.model_choice(model, command, query, labels, device)
        if choice.takes_one_function:
            _check_one_function(file, code, language)
        subject = choice.load(timeout, file.name)
        result = subject.pose(code, language).reduce(
            must_parse,
            min_probability=min_probability,
            threshold=threshold,
            unit=unit,
            strategy=strategy,
            protect=protect or (),
            alternatives=alternatives,
            batch_size=batch_size,
            max_calls=max_calls,
            max_seconds=max_seconds,
            on_progress=on_progress,
        )
    if isinstance(subject, Classifier) and subject.cut:
        notice(f"The model read only the first {subject.window} sub-words of {subject.cut} of the programs.")
    if as_json:
        print_json(report.as_json(result))
    else:
        show(result, alternatives)
    if output:
        output.write_text(result.code, encoding="utf-8")
    if html:
        html.write_text(result.to_html(file.name), encoding="utf-8")
    if result.stopped == "interrupted":
        raise typer.Exit(shared.INTERRUPTED)


def _language(file: Path, name: str | None) -> str | None:
    from flowsift.syntax import get_language, language_of

    if name == "text":
        return None
    language = language_of(file) if name is None else get_language(name)
    return language.name if language else None


def _check_one_function(file: Path, code: str, language: str | None) -> None:
    from flowsift.syntax import functions, parse

    spans = [function.span for function in functions(parse(code, language))] if language else []
    if any(span.start >= spans[0].end for span in spans):
        raise FlowsiftError(
            f"this model takes one function, and {file} has {len(spans)}: use `flowsift audit`, "
            "or --explain with `flowsift name` or `flowsift misuse`"
        )
