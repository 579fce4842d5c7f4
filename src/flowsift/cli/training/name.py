"""`flowsift train name` and `flowsift eval name`."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from flowsift.cli.console import notice, print_json
from flowsift.cli.training.options import Batch, Epochs, Json, Out, Seed, Steps, Valid, Validations, ValidSize
from flowsift.cli.training.run import run_training
from flowsift.errors import FlowsiftError, require_extra

Language = Annotated[str, Option(help="The language of rows that name none.")]

_FIRST_RATE, _FURTHER_RATE = 4e-3, 5e-4
_DECAY = 0.05


def train(
    data: Annotated[
        Path, Argument(help="A corpus folder, or a JSON file whose rows have a method as `code`.")
    ],
    out: Out,
    model: Annotated[str | None, Option(help="Start from this folder, not the bundled namer.")] = None,
    scratch: Annotated[
        Literal["code2seq", "code2vec"] | None,
        Option(help="Start from random weights of this kind, with vocabularies from the data."),
    ] = None,
    width: Annotated[
        int | None, Option(min=16, max=2048, help="Of the network, with --scratch. [default: 256]")
    ] = None,
    valid: Valid = None,
    valid_size: ValidSize = 2000,
    language: Language = "java",
    epochs: Epochs = 5,
    steps: Steps = None,
    batch: Batch = 192,
    rate: Annotated[
        float | None,
        Option(
            min=0, help=f"The highest learning rate. [default: {_FURTHER_RATE}; {_FIRST_RATE} with --scratch]"
        ),
    ] = None,
    validations: Validations = 5,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train code2seq or code2vec to name methods.

    \b
    Example:
      flowsift corpus src --unfiltered -o corpus
      flowsift train name corpus -o my-namer
    """
    require_extra("torch", "training")
    if model and scratch:
        raise FlowsiftError("give --model or --scratch, not both")
    if width and not scratch:
        raise FlowsiftError("--width needs --scratch: a trained model keeps its width")
    from flowsift.training.datasets import part_files, sample, validation_files
    from flowsift.training.loop import Schedule
    from flowsift.training.naming.data import read_rows
    from flowsift.training.naming.task import Course, NamingTask, Start

    rows = read_rows(part_files(data, "train"), language)
    held_out = sample(read_rows(valid or validation_files(data), language), valid_size)
    notice(f"reading {len(rows):,} functions")
    start = Start.scratch(rows, scratch, width or 256, seed) if scratch else Start.load(model)
    course = Course.of(start.settings, rows, held_out)
    _tell(course.left_out)
    rate = (_FIRST_RATE if scratch else _FURTHER_RATE) if rate is None else rate
    batches = len(course.lessons) * epochs / batch
    schedule = Schedule.covering(batches, steps, rate, validations, _DECAY, muon=True)
    run_training(NamingTask(start, course, schedule.batches, batch, seed), schedule, out, as_json)


def evaluate(
    data: Annotated[
        Path, Argument(help="A JSON file whose rows have a method as `code`; or a corpus folder's test part.")
    ],
    model: Annotated[
        str | None, Option(help="A folder from `train name`, in place of the bundled namer.")
    ] = None,
    language: Language = "java",
    size: Annotated[int | None, Option(min=1, help="Draw at most so many functions.")] = None,
    as_json: Json = False,
) -> None:
    """Sub-token F1 and accuracy of the names, for each language.

    Example: flowsift eval name corpus --model my-namer
    """
    from flowsift.tasks.naming import Namer
    from flowsift.training.datasets import part_files, sample
    from flowsift.training.naming.data import read_rows
    from flowsift.training.naming.evaluation import guess_names
    from flowsift.training.naming.scores import Guess, score_names

    namer = Namer.load(model)
    rows = read_rows(part_files(data, "test"), language)
    left_out, guesses = Counter[str](), defaultdict[str, list[Guess]](list)
    for row, guess in guess_names(namer, sample(rows, size) if size else rows, left_out):
        guesses[row.language].append(guess)
    if not guesses:
        causes = "".join(f"; {count:,} left out: {reason}" for reason, count in left_out.items())
        raise FlowsiftError(
            f"{data} holds no method to name{causes}; if it is not {language}, pass --language"
        )
    results = {name: score_names(guesses[name]) for name in sorted(guesses)}
    if as_json:
        listed = [{"language": name, **scores._asdict()} for name, scores in results.items()]
        print_json({"results": listed, "left_out": left_out})
        return
    for name, scores in results.items():
        print(
            f"{name}: F1 {scores.f1:.3f} (precision {scores.precision:.3f}, recall {scores.recall:.3f}), "
            f"accuracy {scores.accuracy:.3f}, top five {scores.top_five:.3f} ({scores.methods:,} methods)"
        )
    _tell(left_out)


def _tell(left_out: Counter[str]) -> None:
    for reason, count in left_out.most_common():
        notice(f"left out {count:,}: {reason}")
