"""`flowsift train clones` and `flowsift eval clones`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from flowsift.cli.console import notice, print_json, printable
from flowsift.cli.outputs import check_outputs
from flowsift.cli.training.options import Epochs, Json, Out, ReadAs, Seed, Steps, Validations
from flowsift.cli.training.run import run_training
from flowsift.errors import FlowsiftError, require_extra

if TYPE_CHECKING:
    from flowsift.training.clones.data import CloneSet

_PAPERS_WIDTH = 768

Language = Annotated[str, Option(help="The language of code whose row names none.")]


def train(
    data: Annotated[
        Path,
        Argument(help="A folder with CodeXGLUE's data.jsonl, train.txt and valid.txt; or a file of pairs."),
    ],
    out: Out,
    model: Annotated[
        str | None, Option(help="Start from this hub name, folder or checkpoint, not the bundled encoder.")
    ] = None,
    valid: Annotated[Path | None, Option(help="The pairs to validate on. By default, valid.txt.")] = None,
    valid_size: Annotated[int, Option(min=2, help="Validate on at most so many pairs.")] = 2000,
    language: Language = "java",
    epochs: Epochs = 2,
    steps: Steps = None,
    batch: Annotated[int, Option(min=1, help="Pairs in one step of one process.")] = 16,
    rate: Annotated[
        float | None,
        Option(
            min=0, help="The highest learning rate. By default 1e-4, or 2e-5 for a model of the paper's size."
        ),
    ] = None,
    validations: Validations = 4,
    seed: Seed = 0,
    implied_pairs: Annotated[
        bool, Option(help="Also learn from pairs whose label follows from others, as for a clone's clone.")
    ] = True,
    reading: ReadAs = None,
    token_slots: Annotated[int, Option(min=16, help="Room for sub-words; longer code is cut.")] = 512,
    node_slots: Annotated[int, Option(min=0, help="Room for data-flow nodes.")] = 128,
    as_json: Json = False,
) -> None:
    """Train GraphCodeBERT's pair classifier on labelled pairs.

    Example: flowsift train clones dataset -o my-model && flowsift compare A.java B.java --model my-model
    """
    require_extra("torch", "training")
    from flowsift.tasks.clones.settings import CloneSettings
    from flowsift.training.clones.classifier_task import PairOptions, PairTask
    from flowsift.training.clones.data import part_file
    from flowsift.training.datasets import sample
    from flowsift.training.encoder_task import Start
    from flowsift.training.loop import Schedule

    file = part_file(data, "train")
    if not (valid := valid or file.with_name("valid.txt")).exists():
        raise FlowsiftError(f"{valid}: no such file; give the pairs to validate on with --valid")
    pairs, held_out = _read(file, language), _read(part_file(valid, "valid"), language)
    held_out = held_out.with_pairs(sample(held_out.pairs, valid_size))
    start = Start.load(model).reading(reading and reading.value, None, None if node_slots else 0)
    if rate is None:
        rate = 1e-4 if start.network.config.width < _PAPERS_WIDTH else 2e-5
    schedule = Schedule.covering(len(pairs.pairs) * epochs / batch, steps, rate, validations)
    settings = CloneSettings(token_slots=token_slots, node_slots=node_slots)
    task = PairTask(start, settings, pairs, held_out, schedule, PairOptions(batch, seed, implied_pairs))
    run_training(task, schedule, out, as_json)


def evaluate(
    data: Annotated[
        Path, Argument(help="A file of pairs, a folder with test.txt, or JSON rows of code and label.")
    ],
    model: Annotated[
        str | None, Option(help="A trained folder or a clone checkpoint, in place of the bundled model.")
    ] = None,
    language: Language = "java",
    predictions: Annotated[
        Path | None, Option(help="Write each pair's predicted label here, as CodeXGLUE's evaluator reads it.")
    ] = None,
    ordered: Annotated[
        bool, Option("--ordered", help="Give a classifier each pair in its order only, as the paper does.")
    ] = False,
    as_json: Json = False,
) -> None:
    """F1, precision and recall on labelled pairs.

    Programs that are labelled by their problem give MAP@R.

    Example: flowsift eval clones dataset/test.txt --model my-model --predictions predictions.txt
    """
    from flowsift.tasks.clones.classifier import PairClassifier
    from flowsift.tasks.clones.loading import load_matcher
    from flowsift.training.clones.data import FUNCTIONS, part_file
    from flowsift.training.clones.scores import map_at_r, pair_scores

    found = _read(file := part_file(data, "test"), language)
    beside = (file.with_name(name) for name in (file.name, FUNCTIONS, "train.txt", "valid.txt", "test.txt"))
    check_outputs(predictions, inputs=beside)
    if predictions and not found.pairs:
        raise FlowsiftError(f"{data} holds no pairs, so there are no predictions to write")
    matcher = load_matcher(model)
    judge = matcher.in_order if ordered and isinstance(matcher, PairClassifier) else matcher.probabilities
    notice(f"encoding {len(found.snippets):,} functions")
    read = matcher.read(found.snippets)
    if found.pairs:
        probabilities = judge(read, [pair[:2] for pair in found.pairs])
        scores = pair_scores(probabilities, [pair.is_clone for pair in found.pairs])
        counts = {"pairs": len(found.pairs), "skipped": found.unknown}
        if predictions:
            labelled = zip(found.pairs, probabilities > 0.5, strict=True)
            lines = (f"{found.names[a]}\t{found.names[b]}\t{int(label)}\n" for (a, b, _), label in labelled)
            predictions.write_text("".join(lines), encoding="utf-8")
    else:
        everyone = range(len(read))
        scores = {
            "map_at_r": map_at_r(found.problems, lambda one: judge(read, [(one, at) for at in everyone]))
        }
        counts = {"programs": len(read)}
    if as_json:
        print_json({"results": [{"name": str(data), **scores, **counts}]})
    else:
        names = {"f1": "F1", "map_at_r": "MAP@R", "calibration_error": "calibration error"}
        shown = ", ".join(f"{names.get(name, name)} {value:.3f}" for name, value in scores.items())
        size = f"{len(found.pairs):,} pairs" if found.pairs else f"{len(read):,} programs"
        print(printable(f"{data}: {shown} ({size})"))


def _read(file: Path, language: str) -> "CloneSet":
    from flowsift.training.clones.data import FUNCTIONS, read_clone_set

    found = read_clone_set(file, language)
    if found.unknown:
        notice(f"Skipped {found.unknown:,} pairs of {file}, which name an idx that {FUNCTIONS} lacks")
    return found
