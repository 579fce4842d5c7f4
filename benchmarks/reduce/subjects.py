"""The programs that are reduced, and the classifiers that name them.

The task is Sivand's: choose a method's name among the commonest ones, with the name hidden.
Programs are split once, by a fixed shuffle, into a part to score on, one to tune on and one to train on.
"""

import ast
import json
import random
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from flowsift import Encoder
from flowsift.syntax import parse, tokens
from flowsift.syntax.words import split_words

NAMES = 43
SCORING, TUNING = 250, 100


@dataclass(frozen=True)
class Subjects:
    names: list[str]
    scoring: list[str]
    tuning: list[str]
    training: list[tuple[str, str]]  # code and name


def java_methods(methods_jsonl: Path) -> Subjects:
    rows = [json.loads(line) for line in methods_jsonl.read_text(encoding="utf-8").splitlines()]
    hidden = {
        re.sub(rf"\b{re.escape(row['method_name'])}(?=\s*\()", "f", row["code"], count=1): row["method_name"]
        for row in rows
    }
    return _split({code: name for code, name in hidden.items() if not parse(code, "java").has_errors})


def python_functions(library: Path) -> Subjects:
    """Functions of 30 to 250 tokens, without docstrings and comments, from a CPython library folder."""
    named = {}
    for path in sorted([*library.glob("*.py"), *library.glob("*/*.py")]):
        if "test" in str(path.relative_to(library)):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef) and node.name != "__init__":
                name, node.name = node.name, "f"
                node.body = node.body[1:] if ast.get_docstring(node) else node.body
                if node.body:
                    named[ast.unparse(node)] = name
    return _split(
        {code: name for code, name in named.items() if 30 <= len(tokens(parse(code, "python"))) <= 250}
    )


def _split(named: dict[str, str]) -> Subjects:
    names = [name for name, _ in Counter(named.values()).most_common(NAMES)]
    programs = [code for code, name in named.items() if name in names]
    random.Random(0).shuffle(programs)
    training = [(code, named[code]) for code in programs[SCORING + TUNING :]]
    return Subjects(names, programs[:SCORING], programs[SCORING : SCORING + TUNING], training)


class Classifier:
    """Sub-tokens, punctuation and their adjacent pairs, through a hidden layer or straight to the names."""

    def __init__(self, subjects: Subjects, hidden: int = 0) -> None:
        self._names, self._pairs = subjects.names, bool(hidden)
        counts = Counter(feature for code, _ in subjects.training for feature in self._features(code))
        self._columns = {feature: n for n, feature in enumerate(sorted(f for f in counts if counts[f] > 1))}
        rng = np.random.default_rng(0)
        self._first = rng.normal(0, 0.3, (len(self._columns), hidden)).astype("f") if hidden else None
        self._last = np.zeros((hidden or len(self._columns), len(self._names)), "f")
        inputs = self._encode([code for code, _ in subjects.training])
        targets = np.eye(len(self._names), dtype="f")[
            [self._names.index(name) for _, name in subjects.training]
        ]
        self._bias = np.log((targets.sum(0) + 1) / len(targets))
        for _ in range(400):
            state, probabilities = self._forward(inputs)
            error = (probabilities - targets) / len(inputs)
            if self._first is not None:
                self._first -= 5 * inputs.T @ (error @ self._last.T * (state > 0))
            self._last -= (2 if hidden else 20) * (state.T @ error)
            self._bias -= error.sum(0)

    def __call__(self, programs: list[str]) -> list[dict[str, float]]:
        rows = self._forward(self._encode(programs))[1].tolist()
        return [dict(zip(self._names, row, strict=True)) for row in rows]

    def _features(self, code: str) -> set[str]:
        pieces = [word for piece in re.findall(r"\w+|\S", code) for word in split_words(piece) or [piece]]
        return {*pieces, *(map(" ".join, pairwise(pieces)) if self._pairs else ())}

    def _encode(self, programs: list[str]) -> np.ndarray:
        inputs = np.zeros((len(programs), len(self._columns)), "f")
        for row, code in zip(inputs, programs, strict=True):
            columns = [self._columns[feature] for feature in self._features(code) if feature in self._columns]
            row[columns] = (len(columns) + 3) ** -0.5
        return inputs

    def _forward(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        state = inputs if self._first is None else np.maximum(inputs @ self._first, 0)
        return state, _softmax(state @ self._last + self._bias)


class Head:
    """A softmax layer trained on the vectors of an encoder that was tuned for nothing."""

    def __init__(self, encoder: Encoder, subjects: Subjects, language: str) -> None:
        self._encoder, self._names, self._language = encoder, subjects.names, language
        examples = subjects.training[:200]
        vectors = encoder.encode_code([code for code, _ in examples], language)
        self._mean, self._scale = vectors.mean(0), vectors.std(0) * vectors.shape[1] ** 0.5
        inputs = (vectors - self._mean) / self._scale
        targets = np.eye(len(self._names))[[self._names.index(name) for _, name in examples]]
        self._weights = np.zeros((inputs.shape[1], len(self._names)))
        for _ in range(400):
            self._weights -= 10 * inputs.T @ (_softmax(inputs @ self._weights) - targets) / len(inputs)

    def __call__(self, programs: list[str]) -> list[dict[str, float]]:
        inputs = (self._encoder.encode_code(programs, self._language) - self._mean) / self._scale
        return [dict(zip(self._names, row, strict=True)) for row in _softmax(inputs @ self._weights).tolist()]


class SentenceModel:
    """A sentence-transformers model, which chooses the name whose vector is nearest to the code's."""

    def __init__(self, name: str, subjects: Subjects) -> None:
        from transformers import AutoModel, AutoTokenizer

        self._tokenizer, self._network = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
        self._network.requires_grad_(False)
        self._names = subjects.names
        self._vectors = self._encode([" ".join(split_words(name)) for name in self._names])

    def __call__(self, programs: list[str]) -> list[dict[str, float]]:
        rows = _softmax(20 * self._encode(programs) @ self._vectors.T).tolist()  # its scale in training
        return [dict(zip(self._names, row, strict=True)) for row in rows]

    def _encode(self, texts: list[str]) -> np.ndarray:
        inputs = (self._tokenizer(str(text), truncation=True, return_tensors="pt") for text in texts)
        vectors = np.array([self._network(**one).last_hidden_state[0].mean(0).numpy() for one in inputs])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)
