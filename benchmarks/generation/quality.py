"""BLEU and exact match on CodeXGLUE's test splits, beside the published outputs on the same lines.

Usage: python benchmarks/generation/quality.py DATA [MODEL]

DATA holds `translation` and `refinement`, each with its `saved_models`.
"""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from flowsift.model.generation.generator import BEAM, Generator
from flowsift.model.generation.jobs import Job
from flowsift.training.generation.evaluation import outputs_for
from flowsift.training.generation.pairs import Pair, read_lines, read_pairs
from flowsift.training.generation.scores import bleu, exact_match

# The generated methods of the AWS and Alibaba Cloud SDKs, by their Java side.
TEMPLATES = re.compile(r'beforeClientExecution|Request\(\) ?\{super\("')


def report(name: str, pairs: Sequence[Pair], rows: Sequence[int], **systems: Sequence[str]) -> None:
    targets, cells = [pairs[row].target for row in rows], []
    for system, outputs in systems.items():
        chosen = [outputs[row] for row in rows]
        cells.append(f"{system} {bleu(chosen, targets):.2f} / {exact_match(chosen, targets):.2f}")
    print(f"{name} ({len(rows):,}): {', '.join(cells)}", flush=True)


def main(data: Path, model: str | None = None) -> None:
    generator, folder = Generator.load(model), data / "translation"
    for job, saved in ((Job.TO_CSHARP, "java-cs"), (Job.TO_JAVA, "cs-java")):
        pairs = read_pairs(str(folder), "test", job)
        trained_on = {pair.source for pair in read_pairs(str(folder), "train", job)}
        systems = {
            "flowsift": outputs_for(generator, pairs, BEAM),
            "published": read_lines(folder / f"saved_models/{saved}-model1.output"),
        }
        new = [row for row, pair in enumerate(pairs) if pair.source not in trained_on]
        rest = [row for row in new if not TEMPLATES.search(pairs[row].source + pairs[row].target)]
        for name, rows in (("all", range(len(pairs))), ("not in training", new), ("nor a template", rest)):
            report(f"{job}, {name}", pairs, rows, **systems)
    for size in ("small", "medium"):
        pairs = read_pairs(str(data / "refinement" / size), "test", Job.REFINE)
        published = read_lines(data / f"refinement/saved_models/{size}-model.output")
        outputs = outputs_for(generator, pairs, BEAM)
        report(f"refinement, {size}", pairs, range(len(pairs)), flowsift=outputs, published=published)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
