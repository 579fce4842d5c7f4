"""MRR of encoders alone, beside BM25 and the warm start.

    python benchmarks/retrieval.py --data FOLDER --corpus CORPUS [--model NAME ...] [--baselines]

FOLDER holds cosqa/ and codesearchnet-ruby/. The CPython set is made from the running Python's library.
"""

import argparse
import ast
import inspect
import sqlite3
import sysconfig
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from flowsift import Encoder
from flowsift.index.walk import NotSearchableError, walk
from flowsift.syntax.words import split_words
from flowsift.training.datasets import SearchSet, read_search_sets, sample
from flowsift.training.examples import file_examples
from flowsift.training.ranking import estimate, rank_by_vectors, rank_with, reciprocal_ranks

WARM_START = "ibm-granite/granite-embedding-30m-english"


def cpython_pairs():
    """Documented functions outside test folders, not named __*, of three lines or more besides."""
    for file in walk(Path(sysconfig.get_path("stdlib")).resolve()).files:
        if not file.path.endswith(".py") or {"test", "tests", "idle_test"} & set(file.path.split("/")):
            continue
        try:
            found = [example for example, _ in file_examples(file)]
        except NotSearchableError:
            continue
        for example in found:
            if example.doc_at and not example.name.startswith("__") and example.code.count("\n") >= 2:
                words = inspect.cleandoc(ast.literal_eval(example.doc.strip())).split("\n\n")[0].split()
                if 3 <= len(words) <= 60:
                    yield " ".join(words), example.code


def cpython_set():
    code_of = {}
    for query, code in cpython_pairs():
        code_of.setdefault(query, code)
    query_of = {code: query for query, code in code_of.items()}
    queries, codes = list(query_of.values()), list(query_of)
    answers = sample(range(len(codes)), 1000)
    return SearchSet("CPython", "python", [queries[at] for at in answers], answers, codes)


def bm25(data):
    store = sqlite3.connect(":memory:")
    store.execute("CREATE VIRTUAL TABLE code USING fts5(words, tokenize=porter)")
    store.executemany(
        "INSERT INTO code VALUES (?)", [(" ".join(split_words(code)),) for code in data.candidates]
    )
    scores = np.zeros((len(data.queries), len(data.candidates)))
    for row, query in zip(scores, data.queries, strict=True):
        match = " OR ".join(f'"{word}"' for word in dict.fromkeys(split_words(query))) or '""'
        for number, score in store.execute("SELECT rowid, -rank FROM code(?)", [match]):
            row[number - 1] = score
    return reciprocal_ranks(scores, data.answers)


def warm_start():
    """As its makers use it, but for layout, which is collapsed as it is for flowsift's models."""
    model, tokenizer = AutoModel.from_pretrained(WARM_START), AutoTokenizer.from_pretrained(WARM_START)

    @torch.no_grad()
    def encode(texts):
        ids = tokenizer([" ".join(text.split()) for text in texts], truncation=True, max_length=320).input_ids
        found = torch.empty(len(texts), model.config.hidden_size)
        for rows in torch.tensor([len(one) for one in ids]).argsort().split(16):
            batch = tokenizer.pad(
                {"input_ids": [ids[row] for row in rows]}, pad_to_multiple_of=8, return_tensors="pt"
            )
            found[rows] = model(**batch)[0][:, 0].float()
        return torch.nn.functional.normalize(found).numpy()

    return lambda data: rank_by_vectors(encode(data.queries), encode(data.candidates), data.answers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--model", nargs="*", default=[None])
    parser.add_argument("--baselines", action="store_true")
    options = parser.parse_args()
    ruby = options.data / "codesearchnet-ruby"
    sets = [
        *read_search_sets(options.data / "cosqa" / "cosqa-retrieval-test-500.json"),
        *read_search_sets(ruby / "test.jsonl.gz", [ruby / "valid.jsonl.gz"]),
        cpython_set(),
        *(one.sample(500) for one in read_search_sets(options.corpus / "test.jsonl")),
    ]
    rankers = {"BM25": bm25, "Warm start": warm_start()} if options.baselines else {}
    rankers |= {model or "Bundled": partial(rank_with, Encoder.load(model)) for model in options.model}
    print("| Set | Queries | Pool |", *(f"{name} |" for name in rankers))
    for data in sets:
        scores = (f"{estimate(rank(data))} |" for rank in rankers.values())
        print(f"| {data.name} | {len(data.queries):,} | {len(data.candidates):,} |", *scores, flush=True)


if __name__ == "__main__":
    main()
