"""The clones that a project has accepted, so that only new ones fail a check.

Each copy in the tree claims one entry of the baseline: by its code, so that it may move, or else by its file
and name, so that it may be edited. A copy for which no entry is left is new.

Functions without a copy have entries too. They tell the original from its new copy, and they see to it that
code which nobody touched is never new, even if a later search finds a likeness that this one missed.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.tasks.clones.forms import digest
from flowsift.tasks.clones.groups import Clones, Identity, Options
from flowsift.text import read_text

FORMAT = 1

_SCOPE = ("min_tokens", "trivia")  # the options that decide which functions have an entry
_ALONE = -1


class Known(NamedTuple):
    group: int  # or _ALONE
    fingerprint: str
    place: str  # a digest of the path and the name
    name: str = ""


_Key = Callable[[Known], tuple[str, ...]]


@dataclass(frozen=True)
class Baseline:
    groups: list[list[Identity]]
    others: list[str]  # "fingerprint place"
    scope: dict[str, int]

    @classmethod
    def of(cls, clones: Clones) -> "Baseline":
        """In an order that keeps the file's history readable."""
        groups = sorted(sorted(member.identity for member in group.members) for group in clones.groups)
        others = sorted(f"{one.fingerprint} {_place(one)}" for one in clones.others)
        return cls(groups, others, {name: getattr(clones.options, name) for name in _SCOPE})

    @classmethod
    def load(cls, file: Path) -> "Baseline":
        if not file.exists():
            raise FlowsiftError(f"there is no baseline at {file}; write one with --update-baseline")
        try:
            stored = json.loads(read_text(file))
            if (version := stored["format"]) != FORMAT:
                raise FlowsiftError(f"it has format {version} and this flowsift reads {FORMAT}")
            groups = [
                [Identity(*(str(one[field]) for field in Identity._fields)) for one in group]
                for group in stored["groups"]
            ]
            return cls(groups, list(map(str, stored["others"])), {name: stored[name] for name in _SCOPE})
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise FlowsiftError(
                f"{file} cannot be read as a baseline ({reason}); write it again with --update-baseline"
            ) from error

    @staticmethod
    def check_replaceable(file: Path) -> None:
        """A baseline of any format may go, even with the marks of a merge in it; no other file may."""
        text = read_text(file) if file.exists() else ""
        if text.strip() and not ('"format"' in text and '"groups"' in text):
            raise FlowsiftError(f"{file} is no baseline of clones; delete it first, or name another file")

    def save(self, file: Path) -> None:
        groups = [[one._asdict() for one in group] for group in self.groups]
        stored = {"format": FORMAT, **self.scope, "groups": groups, "others": self.others}
        file.write_text(json.dumps(stored, indent=1) + "\n")

    def check(self, options: Options) -> None:
        if changed := [
            f"{name} was {was}" for name, was in self.scope.items() if getattr(options, name) != was
        ]:
            raise FlowsiftError(
                f"the baseline was made with other options ({'; '.join(changed)}): "
                "repeat those, or write it again with --update-baseline"
            )

    def mark(self, clones: Clones) -> Clones:
        """The same clones, with `is_new` set on every member."""
        self.check(clones.options)
        known = [_known(at, one) for at, group in enumerate(self.groups) for one in group]
        known += [Known(_ALONE, *other.partition(" ")[::2]) for other in self.others]
        grouped = [[member.identity for member in group.members] for group in clones.groups]
        claims = _Claims(known, grouped + [[one] for one in clones.others])
        claims.claim(lambda one: (one.fingerprint, one.place))
        claims.claim(lambda one: (one.place,), within_group=True)
        claims.claim(lambda one: (one.fingerprint, one.name))
        claims.claim(lambda one: (one.fingerprint,))
        claims.adopt_groups(lambda one: (one.place,))
        claims.claim(lambda one: (one.place,), within_group=True)
        claims.adopt_groups(lambda one: (one.name,), least_members=2)
        claims.claim(lambda one: (one.name,), within_group=True)
        claims.claim(lambda one: (), within_group=True)  # A group that has not grown has nothing new.
        groups = [
            replace(
                group, members=[replace(one, is_new=at in waiting) for at, one in enumerate(group.members)]
            )
            for group, waiting in zip(clones.groups, claims.waiting, strict=False)
        ]
        return replace(clones, groups=groups)


def _place(one: Identity) -> str:
    return digest(one.path, one.name)[:8]


def _known(group: int, one: Identity) -> Known:
    return Known(group, one.fingerprint, _place(one), one.name)


class _Claims:
    def __init__(self, known: list[Known], groups: list[list[Identity]]) -> None:
        self._free = dict(enumerate(known))
        self.waiting = [{at: _known(_ALONE, one) for at, one in enumerate(group)} for group in groups]
        self._origins: list[set[int]] = [set() for _ in groups]  # the known groups that each continues

    def claim(self, key: _Key, *, within_group: bool = False) -> None:
        """`within_group`: only an entry of a known group that the member's group continues."""
        free = defaultdict(list)
        for number, entry in self._free.items():
            free[entry.group if within_group else None, key(entry)].append(number)
        for waiting, origins in zip(self.waiting, self._origins, strict=True):
            scopes: list[int | None] = [*sorted(origins - {_ALONE})] if within_group else [None]
            for at, member in list(waiting.items()):
                if numbers := next(filter(None, (free.get((scope, key(member))) for scope in scopes)), None):
                    origins.add(self._free.pop(numbers.pop()).group)
                    del waiting[at]

    def adopt_groups(self, key: _Key, least_members: int = 1) -> None:
        """A group whose members were all edited continues the known one that has most of their keys."""
        groups_with = defaultdict(list)
        for entry in self._free.values():
            if entry.group != _ALONE:
                groups_with[key(entry)].append(entry.group)
        for waiting, origins in zip(self.waiting, self._origins, strict=True):
            if not origins and len(waiting) >= least_members:
                votes = Counter(group for one in waiting.values() for group in groups_with[key(one)])
                origins.update(group for group, _ in votes.most_common(1))
