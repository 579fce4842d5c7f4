"""`find_clones`: from a tree to its groups of duplicated functions."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from flowsift.errors import FlowsiftError
from flowsift.index.filetypes import file_language
from flowsift.index.store import Store, with_store
from flowsift.tasks.clones import edited
from flowsift.tasks.clones.clusters import WITNESSES, Clusters
from flowsift.tasks.clones.groups import KINDS, Clones, Group, Match, Member, Options
from flowsift.tasks.clones.loading import load_matcher
from flowsift.tasks.clones.matcher import Matcher
from flowsift.tasks.clones.rewritten import Judge
from flowsift.tasks.clones.stock import Entry, Progress, Stock
from flowsift.tasks.search.filters import Names, file_filter

LEAST_LOGIC = 3  # below it a function only gets, sets or hands on
REWRITTEN_SAVES = 0.5  # of a copy's lines. Merging it takes judgement, and the match is less sure.


def find_clones(
    path: str | Path = ".",
    model: str | Path | Matcher[Any] | None = None,
    *,
    quick: bool = False,
    min_tokens: int = Options.min_tokens,
    trivia: bool = False,
    threshold: float | None = None,
    language: Names = (),
    include: Names = (),
    exclude: Names = (),
    workers: int | None = 1,
    progress: Progress = lambda stage, done, total: None,
) -> Clones:
    """The duplicated functions of a folder or a file. See `Options`, and `Index` for filters and workers."""
    root = Path(os.path.realpath(Path(path).expanduser()))
    if not (root.is_dir() or root.is_file()):
        raise FlowsiftError(f"{path}: no such folder or file")
    if threshold is not None and not 0 < threshold < 1:
        raise FlowsiftError(f"the threshold is {threshold}; it must lie between 0 and 1")
    options, wanted = Options(quick, min_tokens, trivia, threshold), file_filter(language, include, exclude)
    matcher = None if quick else model if isinstance(model, Matcher) else load_matcher(model)

    def find(store: Store) -> Clones:
        return _find(Stock(store, workers, progress), wanted, matcher, options)

    return with_store(root, find)


def _find(
    stock: Stock, wanted: Callable[[str, str], bool], matcher: Matcher[Any] | None, options: Options
) -> Clones:
    left_out: Counter[str] = Counter()
    entries = list(_worth_comparing(stock.entries(wanted, left_out), options, left_out))
    # In an order that follows from the code alone, so that moving a function changes nothing.
    entries.sort(key=lambda entry: (entry.unit.exact, entry.unit.key))
    distinct = list({entry.unit.exact: entry for entry in entries}.values())
    clusters = _by_text(entries, distinct)
    textual, judge = clusters.numbers(), None
    if matcher:
        judge = Judge(stock, distinct, matcher, options.threshold)
        left_out["functions too large for the model"] = judge.unread
        for link in judge.links(textual):
            clusters.join(*link, judge.alike)
    found = sorted(clusters.groups(), key=lambda members: (members[0].path, members[0].unit.start))
    by_path = sorted((entry for members in found for entry in members), key=lambda entry: entry.path)
    codes = {entry: stock.snippet(entry).code for entry in by_path}
    groups = [_group(members, list(_matches(members, textual, judge)), codes) for members in found]
    groups.sort(key=lambda group: -group.score)
    skipped = sorted(one for one in stock.skipped if wanted(one.path, file_language(Path(one.path).name)))
    return Clones(groups, len(entries), dict(+left_out), skipped, options)


def _worth_comparing(entries: list[Entry], options: Options, left_out: Counter[str]) -> Iterator[Entry]:
    for entry in entries:
        if entry.unit.tokens < options.min_tokens:
            left_out["short functions"] += 1
        elif entry.unit.logic < LEAST_LOGIC and not options.trivia:
            left_out["functions without logic"] += 1
        elif entry.unit.is_allowed:
            left_out["functions ignored by a comment"] += 1
        else:
            yield entry


def _by_text(entries: list[Entry], distinct: list[Entry]) -> Clusters:
    clusters, firsts = Clusters(entries), {}
    for entry in entries:
        clusters.join(firsts.setdefault(entry.unit.renamed, entry), entry)
    outlines = list({(entry.unit.renamed, entry.unit.strand): entry for entry in distinct}.values())
    proposed = edited.candidates([bytes.fromhex(entry.unit.signature) for entry in outlines])
    scored = [(_similarity(outlines[a], outlines[b]), a, b) for a, b in proposed]
    for _, a, b in sorted((link for link in scored if link[0] >= edited.EDITED), reverse=True):
        clusters.join(outlines[a], outlines[b], lambda *pair: _similarity(*pair) >= edited.EDITED_IN_GROUP)
    return clusters


def _similarity(first: Entry, second: Entry) -> float:
    return edited.similarity(first.unit.strand, second.unit.strand)


def _matches(
    members: Sequence[Entry], textual: dict[Entry, int], judge: Judge | None
) -> Iterator[Match | None]:
    """Each member's closest match among those before it."""
    exact: dict[str, int] = {}
    renamed: dict[str, int] = {}
    leaders: dict[int, list[int]] = {}  # the first few of each textual cluster
    for at, entry in enumerate(members):
        peers = leaders.setdefault(textual[entry], [])
        if (same := exact.setdefault(entry.unit.exact, at)) != at:
            yield Match(same, "exact", 1.0)
        elif (same := renamed.setdefault(entry.unit.renamed, at)) != at:
            yield Match(same, "renamed", _similarity(members[same], entry))
        elif peers:
            similarity, peer = max((_similarity(members[peer], entry), peer) for peer in peers)
            yield Match(peer, "edited", similarity)
        elif at and judge:
            probability, peer = max(
                (judge.probability(members[peer], entry), peer) for peer in range(min(at, WITNESSES))
            )
            yield Match(peer, "rewritten", probability)
        else:
            yield None
        if len(peers) < WITNESSES:
            peers.append(at)


def _group(entries: Sequence[Entry], matches: list[Match | None], codes: dict[Entry, str]) -> Group:
    members, saved = [], 0.0
    for entry, match in zip(entries, matches, strict=True):
        unit = entry.unit
        place = (entry.path, unit.start_line, unit.end_line, unit.name)
        members.append(Member(*place, entry.language, unit.lines, match, codes[entry], unit.renamed))
        if match:
            share = REWRITTEN_SAVES if match.kind == "rewritten" else match.similarity
            saved += share * min(unit.lines, entries[match.member].unit.lines)
    kind = max((match.kind for match in matches if match), key=list(KINDS).index)
    return Group(members, kind, round(saved, 1))
