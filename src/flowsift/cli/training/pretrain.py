"""`flowsift train pretrain`."""

from typing import Annotated

from typer import Option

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
from flowsift.errors import FlowsiftError, require_extra


def train(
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
    run_training(PretrainTask(start, examples, held_out, schedule.batches, options), schedule, out, as_json)
