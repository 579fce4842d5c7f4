"""`flowsift train misuse` and `flowsift eval misuse`."""

import sys
from enum import StrEnum
from math import ceil
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from flowsift.cli.console import notice, print_json
from flowsift.cli.training.options import Batch, Epochs, Json, Out, Seed, Steps, Valid, Validations, ValidSize
from flowsift.cli.training.run import run_training
from flowsift.errors import FlowsiftError, require_extra

_RATE_FROM_SCRATCH, _RATE_TO_GO_ON = 4e-3, 3e-4
_DECAY = 0.05
_MOST_FOR_THRESHOLD = 20_000


class Scratch(StrEnum):
    GRAPH = "graph"
    TRANSFORMER = "transformer"
    RNN = "rnn"


def train(
    data: Annotated[
        Path, Argument(help="A corpus with Python in it, or GREAT's files: a folder or one file.")
    ],
    out: Out,
    model: Annotated[str | None, Option(help="Start from this folder, not from the bundled model.")] = None,
    scratch: Annotated[
        Scratch | None,
        Option(help="Start a new model of this kind. The transformer is the graph model without data flow."),
    ] = None,
    width: Annotated[int | None, Option(help="Of a new model: a multiple of 32. By default 128.")] = None,
    layers: Annotated[int | None, Option(help="Of a new model. By default 3.")] = None,
    valid: Valid = None,
    valid_size: ValidSize = 3000,
    epochs: Epochs = 2,
    steps: Steps = None,
    batch: Batch = 128,
    rate: Annotated[
        float | None,
        Option(
            min=0, help=f"The highest learning rate: {_RATE_TO_GO_ON}, or from scratch {_RATE_FROM_SCRATCH}."
        ),
    ] = None,
    validations: Validations = 4,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a model to find misused variables.

    It learns from bugs that are planted in Python functions.

    Example: flowsift corpus . -o corpus --unfiltered && flowsift train misuse corpus -o my-model
    """
    require_extra("torch", "training")
    import torch

    from flowsift.tasks.misuse.settings import Settings
    from flowsift.training.loop import Schedule
    from flowsift.training.misuse.data import files_of, read_hosts
    from flowsift.training.misuse.folder import load_network, new_network
    from flowsift.training.misuse.scores import FUNCTIONS_PER_ALARM
    from flowsift.training.misuse.task import MisuseOptions, MisuseTask
    from flowsift.training.workers import worker_count

    shape = {name: size for name, size in (("width", width), ("layers", layers)) if size is not None}
    if model if scratch else shape:
        raise FlowsiftError("--width and --layers need --scratch, and --model cannot go with it")
    torch.manual_seed(seed)
    if scratch:
        settings = Settings(scratch.value, **shape)
        network = new_network(settings)
    else:
        settings, network = Settings.load(folder := Settings.locate(model)), load_network(folder)

    files, held_out = (
        files_of(data, "train"),
        valid or files_of(data if data.is_dir() else data.parent, "valid"),
    )
    notice("reading the functions")
    # A short run need not read them all. Twice its samples, since not every function has room for a bug.
    training = read_hosts(files, 2 * steps * batch * worker_count() if steps else sys.maxsize)
    validation = read_hosts(held_out, max(valid_size, _MOST_FOR_THRESHOLD))
    too_few = f", too few to put it below {settings.threshold:.3f}" * (len(validation) < FUNCTIONS_PER_ALARM)
    notice(f"the alarm threshold will be set on {len(validation):,} validation functions{too_few}")
    rate = (_RATE_FROM_SCRATCH if scratch else _RATE_TO_GO_ON) if rate is None else rate
    schedule = Schedule.covering(
        ceil(len(training) * epochs / batch), steps, rate, validations, _DECAY, muon=True
    )
    options = MisuseOptions(batch, seed, valid_size, "scratch" if scratch else model or "bundled")
    run_training(
        MisuseTask(network, settings, training, validation, schedule.batches, options), schedule, out, as_json
    )


def evaluate(
    data: Annotated[Path, Argument(help="GREAT's files or a corpus: one file, or a folder's test part.")],
    model: Annotated[
        str | None, Option(help="A folder from `flowsift train misuse`, in place of the bundled model.")
    ] = None,
    size: Annotated[int | None, Option(min=1, help="Draw at most so many rows.")] = None,
    as_json: Json = False,
) -> None:
    """Bugs located and repaired, and sound functions left alone.

    A corpus's functions are each scored as they are and with a planted bug.

    Example: flowsift eval misuse corpus --model my-model
    """
    from flowsift.tasks.misuse import Detector
    from flowsift.training.misuse.data import files_of, read_samples
    from flowsift.training.misuse.scores import score

    detector = Detector.load(model)
    scores = score(detector, read_samples(files_of(data, "test"), size or sys.maxsize))
    if as_json:
        print_json(scores._asdict())
        return
    print(f"of {scores.buggy:,} buggy samples")
    print(f"  {scores.located_and_repaired:6.1%} located and repaired (± {scores.margin:.1%})")
    print(f"  {scores.located:6.1%} located")
    print(f"  {scores.recall:6.1%} reported rightly at the model's threshold, {scores.threshold:.4f}")
    print(f"of {scores.sound:,} sound samples")
    print(f"  {scores.left_alone:6.1%} left alone")
    print(f"  {scores.false_alarms:6.1%} reported at that threshold")
    if scores.out_of_reach:
        notice(
            f"counted as missed: {scores.out_of_reach:,} bugs that are no swap of two variables, or too long"
        )
