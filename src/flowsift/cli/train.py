"""`flowsift train TASK`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from flowsift.cli.console import notice, print_json, printable
from flowsift.errors import FlowsiftError, require_extra

if TYPE_CHECKING:
    from flowsift.training.loop import Schedule, Task

train = Typer(
    help="Train a model. Repeat a command to resume it; start it under torchrun to use several processes.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


class Reading(StrEnum):
    FLOWSIFT = "flowsift"
    ORIGINAL = "original"


Data = Annotated[
    Path, Argument(help="A corpus folder, or a JSON file of the corpus, CodeSearchNet or CoSQA.")
]
Out = Annotated[Path, Option("--out", "-o", help="The model folder to write.")]
Valid = Annotated[
    list[Path] | None, Option(help="A file to validate on. By default, those beside the training data.")
]
ValidSize = Annotated[int, Option(min=2, help="Validate on at most so many functions of each set.")]
Language = Annotated[str | None, Option(help="The language of rows that name none.")]
Epochs = Annotated[float, Option(min=0, help="Passes over the data.")]
Steps = Annotated[int | None, Option(min=1, help="A number of steps, in place of --epochs.")]
Batch = Annotated[int, Option(min=2, help="Functions in one step of one process.")]
Rate = Annotated[float, Option(min=0, help="The highest learning rate.")]
Validations = Annotated[int, Option(min=1, help="How often to validate.")]
Seed = Annotated[int, Option(min=0, help="Decides the order of the data, and all else that is drawn.")]
ReadAs = Annotated[Reading | None, Option(help="How the model reads code. By default, as it did before.")]
TokenSlots = Annotated[int | None, Option(min=16, help="Room for sub-words; longer code is cut in training.")]
NodeSlots = Annotated[int | None, Option(min=0, help="Room for data-flow nodes; 0 for no data flow.")]
Json = Annotated[bool, Option("--json", help="Print the outcome as JSON.")]


@train.command()
def search(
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
    """Tune an encoder for search, on pairs of a query and its function.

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
    _run(SearchTask(start, pairs, sets, schedule.batches, options), schedule, out, as_json)


@train.command()
def pretrain(
    data: Data,
    out: Out,
    model: Annotated[
        str | None, Option(help="Start from this RoBERTa hub name or folder, not the bundled model.")
    ] = None,
    scratch: Annotated[
        tuple[int, int] | None,
        Option(metavar="LAYERS WIDTH", help="Start from random weights of this shape."),
    ] = None,
    valid: Valid = None,
    valid_size: ValidSize = 1000,
    language: Language = None,
    epochs: Epochs = 1,
    steps: Steps = None,
    batch: Batch = 32,
    rate: Rate = 2e-4,
    validations: Validations = 4,
    seed: Seed = 0,
    words: Annotated[bool, Option(help="Masked language modelling.")] = True,
    edges: Annotated[bool, Option(help="Edge prediction.")] = True,
    alignment: Annotated[bool, Option(help="Node alignment.")] = True,
    reading: ReadAs = None,
    token_slots: TokenSlots = None,
    node_slots: NodeSlots = None,
    as_json: Json = False,
) -> None:
    """Pre-train an encoder on code with its data flow.

    Example: flowsift train pretrain corpus --model FacebookAI/roberta-base -o my-base
    """
    require_extra("torch", "training")
    if model and scratch:
        raise FlowsiftError("give --model or --scratch, not both")
    from flowsift.training.datasets import part_files, read_examples, sample, validation_files
    from flowsift.training.encoder_task import Start
    from flowsift.training.loop import Schedule
    from flowsift.training.pretrain import PretrainOptions, PretrainTask

    examples = read_examples(part_files(data, "train"), language)
    held_out = sample(read_examples(valid or validation_files(data), language), valid_size)
    schedule = Schedule.covering(len(examples) * epochs / batch, steps, rate, validations)
    options = PretrainOptions(batch, seed, words, edges, alignment)
    start = Start.scratch(*scratch, seed) if scratch else Start.load(model)
    start = start.reading(reading and reading.value, token_slots, node_slots)
    _run(PretrainTask(start, examples, held_out, schedule.batches, options), schedule, out, as_json)


def _run(task: "Task", schedule: "Schedule", out: Path, as_json: bool) -> None:
    from flowsift.cli.training_progress import Progress, describe
    from flowsift.training import loop

    history = loop.train(task, schedule, out, Progress(schedule.steps))
    if history is None:
        return
    best, scores = history.best_step, history.validations[history.best_step]
    if best == 0:
        notice("training did not beat the starting weights on the validation data, so those were kept")
    if as_json:
        print_json({"model": str(out), "step": best, "before": history.validations[0], "validation": scores})
    else:
        print(printable(f"{out} holds step {best} of {history.step}: {describe(scores)}"))
