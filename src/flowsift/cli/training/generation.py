"""`flowsift train` and `flowsift eval` for `translate` and `refine`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Argument, Option

from flowsift.cli.console import notice, print_json
from flowsift.cli.generate import Model
from flowsift.cli.training.options import Batch, Epochs, Json, Out, Seed, Steps, Validations, ValidSize
from flowsift.cli.training.run import run_training
from flowsift.errors import FlowsiftError, require_extra

if TYPE_CHECKING:
    from flowsift.model.generation.jobs import Job
    from flowsift.training.generation.pairs import Pair

Data = Annotated[
    str,
    Argument(
        help="A folder of CodeXGLUE's parallel files, two files as SOURCE,TARGET, or a JSON file of pairs."
    ),
]
To = Annotated[str | None, Option(metavar="csharp|java", help="One direction only.")]
Valid = Annotated[
    str | None,
    Option(help="Pairs to validate on. By default the folder's, or else a part of DATA is held out."),
]
Start = Annotated[
    str | None,
    Option(
        "--model",
        help="Start from this generation model, original checkpoint or encoder, not the bundled model.",
    ),
]
Scratch = Annotated[
    tuple[int, int] | None,
    Option(metavar="LAYERS WIDTH", help="Start from random weights, with a vocabulary from the data."),
]
Rate = Annotated[
    float | None, Option(min=0, help="The highest learning rate. By default, one that suits the model.")
]
Outputs = Annotated[Path | None, Option(help="Score the lines of this file, and run no model.")]
Save = Annotated[Path | None, Option(help="Write the model's outputs here, one a line.")]
Beam = Annotated[int, Option(min=1, max=16, help="Hypotheses kept at each step.")]
Size = Annotated[int | None, Option(min=1, help="Draw at most so many pairs.")]


class _Course(NamedTuple):
    out: Path
    model: str | None
    scratch: tuple[int, int] | None
    valid: str | None
    valid_size: int
    epochs: float
    steps: int | None
    batch: int
    rate: float | None
    validations: int
    seed: int
    as_json: bool


def train_translate(
    data: Data,
    out: Out,
    to: To = None,
    model: Start = None,
    scratch: Scratch = None,
    valid: Valid = None,
    valid_size: ValidSize = 500,
    epochs: Epochs = 5,
    steps: Steps = None,
    batch: Batch = 32,
    rate: Rate = None,
    validations: Validations = 4,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a model to translate between Java and C#.

    Example: flowsift train translate pairs.java,pairs.cs -o my-translator
    """
    course = _Course(
        out, model, scratch, valid, valid_size, epochs, steps, batch, rate, validations, seed, as_json
    )
    _train(data, _directions(data, to), course, lambda count: [])


