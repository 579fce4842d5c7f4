"""What a generation model's folder holds besides weights and the encoder's config.json."""

from dataclasses import dataclass, field
from pathlib import Path

from flowsift.model.config import Config
from flowsift.model.generation.notation import EditNotation, Notation, TextNotation
from flowsift.model.task_folder import TaskSettings
from flowsift.model.vocabulary import vocabulary_of

ENCODE, STEP = "encode.onnx", "step.onnx"


@dataclass(frozen=True)
class GenerationSettings(TaskSettings):
    TASK = "generation"

    decoder_layers: int
    decoder_feed_forward: int
    jobs: list[str] = field(default_factory=list)  # what it was trained for; the original's do not say
    words: list[str] = field(default_factory=list)  # of a model that edits; none if it writes sub-words
    confidence: float = 0.9  # the least probability at which `refine` proposes a fix

    def notation(self, folder: Path) -> Notation:
        config = Config.load(folder)
        if self.words:
            return EditNotation(config, self.words)
        return TextNotation(config, vocabulary_of(folder, config.vocabulary_size))
