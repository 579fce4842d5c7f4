"""The options that the tasks' `train` and `eval` commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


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
