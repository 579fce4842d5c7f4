"""`flowsift audit`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from flowsift.cli import reduce_options as shared
from flowsift.cli.console import notice, print_json
from flowsift.cli.options import Json
from flowsift.errors import FlowsiftError


def audit(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="A source tree, or a JSON Lines, Parquet or GREAT file.")
    ],
    out: Annotated[
        Path, Option("--out", "-o", help="The folder for the records, the tables and the report.")
    ] = Path("flowsift-audit"),
    model: shared.Model = None,
    command: shared.Command = None,
    query: shared.Query = None,
    labels: shared.Labels = None,
    device: shared.Device = "cpu",
    language: Annotated[
        str | None,
        Option("--language", "-l", help="The language of every row, or 'text'; in a tree, only this one."),
    ] = None,
    field: Annotated[str | None, Option(help="The field that holds the code.")] = None,
    label_field: Annotated[str | None, Option(help="The field that holds the true label.")] = None,
    id_field: Annotated[str | None, Option(help="The field that holds the id.")] = None,
    whole_files: Annotated[
        bool, Option("--whole-files", help="Take each file of a tree as a program, not each function.")
    ] = False,
    sample: Annotated[int | None, Option(min=1, help="Take only this many programs, drawn by lot.")] = None,
    min_probability: shared.MinProbability = None,
    threshold: shared.Threshold = None,
    must_parse: shared.MustParse = None,
    unit: shared.Unit = "token",
    strategy: shared.Strategy = "guided",
    protect: shared.Protect = None,
    batch_size: shared.BatchSize = 1,
    max_calls: shared.MaxCalls = None,
    max_seconds: shared.MaxSeconds = None,
    timeout: Annotated[float, Option(help="Seconds that the model may take for one call.")] = 60,
    shortcuts: Annotated[int, Option(min=0, help="Put this many suspected tokens to the test.")] = 20,
    trials: Annotated[int, Option(min=1, help="Programs to rename each in, and to plant it in.")] = 20,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Do again the programs that failed.")
    ] = False,
    workers: Annotated[int | None, Option(min=1, help="Processes. By default, one for each core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    as_json: Json = False,
) -> None:
    """Reduce many predictions of a model, and report its shortcuts.

    Repeat the command to resume.

    \b
    Examples:
      flowsift audit path/to/repo --model name --sample 200
      flowsift audit test.jsonl -l c --model ./my-classifier -o audit
      flowsift audit test.jsonl -l java --model mymodel:predict --scheduler tcp://head:8786
    """
    import flowsift.audit as auditing
    from flowsift.audit import report
    from flowsift.cli.audit_display import live_progress, show

    choice = shared.model_choice(model, command, query, labels, device)
    rules = auditing.Rules(
        must_parse=must_parse,
        min_probability=min_probability,
        threshold=threshold,
        unit=unit,
        strategy=strategy,
        protect=protect or (),
        batch_size=batch_size,
        max_calls=max_calls,
        max_seconds=max_seconds,
    )
    try:
        with live_progress() as on_progress:
            result = auditing.audit(
                auditing.Data(data, language, field, label_field, id_field, whole_files, sample),
                choice,
                out,
                rules,
                shortcuts=shortcuts,
                trials=trials,
                timeout=timeout,
                retry_failed=retry_failed,
                workers=workers,
                scheduler=scheduler,
                on_progress=on_progress,
            )
    except KeyboardInterrupt:
        notice("Interrupted. Repeat the command to resume.")
        raise typer.Exit(shared.INTERRUPTED) from None
    if not result.groups["all"]:
        first = min(result.records, key=lambda record: record.status != "failed")
        raise FlowsiftError(f"no program could be reduced; {first.id}: {first.reason}")
    if as_json:
        print_json(report.as_json(result))
    else:
        show(result)
