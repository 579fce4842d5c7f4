"""`flowsift reduce`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from flowsift.cli.console import notice, output_to_stderr, print_json
from flowsift.errors import FlowsiftError

if TYPE_CHECKING:
    from flowsift.reduction import Predict

INTERRUPTED = 130  # what a shell reports for Ctrl-C


def reduce(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The program. It is never changed.")],
    model: Annotated[
        str | None,
        Option(help="module:function, a Hugging Face classifier or, with --query or --labels, an encoder."),
    ] = None,
    command: Annotated[
        str | None,
        Option(help="A command that is given each candidate's path, as {} or last, and prints its answer."),
    ] = None,
    query: Annotated[str | None, Option(help="Explain an encoder's score for this query.")] = None,
    labels: Annotated[
        str | None, Option(help="Explain an encoder's choice among these, comma-separated.")
    ] = None,
    min_probability: Annotated[
        float | None, Option(help="Keep the label's probability at least this high.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The model gives a score; keep it at least this high.")
    ] = None,
    language: Annotated[
        str | None, Option(help="A language or 'text'. By default the file name decides.")
    ] = None,
    must_parse: Annotated[
        bool, Option("--must-parse/--any-sequence", help="Whether the model sees only candidates that parse.")
    ] = True,
    unit: Annotated[
        Literal["token", "word", "character", "line", "node"],
        Option(help="What is deleted. 'word' also splits strings and comments."),
    ] = "token",
    strategy: Annotated[Literal["guided", "ddmin"], Option(help="ddmin is the baseline.")] = "guided",
    protect: Annotated[
        list[str] | None, Option(metavar="TOKEN", help="A token that must stay. Repeat for more.")
    ] = None,
    alternatives: Annotated[int, Option(min=0, help="Look for this many other minimal results.")] = 0,
    batch_size: Annotated[int, Option(min=1, help="Candidates given to the model at once.")] = 1,
    max_calls: Annotated[int | None, Option(min=1, help="Stop after this many model calls.")] = None,
    max_seconds: Annotated[float | None, Option(min=0, help="Stop after this long.")] = None,
    timeout: Annotated[float, Option(help="Seconds that --command may take for one answer.")] = 60,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the reduced code here.")] = None,
    html: Annotated[Path | None, Option(help="Write a page that steps through the reduction.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Explain a model's prediction: delete all that it does not need.

    \b
    Examples:
      flowsift reduce Cache.java --labels equals,hashCode,toString
      flowsift reduce mail.py --query "parse a date" --unit word --html why.html
      flowsift reduce mail.py --model mymodel:predict --min-probability 0.8
      flowsift reduce main.c --command "./classify --file {}"
    """
    from flowsift import reduction
    from flowsift.cli.reduce_display import live_progress, show
    from flowsift.predictors import Classifier, QueryScore
    from flowsift.reduction import report
    from flowsift.text import read_text

    code = read_text(file)
    if "\0" in code:
        raise FlowsiftError(f"{file} is not text")
    language = _language(file, language)
    _check_outputs(file, [path for path in (output, html) if path])
    # Whatever a user's model prints must not end up in the result.
    with output_to_stderr(), live_progress() as on_progress:
        predict = _predictor(file, language, model, command, query, labels, timeout)
        if isinstance(predict, QueryScore) and threshold is None:
            threshold = predict.threshold_for(code)
        result = reduction.reduce(
            code,
            predict,
            language,
            must_parse,
            min_probability=min_probability,
            threshold=threshold,
            unit=unit,
            strategy=strategy,
            protect=protect or (),
            hint=query or "",
            alternatives=alternatives,
            batch_size=batch_size,
            max_calls=max_calls,
            max_seconds=max_seconds,
            on_progress=on_progress,
        )
    if isinstance(predict, Classifier) and predict.cut:
        notice(f"The model read only the first {predict.window} sub-words of {predict.cut} of the programs.")
    if as_json:
        print_json(report.as_json(result))
    else:
        show(result, alternatives)
    if output:
        output.write_text(result.code, encoding="utf-8")
    if html:
        html.write_text(result.to_html(file.name), encoding="utf-8")
    if result.stopped == "interrupted":
        raise typer.Exit(INTERRUPTED)


def _language(file: Path, name: str | None) -> str | None:
    from flowsift.syntax import get_language, language_of

    if name == "text":
        return None
    language = language_of(file) if name is None else get_language(name)
    return language.name if language else None


def _check_outputs(file: Path, outputs: list[Path]) -> None:
    """Before the work, which may take long."""
    for path in outputs:
        if path.exists() and path.samefile(file):
            raise FlowsiftError(f"{path} is the input, which is never changed; write to another file")
        if path.is_dir() or not path.parent.is_dir():
            raise FlowsiftError(f"cannot write {path}: name a file in a folder that exists")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise FlowsiftError("--output and --html name the same file")


def _predictor(
    file: Path,
    language: str | None,
    model: str | None,
    command: str | None,
    query: str | None,
    labels: str | None,
    timeout: float,
) -> "Predict":
    from flowsift import predictors
    from flowsift.predictors.function import names_function

    if sum(option is not None for option in (command, query, labels)) > 1 or (command and model):
        raise FlowsiftError("give only one of --command, --query and --labels, and --command without --model")
    if command is not None:
        return predictors.Command(command, file.name, timeout)
    if query is not None or labels is not None:
        from flowsift.model.encoder import Encoder

        if query is not None:
            return predictors.QueryScore(Encoder.load(model), query, language)
        choices = [label.strip() for label in str(labels).split(",") if label.strip()]
        return predictors.LabelChoice(Encoder.load(model), choices, language)
    if model is None:
        raise FlowsiftError(
            "name what to explain: --model, --command, or --query or --labels for the bundled model"
        )
    if names_function(model) and not Path(model).exists():
        return predictors.load_function(model)
    return predictors.Classifier(model)
