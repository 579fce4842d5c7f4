"""The bundled clone model. It gives each function a profile, and two profiles the odds that they match.

A profile has three parts, each compared by its cosine:

- traits: the exact facts of `traits.py`, weighted by rarity. One shared constant can settle a match.
- meaning: a learned vector of the common traits, which knows that different ones go together.
- wording: the search model's vector, through a learned map that drops the language and the style.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from flowsift.model.encoder import Encoder
from flowsift.syntax import parse
from flowsift.tasks.clones.matcher import Floats, Matcher, Pairs, Snippet, read_arrays, sigmoid, unit
from flowsift.tasks.clones.settings import CloneSettings, Mix
from flowsift.tasks.clones.traits import FAMILIES, traits

WEIGHTS = "profile.safetensors"
BUCKET_BITS = 20  # A trait's id is the number of its family, and so many bits of a hash.
BUCKETS = 1 << BUCKET_BITS
RARITY_SCALE = 32  # A rarity is stored in 8 bits.

_FAMILY_NUMBERS = {family: number for number, family in enumerate(FAMILIES)}
_SKETCH_WIDTH = 256
_SKETCH_ERROR = 0.06  # of a cosine, in a sketch of that width


class Bag(NamedTuple):
    """The traits of some code, as ids in order."""

    ids: NDArray[np.int32]
    amounts: Floats  # A trait adds less each time that it recurs.

    @classmethod
    def of(cls, snippet: Snippet) -> "Bag":
        found = traits(parse(snippet.code, snippet.language))
        every = [
            _FAMILY_NUMBERS[family] << BUCKET_BITS
            | crc32(f"{family} {value}".encode(errors="replace")) % BUCKETS
            for family, value in found
        ]
        ids, places = np.unique(np.array(every, np.int32), return_inverse=True)
        counts = np.bincount(places, list(found.values()), len(ids))
        return cls(ids, (1 + np.log(counts) / 2).astype(np.float32))

    @property
    def size(self) -> float:
        """The log of how many different operations there are."""
        shapes = np.count_nonzero(self.ids >> BUCKET_BITS == _FAMILY_NUMBERS["shape"])
        return float(np.log(3 + shapes, dtype=np.float32))  # as precise as it is stored


class Profile(NamedTuple):
    language: str
    size: float
    ids: NDArray[np.int32]
    weights: Floats  # of length 1
    vector: Floats  # meaning and wording, each of length 1

    def to_bytes(self) -> bytes:
        numbers = np.concatenate([[self.size, len(self.ids)], self.weights, self.vector], dtype=np.float32)
        return numbers.tobytes() + self.ids.tobytes()

    @classmethod
    def from_bytes(cls, data: memoryview, language: str) -> "Profile":
        numbers = np.frombuffer(data, np.float32)
        count = int(numbers[1])
        end = len(numbers) - count
        ids = numbers[end:].view(np.int32)
        return cls(language, float(numbers[0]), ids, numbers[2 : 2 + count], numbers[2 + count : end])


class ProfileModel(Matcher[Profile]):
    def __init__(self, folder: Path) -> None:
        self.settings = CloneSettings.load(folder)
        self.mix = Mix(**self.settings.mix)
        self._stored = read_arrays(folder / WEIGHTS)
        self._families = np.array([self.settings.families.get(name, 1) for name in FAMILIES], np.float32)
        self._scales = np.repeat(
            np.array([self.mix.meaning, self.mix.wording], np.float32), len(self._stored["shift"])
        )
        self.identity = f"{crc32((folder / WEIGHTS).read_bytes(), crc32(self._families.tobytes())):08x}"

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.load()

    def read(self, snippets: Sequence[Snippet]) -> list[Profile]:
        vectors = self.search_vectors(snippets)
        return [
            self.profile(one.language, Bag.of(one), vector)
            for one, vector in zip(snippets, vectors, strict=True)
        ]

    def search_vectors(self, snippets: Sequence[Snippet]) -> Floats:
        return self.encoder.encode_code([one.code for one in snippets], [one.language for one in snippets])

    def profile(self, language: str, bag: Bag, search_vector: Floats) -> Profile:
        stored = self._stored
        weights = rarity_weighted(bag, stored["rarity"])
        rows, is_known = rows_of(bag.ids, stored["known"])
        meaning = (weights[is_known] * stored["scales"][rows]) @ stored["table"][rows].astype(np.float32)
        wording = stored["map"] @ search_vector + stored["shift"]
        weights = unit(weights * self._families[bag.ids >> BUCKET_BITS])
        return Profile(language, bag.size, bag.ids, weights, np.hstack([unit(meaning), unit(wording)]))

    def probabilities(self, read: Sequence[Profile], pairs: Pairs) -> NDArray[np.float64]:
        return sigmoid(np.array([self.log_odds(read[first], read[second]) for first, second in pairs]))

    def log_odds(self, first: Profile, second: Profile) -> float:
        mix = self.mix
        places, is_shared = rows_of(first.ids, second.ids)
        return float(
            mix.traits * float(first.weights[is_shared] @ second.weights[places])
            + float(first.vector * second.vector @ self._scales)
            + mix.size_gap * abs(first.size - second.size)
            + mix.size_sum * (first.size + second.size)
            + self.settings.offset(first.language, second.language)
        )

    def sketches(self, profiles: Sequence[Profile]) -> Floats:
        """Rows whose dot products come close to the three weighted cosines of the log odds."""
        rows = np.empty((len(profiles), _SKETCH_WIDTH + len(self._scales)), np.float32)
        for row, profile in zip(rows, profiles, strict=True):
            signed = np.where(profile.ids & _SKETCH_WIDTH, profile.weights, -profile.weights)
            row[:_SKETCH_WIDTH] = unit(np.bincount(profile.ids % _SKETCH_WIDTH, signed, _SKETCH_WIDTH))
            row[_SKETCH_WIDTH:] = profile.vector
        rows *= np.sqrt(np.hstack([np.full(_SKETCH_WIDTH, self.mix.traits), self._scales]).clip(min=0))
        return rows

    def least_products(self, profiles: Sequence[Profile], log_odds: float) -> Floats:
        """A pair hardly reaches these log odds unless its sketches' product reaches the sum of its two."""
        needed = log_odds - max(self.settings.offsets.values()) - _SKETCH_ERROR * self.mix.traits
        return needed / 2 - self.mix.size_sum * np.array([one.size for one in profiles], np.float32)


def products_by_family(first: Profile, second: Profile) -> NDArray[Any]:
    """They add up to the cosine of the traits."""
    places, is_shared = rows_of(first.ids, second.ids)
    products = first.weights[is_shared] * second.weights[places]
    return np.bincount(first.ids[is_shared] >> BUCKET_BITS, products, len(FAMILIES))


def rarity_weighted(bag: Bag, rarity: NDArray[np.uint8]) -> Floats:
    return bag.amounts * rarity[bag.ids % BUCKETS] / np.float32(RARITY_SCALE)


def rows_of(ids: NDArray[np.int32], known: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where in `known`, which is in order, the ids are that it has; and which those are."""
    rows = known.searchsorted(ids)
    is_known = known.take(rows, mode="clip") == ids if len(known) else np.zeros(len(ids), np.bool_)
    return rows[is_known], is_known
