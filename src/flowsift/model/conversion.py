"""Get a model into the form that ONNX Runtime runs, once."""

import hashlib
from pathlib import Path

from flowsift.errors import require_extra
from flowsift.model.config import FORMAT, Config
from flowsift.model.locate import EXPORTED, weights_file
from flowsift.model.vocabulary import vocabulary_of
from flowsift.paths import cache_folder


def exported_folder(location: Path) -> Path:
    """The model's own folder if the export there is of its present weights; or else one in the cache."""
    weights = weights_file(location)
    if weights.name == EXPORTED or (
        weights.with_name(EXPORTED).exists() and Config.load(weights.parent).export_of == spot_check(weights)
    ):
        return weights.parent
    folder = cache_folder() / "models" / fingerprint(weights)
    if not (folder / EXPORTED).exists():
        require_extra("torch", f"converting {location}")
        from flowsift.model.checkpoints import load_network
        from flowsift.model.export import export_folder

        network = load_network(weights)
        folder.mkdir(parents=True, exist_ok=True)
        export_folder(network, vocabulary_of(weights.parent, network.config.vocabulary_size), folder)
    return folder


def fingerprint(weights: Path) -> str:
    """Changes when a model's files are written to or moved."""
    files = [file for file in (weights, weights.with_name("config.json")) if file.exists()]
    facts = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr((FORMAT, facts)).encode()).hexdigest()[:16]


def spot_check(weights: Path) -> str:
    """Survives a copy, and changes with any training, at a thousandth of the cost of reading the file."""
    digest, size = hashlib.sha256(), weights.stat().st_size
    with weights.open("rb") as stream:
        for place in range(0, size, size // 256 + 1):
            stream.seek(place)
            digest.update(stream.read(512))
    return digest.hexdigest()[:16]