def train_refine(
    data: Data,
    out: Out,
    plant: Annotated[
        Path | None,
        Option(help="A corpus of sound Java, to make as many pairs again from: with a planted bug or none."),
    ] = None,
    model: Start = None,
    scratch: Scratch = None,
    valid: Valid = None,
    valid_size: ValidSize = 500,
    epochs: Epochs = 5,
    steps: Steps = None,
    batch: Batch = 32,
    rate: Rate = None,
    validations: Validations = 4,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a model to fix Java methods, on buggy and fixed pairs.

    Example: flowsift train refine pairs.buggy,pairs.fixed --plant corpus -o my-refiner
    """
    from flowsift.model.generation.jobs import Job
    from flowsift.training.datasets import part_files, read_examples
    from flowsift.training.generation import planting

    def planted(count: int) -> list["Pair"]:
        if not plant:
            return []
        rows = read_examples(part_files(plant, "train"), "java")
        if not (methods := planting.abstracted(row.code for row in rows if row.language == "java")):
            raise FlowsiftError(f"{plant} holds no Java method to plant a bug in")
        return planting.plant(methods, count, planting.SOUND, seed)

    course = _Course(
        out, model, scratch, valid, valid_size, epochs, steps, batch, rate, validations, seed, as_json
    )
    _train(data, [Job.REFINE], course, planted)


def evaluate_translate(
    data: Data,
    to: To = None,
    model: Model = None,
    outputs: Outputs = None,
    save: Save = None,
    beam: Beam = 10,
    size: Size = None,
    as_json: Json = False,
) -> None:
    """BLEU and exact match of translations, as in CodeXGLUE.

    Example: flowsift eval translate data/translation --to csharp
    """
    _evaluate(data, _directions(data, to), model, outputs, save, beam, size, as_json)


def evaluate_refine(
    data: Data,
    model: Model = None,
    outputs: Outputs = None,
    save: Save = None,
    beam: Beam = 10,
    size: Size = None,
    as_json: Json = False,
) -> None:
    """BLEU and exact match of fixes, as in CodeXGLUE.

    Example: flowsift eval refine data/refinement/small
    """
    from flowsift.model.generation.jobs import Job

    _evaluate(data, [Job.REFINE], model, outputs, save, beam, size, as_json)


def _directions(data: str, to: str | None) -> list["Job"]:
    from flowsift.model.generation.jobs import Job
    from flowsift.tasks.generation.translate import job_for
    from flowsift.training.generation.pairs import names_languages

    if to:
        return [job_for(to)]
    if not names_languages(data):
        raise FlowsiftError(f"{data} does not say which side is Java; pass --to csharp or --to java")
    return [Job.TO_CSHARP, Job.TO_JAVA]


def _train(data: str, jobs: Sequence["Job"], course: _Course, made: Callable[[int], list["Pair"]]) -> None:
    require_extra("torch", "training")
    if course.model and course.scratch:
        raise FlowsiftError("give --model or --scratch, not both")
    from flowsift.training.generation.pairs import training_pairs
    from flowsift.training.generation.task import GenerationTask, Start
    from flowsift.training.loop import Schedule

    pairs, valid = training_pairs(data, course.valid, jobs, course.valid_size)
    pairs += made(len(pairs))
    notice(f"reading {len(pairs):,} pairs")
    start = (
        Start.scratch(pairs, *course.scratch, course.seed)
        if course.scratch
        else Start.load(course.model, course.seed)
    )
    batches = sum(pair.weight for pair in pairs) * course.epochs / course.batch
    rate = start.rate if course.rate is None else course.rate
    schedule = Schedule.covering(batches, course.steps, rate, course.validations, start.decay, start.muon)
    task = GenerationTask(start, pairs, valid, course.batch, schedule.batches, course.seed)
    if task.left_out:
        notice(f"left out {task.left_out:,} pairs: too long, or with a character that the model cannot write")
    run_training(task, schedule, course.out, course.as_json)


def _evaluate(
    data: str,
    jobs: Sequence["Job"],
    model: str | None,
    outputs: Path | None,
    save: Path | None,
    beam: int,
    size: int | None,
    as_json: bool,
) -> None:
    from flowsift.model.generation.generator import Generator
    from flowsift.training.generation.evaluation import outputs_for
    from flowsift.training.generation.pairs import hold_out, read_outputs, read_pairs
    from flowsift.training.generation.scores import bleu, exact_match

    if outputs and (model or save or size):
        raise FlowsiftError("--outputs runs no model, so it goes without --model, --save and --size")
    if save and (save.exists() or not save.parent.is_dir()):
        raise FlowsiftError(f"{save} exists, or its folder does not; choose another name")
    generator = None if outputs else Generator.load(model)
    if generator and len(jobs) > 1 and generator.settings.jobs:
        jobs = [job for job in jobs if job in generator.settings.jobs] or jobs
    elif len(jobs) > 1:
        raise FlowsiftError("say which direction this is: pass --to csharp or --to java")
    if save and len(jobs) > 1:
        raise FlowsiftError("--save takes one direction: pass --to csharp or --to java")
    results = []
    for job in jobs:
        pairs = read_pairs(data, "test", job)
        pairs = hold_out(pairs, size)[1] if size else pairs
        if generator:
            generator.require(job)
            lines = outputs_for(generator, pairs, beam)
        elif outputs:
            lines = read_outputs(outputs, data, job)
        if save:
            save.write_text("".join(" ".join(line.splitlines()) + "\n" for line in lines), encoding="utf-8")
        targets, missing = [pair.target for pair in pairs], lines.count("")
        scores = {
            "bleu": round(bleu(lines, targets), 2),
            "exact_match": round(exact_match(lines, targets), 2),
        }
        results.append({"name": job.value, **scores, "pairs": len(pairs), "without_output": missing})
        if not as_json:
            counts = f"{len(pairs):,} pairs" + (f", {missing:,} of them without an output" if missing else "")
            print(f"{job}: BLEU {scores['bleu']:.2f}, exact match {scores['exact_match']:.2f} ({counts})")
    if as_json:
        print_json({"results": results})
