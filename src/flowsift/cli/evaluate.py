"""`flowsift eval TASK`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from flowsift.cli.console import notice, print_json, printable

evaluate = Typer(help="Score a model on a data set.", no_args_is_help=True, rich_markup_mode=None)


@evaluate.command()
def search(
    data: Annotated[
        Path, Argument(help="A JSON file of the corpus, CodeSearchNet or CoSQA; or a folder's test part.")
    ],
    model: Annotated[
        str | None, Option(help="A hub name, folder or checkpoint, in place of the bundled model.")
    ] = None,
    pool: Annotated[list[Path] | None, Option(help="A file of further candidates. Repeat for more.")] = None,
    language: Annotated[str | None, Option(help="The language of rows that name none.")] = None,
    size: Annotated[
        int | None, Option(min=2, help="Draw at most so many functions of each language.")
    ] = None,
    renamed: Annotated[bool, Option("--renamed", help="Call the variables v1, v2, ... first.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """The mean reciprocal rank of each query's answer, with its 95% interval, for each language.

    Example: flowsift eval search corpus --model my-model
    """
    from flowsift.model.encoder import Encoder
    from flowsift.training.datasets import part_files, read_search_sets
    from flowsift.training.ranking import estimate, rank_with

    sets = [one for file in part_files(data, "test") for one in read_search_sets(file, pool or (), language)]
    encoder = Encoder.load(model)
    results = []
    for whole in sets:
        one = whole.sample(size) if size else whole
        queries, candidates = len(one.queries), len(one.candidates)
        notice(f"encoding {candidates:,} functions of {one.name}")
        mrr = estimate(rank_with(encoder, one.renamed() if renamed else one))
        counts = {"queries": queries, "candidates": candidates}
        results.append(
            {"name": one.name, "language": one.language, "mrr": mrr.mean, "margin": mrr.margin, **counts}
        )
        if not as_json:
            print(printable(f"{one.name}: MRR {mrr} ({queries:,} queries, {candidates:,} candidates)"))
    if as_json:
        print_json({"results": results})
