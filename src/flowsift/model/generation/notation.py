"""How a model reads a method, and how the numbers that it writes spell one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase, digits, punctuation
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.errors import FlowsiftError
from flowsift.flow import flow_of
from flowsift.model.config import Config
from flowsift.model.generation import pieces
from flowsift.model.generation.edits import Edit, Move, apply, script
from flowsift.model.generation.jobs import Job
from flowsift.model.generation.pieces import FORMS, Piece
from flowsift.model.generation.roles import REQUEST, TRAITS, traits_of
from flowsift.model.inputs import END, START, Node, Reading, Window, pad, place_nodes, windows
from flowsift.model.original_reading import encode_tokens, read_as_original
from flowsift.model.vocabulary import Vocabulary
from flowsift.syntax import Parsed, parse, tokens

MAX_ACTIONS = 256  # of one output, with <s> and </s>, as in the original

# The ids of a model that edits: RoBERTa's first four, the moves, stand-ins for unknown words, the words.
KEEP, SKIP, TAKE, FIRST_STAND_IN = 4, 5, 6, 7
FIRST_WORD = FIRST_STAND_IN + 121
_MOVES = {Move.KEEP: KEEP, Move.SKIP: SKIP, Move.TAKE: TAKE}
_MOST_WORDS = 4000


class UnfitError(FlowsiftError):
    """A method that a model cannot read or write whole."""


@dataclass(frozen=True)
class Source:
    """A method as a network reads it."""

    window: Window
    traits: NDArray[np.int16]  # L x TRAITS
    pieces: Sequence[Piece] = ()

    def faithfully(self) -> "Source":
        """Asks for an output like those of the training pairs that kept every name and literal."""
        traits = self.traits.copy()
        traits[:, REQUEST] += len(Job)
        return Source(self.window, traits, self.pieces)


def stack(sources: Sequence[Source], slots: int) -> list[NDArray[Any]]:
    """The arguments of a network's `encode`."""
    traits = np.zeros((len(sources), slots, TRAITS), dtype=np.int64)
    for row, source in enumerate(sources):
        traits[row, : len(source.traits)] = source.traits
    return [*pad([source.window.arrays() for source in sources], slots), traits]


@dataclass(frozen=True)
class TextNotation:
    """The original's: sub-words in, and the raw line's sub-words out."""

    config: Config
    vocabulary: Vocabulary
    cuts: bool = False  # a long input as the original does, which only its published scores need

    def read(self, line: str, job: Job) -> Source:
        parsed = parse(line, job.reads)
        verbatim = self.config.reading == "flowsift"
        reading = self._verbatim(parsed) if verbatim else read_as_original(parsed, self.vocabulary)
        slots = self.config.token_slots + self.config.node_slots
        if len(reading.ids) > slots - 3 and not self.cuts:
            raise UnfitError(f"too long: {len(reading.ids):,} sub-words, and the model reads {slots - 3}")
        # No room is kept for nodes, but one slot stays free of code.
        ids = reading.ids[: slots - 3]
        nodes = [node if node.end <= len(ids) else Node(-1, -1, node.sources) for node in reading.nodes]
        window = next(windows(Reading(ids, nodes if self.config.node_slots else ()), slots, 0))
        return Source(window, np.zeros((len(window), TRAITS), dtype=np.int16))

    def actions(self, source: Source, target: str, job: Job) -> list[int]:
        return _whole(self.vocabulary.sub_words(target))

    def text(self, source: Source, actions: Sequence[int]) -> str:
        return str(self.vocabulary.tokenizer.decode(actions, skip_special_tokens=False))

    def _verbatim(self, parsed: Parsed) -> Reading:
        """The original's reading loses what is in a C# string, and search's loses the case of names."""
        kept = [token for token in tokens(parsed) if token.kind != "comment"]
        sub_words = encode_tokens([parsed.code[start:end] for start, end, _ in kept], self.vocabulary)
        nodes = place_nodes(flow_of(parsed), [token.end for token in kept], sub_words)
        return Reading([sub_word for word in sub_words for sub_word in word], nodes)


