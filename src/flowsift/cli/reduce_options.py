"""The options that `reduce` and `audit` share."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

if TYPE_CHECKING:
    from flowsift.tasks.choice import ModelChoice

INTERRUPTED = 130  # what a shell reports for Ctrl-C

Model = Annotated[
    str | None,
    Option(
        help="'name' or 'misuse', or the folder of such a model; module:function; a Hugging Face classifier; "
        "or, with --query or --labels, an encoder."
    ),
]
Command = Annotated[
    str | None,
    Option(help="A command that is given each candidate's path, as {} or last, and prints its answer."),
]
Query = Annotated[str | None, Option(help="Explain an encoder's score for this query.")]
Labels = Annotated[str | None, Option(help="Explain an encoder's choice among these, comma-separated.")]
Device = Annotated[str, Option(help="cpu, cuda or cuda:N, for an encoder or a Hugging Face classifier.")]
MinProbability = Annotated[float | None, Option(help="Keep the label's probability at least this high.")]
Threshold = Annotated[float | None, Option(help="The model gives a score; keep it at least this high.")]
MustParse = Annotated[
    bool | None,
    Option(
        "--must-parse/--any-sequence",
        help="Whether the model sees only candidates that parse. By default all but a misuse model do.",
    ),
]
Unit = Annotated[
    Literal["token", "word", "character", "line", "node"],
    Option(help="What is deleted. 'word' also splits strings and comments."),
]
Strategy = Annotated[Literal["guided", "ddmin"], Option(help="ddmin is the baseline.")]
Protect = Annotated[
    list[str] | None, Option(metavar="TOKEN", help="A token that must stay. Repeat for more.")
]
BatchSize = Annotated[int, Option(min=1, help="Candidates given to the model at once.")]
MaxCalls = Annotated[int | None, Option(min=1, help="Stop a reduction after this many model calls.")]
MaxSeconds = Annotated[float | None, Option(min=0, help="Stop a reduction after this long.")]


def model_choice(
    model: str | None, command: str | None, query: str | None, labels: str | None, device: str
) -> "ModelChoice":
    from flowsift.tasks.choice import ModelChoice

    choices = None if labels is None else [label.strip() for label in labels.split(",") if label.strip()]
    return ModelChoice(model, command, query, choices, device)
