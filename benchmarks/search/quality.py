"""How good the hits are, through `Index.search`.

python benchmarks/search/quality.py semble LABELS REPOSITORIES
python benchmarks/search/quality.py shortlist TREE SCRATCH
python benchmarks/search/quality.py literal TREE
python benchmarks/search/quality.py evidence LABELS REPOSITORIES
"""

import os
import random
import re
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import mean, median

import numpy as np
import typer
from labelled import Place, documentation_suite, ndcg, reciprocal_rank, semble_suites

from flowsift import Index
from flowsift.index import catalog as catalogs
from flowsift.index import chunks
from flowsift.index.catalog import Catalog, Passage
from flowsift.index.store import with_store
from flowsift.paths import cache_folder
from flowsift.tasks.search.query import Query
from flowsift.tasks.search.ranking import SHORTLIST, assess, pick, rank

app = typer.Typer(help=__doc__)


def place_of(passage: Passage) -> Place:
    return Place(passage.path, passage.chunk.start_line, passage.chunk.end_line)


@app.command()
def semble(labels: Path, repositories: Path, plain: bool = False) -> None:
    """NDCG@10 on semble's queries. --plain reads all files as if their languages had no grammar here."""
    if plain:
        os.environ["FLOWSIFT_CACHE"] = str(cache_folder() / "plain")
        chunks.LANGUAGES = catalogs.LANGUAGES = {}
    means, by_category = [], defaultdict(list)
    for suite in semble_suites(labels, repositories):
        index = Index(suite.root)
        scores = [ndcg(index.search(case.query), case.targets) for case in suite.cases]
        for case, score in zip(suite.cases, scores, strict=True):
            by_category[case.category].append(score)
        means.append(mean(scores))
        print(f"{suite.name:14} {means[-1]:.3f}")
    print(f"{'mean':14} {mean(means):.4f}", {name: round(mean(of), 3) for name, of in by_category.items()})


@app.command()
def shortlist(tree: Path, scratch: Path, queries: int = 300) -> None:
    """MRR@10 on documentation queries: with shortlists, with everything encoded, and by the model alone."""
    suite = documentation_suite(tree, scratch, queries)
    index = Index(suite.root)
    index.refresh(encode=True)

    def measure(store) -> dict[str, list[float]]:
        catalog = Catalog(store)
        vectors = catalog.vectors(range(len(catalog)), index.encoder)
        passages = [catalog.passage(number) for number in range(len(catalog))]
        catalog.vectors, catalog.passage = (
            lambda numbers, _: vectors[numbers],
            passages.__getitem__,
        )  # for speed
        ranks = defaultdict(list)
        for case in suite.cases:
            for size in (SHORTLIST, 48, len(catalog)):
                found = assess(pick(catalog, Query.read(case.query), size), index.encoder)
                hits = [place_of(found.passages[ranked.row]) for ranked in islice(rank(found), 10)]
                ranks[f"{size} candidates"].append(reciprocal_rank(hits, case.targets))
            best = dict.fromkeys(
                place_of(passages[n]) for n in np.argsort(-vectors @ found.query_vector)[:50]
            )
            ranks["the model alone, on all"].append(reciprocal_rank(list(best)[:10], case.targets))
        return ranks

    for name, values in with_store(suite.root, measure).items():
        print(f"{name:26} {mean(values):.3f}")


@app.command()
def literal(tree: Path, queries: int = 60) -> None:
    """MRR@10 for queries taken from the code itself. Any hit that has the name or the text is right."""
    index = Index(tree)
    index.refresh()

    def sample(store) -> list[Passage]:
        catalog = Catalog(store)
        return [
            catalog.passage(n) for n in random.Random(0).sample(range(len(catalog)), min(3000, len(catalog)))
        ]

    passages = with_store(index.root, sample)
    kinds = {
        "name": [p.chunk.name for p in passages if p.chunk.is_head],
        "constant": [found[1] for p in passages if (found := re.search(r"(?m)^([A-Z_]{4,}) =", p.code))],
        "message": [found[1] for p in passages if (found := re.search(r'\("((?:\w+ ){3,}\w+)', p.code))],
        "three lines": ["\n".join(lines[-4:-1]) for p in passages if len(lines := p.code.split("\n")) > 8],
    }
    for kind, texts in kinds.items():
        ranks = []
        for text in texts[:queries]:
            needle = f"{text} =" if kind == "constant" else text
            right = [hit.name == text if kind == "name" else needle in hit.code for hit in index.search(text)]
            ranks.append(1 / (right.index(True) + 1) if any(right) else 0)
        print(f"{kind:12} {mean(ranks or [float('nan')]):.3f} on {len(ranks)}")


@app.command()
def evidence(labels: Path, repositories: Path) -> None:
    """The size and cost of the evidence for the best hit of each repository's first three prose queries."""
    found, start = [], time.process_time()
    for suite in semble_suites(labels, repositories):
        index = Index(suite.root)
        for case in [case for case in suite.cases if case.category != "symbol"][:3]:
            found.append(index.search(case.query, k=1, explain=True)[0].evidence)
    for field in ("tokens_before", "tokens_after", "calls"):
        values = [getattr(one, field) for one in found]
        print(f"{field:14} median {median(values)}, {min(values)} to {max(values)}")
    print(f"{len(found)} hits: {sum(one.minimal for one in found)} 1-minimal,", end=" ")
    print(f"{sum(one.tokens_after < 2 for one in found)} of one token,", end=" ")
    print(f"{(time.process_time() - start) / len(found):.2f} CPU seconds each")


if __name__ == "__main__":
    app()
