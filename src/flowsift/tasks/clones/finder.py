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
from flowsift.tasks.clones.groups import KINDS, Clones, Group, Identity, Match, Member, Options
from flowsift.tasks.clones.loading import load_matcher
from flowsift.tasks.clones.matcher import Matcher, logit
from flowsift.tasks.clones.rewritten import SLACK, TO_JOIN, Judge
from flowsift.tasks.clones.stock import Entry, Progress, Stock
from flowsift.tasks.search.filters import Names, file_filter

LEAST_LOGIC = 3  # below it a function only gets, sets or hands on
MOST_TRIVIAL = (
    40  # tokens. A longer body should not be there twice even without logic, as a table should not.
)


def find_clones(
    path: str | Path = ".",
    model: str | Path | Matcher[Any] | None = None,
    *,
    quick: bool = False,
    min_tokens: int = Options.min_tokens,
    trivia: bool = False,
    tests: bool = False,
    threshold: float = Options.threshold,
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
    if not 0 < threshold < 1:
        raise FlowsiftError(f"the threshold is {threshold}; it must lie between 0 and 1")
    options = Options(quick, min_tokens, trivia, tests, threshold)
    wanted = file_filter(language, include, exclude)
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
    formulaic = {entry for entry in entries if _is_formulaic(entry, options)}
    left_out["test cases and long functions without logic, unless identical"] = len(formulaic)
    distinct = list({entry.unit.exact: entry for entry in entries if entry not in formulaic}.values())
    clusters = Clusters(entries)
    _join_renamed(clusters, entries, formulaic)
    _join_edited(clusters, distinct)
    textual = clusters.numbers()
    judge = Judge(stock, distinct, textual, matcher) if matcher else None
    if judge:
        left_out["functions too large for the model"] = judge.unread
        _join_rewritten(clusters, judge, options.threshold)
    found = sorted(clusters.groups(), key=lambda members: (members[0].path, members[0].unit.start))
    by_path = sorted((entry for members in found for entry in members), key=lambda entry: entry.path)
    codes = {entry: stock.snippet(entry).code for entry in by_path}
    groups = [_group(members, list(_matches(members, textual, judge)), codes) for members in found]
    groups.sort(key=lambda group: -group.score)
    skipped = sorted(one for one in stock.skipped if wanted(one.path, file_language(Path(one.path).name)))
    others = [Identity(one.path, one.unit.name, one.unit.renamed) for one in entries if one not in codes]
    return Clones(groups, len(entries) - len(formulaic), dict(+left_out), skipped, options, others)


def _worth_comparing(entries: list[Entry], options: Options, left_out: Counter[str]) -> Iterator[Entry]:
    for entry in entries:
        if entry.unit.tokens < options.min_tokens:
            left_out["short functions"] += 1
        elif entry.unit.logic < LEAST_LOGIC and entry.unit.tokens <= MOST_TRIVIAL and not options.trivia:
            left_out["functions without logic"] += 1
        elif entry.unit.is_allowed:
            left_out["functions ignored by a comment"] += 1
        else:
            yield entry


def _is_formulaic(entry: Entry, options: Options) -> bool:
    """Such functions resemble each other on purpose. Only one that repeats another is a fault."""
    is_case = entry.unit.is_test_case(entry.path) and not options.tests
    return is_case or (entry.unit.logic < LEAST_LOGIC and not options.trivia)


def _join_renamed(clusters: Clusters, entries: list[Entry], formulaic: set[Entry]) -> None:
    firsts: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        form = (entry.unit.renamed, entry.unit.strand if entry in formulaic else "")
        for key in (form, (entry.unit.exact,)):  # Two grammars can read the same tokens in two ways.
            clusters.join(firsts.setdefault(key, entry), entry)


def _join_edited(clusters: Clusters, distinct: list[Entry]) -> None:
    outlines = list({(entry.unit.renamed, entry.unit.strand): entry for entry in distinct}.values())
    proposed = edited.candidates([bytes.fromhex(entry.unit.signature) for entry in outlines])
    links = [(outlines[a], outlines[b]) for a, b in proposed]
    links = [
        (first, second) for first, second in links if edited.are_copies(first.unit.strand, second.unit.strand)
    ]
    for link in sorted(links, key=lambda link: -_similarity(*link)):
        clusters.join(*link, lambda a, b: edited.are_copies(a.unit.strand, b.unit.strand, edited.GROUP_SLACK))


def _join_rewritten(clusters: Clusters, judge: Judge, threshold: float) -> None:
    """A doubtful member would spoil a sound group, so it takes more to join one than to form a pair."""
    floor = logit(threshold)
    for link in judge.links(threshold):
        if logit(judge.confidence(*link)) >= floor + TO_JOIN or not any(map(clusters.is_varied, link)):
            clusters.join(*link, lambda *pair: logit(judge.confidence(*pair)) >= floor - SLACK)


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
            confidence, peer = max(
                (judge.confidence(members[peer], entry), peer) for peer in range(min(at, WITNESSES))
            )
            yield Match(peer, "rewritten", confidence)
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
            saved += _share_saved(match) * min(unit.lines, entries[match.member].unit.lines)
    kind = max((match.kind for match in matches if match), key=list(KINDS).index)
    return Group(members, kind, round(saved, 1))


def _share_saved(match: Match) -> float:
    """What two copies share can go, but each difference takes a parameter or a branch in what remains."""
    if match.kind == "rewritten":
        return match.similarity**2 / 2  # A doubtful match should not outrank a sure one for its size.
    return max(2 * match.similarity - 1, 0.2)