class Action(NamedTuple):
    word: Any  # numbers, arrays or tensors
    form: Any
    cursor: Any

    @classmethod
    def unpack(cls, number: Any, size: int) -> "Action":
        return cls(number % size, number // size % FORMS, number // (size * FORMS))

    def pack(self, size: int) -> Any:
        """As one number, in which START and END stay what they are. `size` is the vocabulary's."""
        return self.word + size * (self.form + FORMS * self.cursor)


class EditNotation:
    """Pieces in, edits out. A word outside the vocabulary gets a stand-in, by which it can be copied."""

    def __init__(self, config: Config, words: Sequence[str]) -> None:
        self.config, self.words = config, words
        self._ids = {word: number for number, word in enumerate(words, FIRST_WORD)}

    def read(self, line: str, job: Job) -> Source:
        matches = list(_pattern(job).finditer(line))
        if len(matches) > (room := self.config.token_slots - 2):
            raise UnfitError(f"too long: {len(matches):,} words and signs, and the model reads {room}")
        found = [pieces.piece_of(match.group()) for match in matches]
        unknown = dict.fromkeys(word for word, _ in found if word not in self._ids)
        if len(unknown) > (room := FIRST_WORD - FIRST_STAND_IN):
            raise UnfitError(f"too long: {len(unknown)} unfamiliar words, and the model tells {room} apart")
        stand_ins = {word: number for number, word in enumerate(unknown, FIRST_STAND_IN)}
        ids = [self._ids.get(word) or stand_ins[word] for word, _ in found]
        parsed = parse(line, job.reads)
        window = Window([START, *ids, END], self._nodes(parsed, matches))
        starts = [match.end() - len(piece.word) for match, piece in zip(matches, found, strict=True)]
        traits = traits_of(parsed, found, starts, len(window))
        traits[:, REQUEST] += list(Job).index(job)
        return Source(window, traits, found)

    def actions(self, source: Source, target: str, job: Job) -> list[int]:
        copied = {
            piece.word: number for piece, number in zip(source.pieces, source.window.ids[1:], strict=False)
        }

        def spell(edit: Edit) -> Iterator[Action]:
            if isinstance(edit.what, Move):
                yield Action(_MOVES[edit.what], edit.form, edit.cursor)
            elif number := self._ids.get(edit.what) or copied.get(edit.what):
                yield Action(number, edit.form, edit.cursor)
            else:
                for letter, form in pieces.cut(Piece(edit.what, edit.form).text, pieces.CHARACTERS):
                    if letter not in self._ids:
                        raise UnfitError(f"the model cannot write {letter!r}")
                    yield Action(self._ids[letter], form, edit.cursor)

        edits = script(source.pieces, pieces.cut(target, _pattern(job)))
        return _whole([action.pack(self.config.vocabulary_size) for edit in edits for action in spell(edit)])

    def text(self, source: Source, actions: Sequence[int]) -> str:
        meanings: dict[int, Move | str] = {number: move for move, number in _MOVES.items()}
        meanings |= zip(source.window.ids[1:], (piece.word for piece in source.pieces), strict=False)
        edits = (
            Edit(meanings.get(word) or self.words[word - FIRST_WORD], cursor, form)
            for word, form, cursor in (Action.unpack(one, self.config.vocabulary_size) for one in actions)
        )
        return pieces.join(apply(edits, source.pieces))

    def _nodes(self, parsed: Parsed, matches: Sequence[re.Match[str]]) -> list[Node]:
        names: list[list[int]] = []
        for match in matches:
            if not match.lastindex:
                names.append([])
            names[-1].append(match.end())
        room = self.config.node_slots
        return [
            Node(start + 1, end + 1, [source for source in sources if source < room])
            for start, end, sources in place_nodes(flow_of(parsed), [ends[-1] for ends in names], names)[
                :room
            ]
        ]


Notation = TextNotation | EditNotation


def choose_words(pairs: Iterable[tuple[str, str, Job]]) -> list[str]:
    """A vocabulary for these sources and targets, the commonest word first, and characters to spell with."""
    counts = Counter[str]()
    for source, target, job in pairs:
        read, written = ({word for word, _ in pieces.cut(line, _pattern(job))} for line in (source, target))
        counts.update(sorted(read) + 3 * sorted(written - read))  # what cannot be copied matters more
    common = [word for word, count in counts.most_common(_MOST_WORDS) if count > 8]
    return list(dict.fromkeys([*common, *ascii_lowercase, *digits, *punctuation, " "]))


def _pattern(job: Job) -> re.Pattern[str]:
    return pieces.ABSTRACTED if job is Job.REFINE else pieces.CODE


def _whole(actions: list[int]) -> list[int]:
    if len(actions) > MAX_ACTIONS - 2:
        raise UnfitError(f"too long: {len(actions):,} steps to write, and the model takes {MAX_ACTIONS - 2}")
    return [START, *actions, END]
