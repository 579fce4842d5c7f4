"""Find the clone model that a name stands for."""

from pathlib import Path
from typing import Any

from flowsift.errors import FlowsiftError, require_extra
from flowsift.model.conversion import fingerprint
from flowsift.model.locate import EXPORTED, weights_file
from flowsift.model.task_folder import task_of
from flowsift.model.vocabulary import vocabulary_of
from flowsift.paths import cache_folder
from flowsift.tasks.clones.classifier import PairClassifier
from flowsift.tasks.clones.matcher import Matcher
from flowsift.tasks.clones.profiles import ProfileModel
from flowsift.tasks.clones.settings import CloneSettings


def load_matcher(model: str | Path | None = None) -> Matcher[Any]:
    """The bundled model, a folder that `train clones` wrote, or the original scripts' clone checkpoint."""
    location = CloneSettings.locate(model)
    folder = location if task_of(location) else _converted(weights_file(location))
    return (ProfileModel if CloneSettings.load(folder).kind == "profile" else PairClassifier)(folder)


def _converted(weights: Path) -> Path:
    folder = cache_folder() / "models" / f"{fingerprint(weights)}-clones"
    if (folder / EXPORTED).exists():
        return folder
    require_extra("torch", f"converting {weights}")
    from flowsift.model.checkpoints import load_network
    from flowsift.model.clones.classifier import for_pairs, load_head
    from flowsift.model.export import export_folder

    if (head := load_head(weights)) is None:
        raise FlowsiftError(
            f"{weights} was never trained to tell clones. Train it with: "
            f"flowsift train clones DATA --model {weights.parent} -o trained"
        )
    network = for_pairs(load_network(weights))
    folder.mkdir(parents=True, exist_ok=True)
    head.save(folder)
    CloneSettings().save(folder)
    export_folder(network, vocabulary_of(weights.parent, network.config.vocabulary_size), folder)
    return folder
