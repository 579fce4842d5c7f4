"""`flowsift train search` and `flowsift eval search`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flowsift.cli.console import notice, print_json, printable
from flowsift.cli.training.options import (
    Batch,
    Data,
    Epochs,
    Json,
    Language,
    NodeSlots,
    Out,
    Rate,
    ReadAs,
    Seed,
    Steps,
    TokenSlots,
    Valid,
    Validations,
    ValidSize,
)
from flowsift.cli.training.run import run_training
from flowsift.errors import require_extra


def train(
    data: Data,
    out: Out,
    model: Annotated[
        str | None, Option(help="Start from this hub name, folder or checkpoint, not the bundled model.")
    ] = None,
    valid: Valid = None,
    valid_size: ValidSize = 1000,
    language: Language = None,
    epochs: Epochs = 2,
    steps: Steps = None,
    batch: Batch = 64,
    rate: Rate = 5e-5,
    validations: Validations = 4,
    seed: Seed = 0,
    hard_negatives: Annotated[
        bool, Option(help="Fill each batch with pairs that resemble each other.")
    ] = True,
    typed: Annotated[
        float, Option(min=0, max=1, help="Share of queries rewritten as people type them.")
    ] = 0.3,
    named: Annotated[float, Option(min=0, max=1, help="Share of queries made of the function's name.")] = 0.1,
    renamed: Annotated[
        float, Option(min=0, max=1, help="Share of functions with their variables renamed.")
    ] = 0,
    reading: ReadAs = None,
    token_slots: TokenSlots = None,
    node_slots: NodeSlots = None,
    as_json: Json = False,
) -> None:
    """Tune an encoder for search, on queries and their functions.

    Example: flowsift corpus . -o corpus && flowsift train search corpus -o my-model
    """
    require_extra("torch", "training")
    from flowsift.training.datasets import part_files, read_examples, read_search_sets, validation_files
    from flowsift.training.encoder_task import Start
    from flowsift.training.loop import Schedule
    from flowsift.training.search import SearchOptions, SearchTask

    pairs = [pair for pair in read_examples(part_files(data, "train"), language) if pair.query]
    files = valid or validation_files(data)
    sets = [one.sample(valid_size) for file in files for one in read_search_sets(file, (), language)]
    schedule = Schedule.covering(len(pairs) * epochs / batch, steps, rate, validations)
    options = SearchOptions(batch, seed, hard_negatives, typed, named, renamed)
    start = Start.load(model).reading(reading and reading.value, token_slots, node_slots)
    run_training(SearchTask(start, pairs, sets, schedule.batches, options), schedule, out, as_json)


def evaluate(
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
    as_json: Json = False,
) -> None:
    """The mean reciprocal rank of each query's answer.

    It is given for each language, with its 95% interval.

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
