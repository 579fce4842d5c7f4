"""The model that `reduce` or `audit` is to explain: what the options say, and how it is loaded."""

import hashlib
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from flowsift.errors import FlowsiftError
from flowsift.model.conversion import spot_check
from flowsift.model.locate import locate
from flowsift.model.task_folder import task_of
from flowsift.model.vocabulary import BUNDLED
from flowsift.predictors import Classifier, Command, load_function
from flowsift.predictors.adapters import BlackBox, EncoderSubject
from flowsift.predictors.function import names_function
from flowsift.predictors.subject import Subject
from flowsift.syntax import get_language, language_of

_BUNDLED_TASKS = {"name": "naming", "naming": "naming", "misuse": "misuse"}
_MODEL_FILES = frozenset({".onnx", ".safetensors", ".bin", ".json"})


@dataclass(frozen=True)
class ModelChoice:
    """Names a model without loading it, so that it can be sent to another process.

    `model` is "name" or "misuse" for those bundled models, the folder of another such model,
    "module:function", or a Hugging Face classifier. With `query` or `labels` it is an encoder.
    """

    model: str | None = None
    command: str | None = None
    query: str | None = None
    labels: Sequence[str] | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        given = sum(option is not None for option in (self.command, self.query, self.labels))
        if given > 1 or (self.command is not None and self.model):
            raise FlowsiftError(
                "give only one of --command, --query and --labels, and --command without --model"
            )
        if not given and not self.model:
            raise FlowsiftError(
                "name what to explain: --model, --command, or --query or --labels for the bundled model"
            )
        if self.device != "cpu" and self._kind not in ("encoder", "classifier"):
            raise FlowsiftError(
                f"--device is for encoders and Hugging Face classifiers, and {self} is neither"
            )

    def __str__(self) -> str:
        name = self.command or self.model or "the bundled encoder"
        if self.labels is not None:
            return f"{name}, choosing among {', '.join(self.labels)}"
        return name if self.query is None else f"{name}, scoring {self.query!r}"

    def load(self, timeout: float = 60, filename: str | None = None) -> Subject:
        """`timeout` and `filename` are for a command. By default its file is named after the language."""
        model, command = self.model or "", self.command or ""
        match self._kind:
            case "command":
                return BlackBox(lambda language: Command(command, filename or _filename(language), timeout))
            case "encoder":
                return EncoderSubject(self.model, self.device, self.query, self.labels or ())
            case "function":
                predict = load_function(model)
                return BlackBox(lambda language: predict)
            case "task":
                return _task_model(self._folder)
            case "classifier":
                return Classifier(model, self.device)

    def fingerprint(self) -> str:
        """Of a loaded model's weights or script, alike on any machine. Not of what a script reads."""
        checks = " ".join(spot_check(file) for file in self._files() if file.is_file())
        return hashlib.sha256(checks.encode()).hexdigest()[:16]

    @property
    def takes_one_function(self) -> bool:
        return self._kind == "task"

    @property
    def _kind(self) -> Literal["command", "encoder", "function", "task", "classifier"]:
        if self.command is not None:
            return "command"
        if self.query is not None or self.labels is not None:
            return "encoder"
        if names_function(self.model or "") and not self._folder.exists():
            return "function"
        return "task" if self.model in _BUNDLED_TASKS or task_of(self._folder) else "classifier"

    @property
    def _folder(self) -> Path:
        path = Path(self.model or "").expanduser()
        if self.model in _BUNDLED_TASKS and not task_of(path):
            return BUNDLED.with_name(_BUNDLED_TASKS[self.model])
        return path

    def _files(self) -> list[Path]:
        if self._kind == "command":
            words = shlex.split(self.command or "")
            # Other arguments may be files that it writes, and an interpreter may differ between machines.
            scripts = [word for word in words[1:] if language_of(word) or word.endswith(".sh")]
            return [*map(Path, scripts), *([Path(words[0])] if os.sep in words[0] and not scripts else [])]
        if self._kind == "function":
            module = (self.model or "").rpartition(":")[0]
            spec = None if module.endswith(".py") else find_spec(module)
            return [Path((spec and spec.origin) or module)]
        location = locate(self.model) if self._kind == "encoder" else self._folder
        return [location, *sorted(file for file in location.glob("*") if file.suffix in _MODEL_FILES)]


def _filename(language: str | None) -> str:
    return "program" + (get_language(language).extensions[0] if language else ".txt")


def _task_model(folder: Path) -> Subject:
    task = task_of(folder)
    if task == "naming":
        from flowsift.tasks.naming import Namer

        return Namer.load(folder)
    if task == "misuse":
        from flowsift.tasks.misuse import Detector

        return Detector.load(folder)
    raise FlowsiftError(
        f"{folder} holds no naming or misuse model" + (f", but one for {task}" if task else "")
    )
