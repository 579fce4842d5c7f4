"""The clones that a project has accepted, so that only new ones fail a check.

Each copy in the tree claims one entry of the baseline: by its code, so that it may move, or else by its file
and name, so that it may be edited. A copy for which no entry is left is new.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from flowsift.errors import FlowsiftError
from flowsift.tasks.clones.groups import Clones, Member, Options
from flowsift.text import read_text

FORMAT = 1


class Known(NamedTuple):
    group: int
    path: str
    name: str
    fingerprint: str


Copy = Known | Member
_Key = Callable[[Copy], tuple[str, ...]]


@dataclass(frozen=True)
class Baseline:
    known: list[Known]
    options: Options

    @classmethod
    def of(cls, clones: Clones) -> "Baseline":
        """In an order that keeps the file's history readable."""
        groups = sorted(
            sorted((one.path, one.name, one.fingerprint) for one in group.members) for group in clones.groups
        )
        return cls([Known(at, *one) for at, group in enumerate(groups) for one in group], clones.options)

    @classmethod
    def load(cls, file: Path) -> "Baseline":
        if not file.exists():
            raise FlowsiftError(f"there is no baseline at {file}; write one with --update-baseline")
        try:
            stored = json.loads(read_text(file))
            if (version := stored["format"]) != FORMAT:
                raise FlowsiftError(f"it has format {version} and this flowsift reads {FORMAT}")
            known = [
                Known(at, str(one["path"]), str(one["name"]), str(one["fingerprint"]))
                for at, group in enumerate(stored["groups"])
                for one in group
            ]
            return cls(known, Options(**stored["options"]))
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise FlowsiftError(f"{file} cannot be read as a baseline of clones: {reason}") from error

    def save(self, file: Path) -> None:
        groups = defaultdict(list)
        for group, path, name, fingerprint in self.known:
            groups[group].append({"path": path, "name": name, "fingerprint": fingerprint})
        stored = {"format": FORMAT, "options": asdict(self.options), "groups": list(groups.values())}
        file.write_text(json.dumps(stored, indent=1) + "\n")

    def check(self, options: Options) -> None:
        """With other options, old clones could pass for new. A quick search finds a part of a full one's."""
        expected = asdict(self.options) | (
            {"quick": True, "threshold": options.threshold} if options.quick else {}
        )
        if changed := [
            f"{name} was {was}" for name, was in expected.items() if getattr(options, name) != was
        ]:
            raise FlowsiftError(
                f"the baseline was made with other options ({'; '.join(changed)}): "
                "repeat those, or write it again with --update-baseline"
            )

    def mark(self, clones: Clones) -> Clones:
        """The same clones, with `is_new` set on every member."""
        self.check(clones.options)
        claims = _Claims(self.known, clones)
        claims.claim(lambda one: (one.fingerprint, one.path, one.name))
        claims.claim(_place, within_group=True)
        claims.claim(lambda one: (one.fingerprint, one.name))
        claims.claim(lambda one: (one.fingerprint,))
        claims.claim(_place, within_group=True)
        claims.claim(lambda one: (one.name,), within_group=True)  # moved and edited at once
        claims.adopt_groups()
        claims.claim(_place, within_group=True)
        groups = [
            replace(
                group, members=[replace(one, is_new=at in waiting) for at, one in enumerate(group.members)]
            )
            for group, waiting in zip(clones.groups, claims.waiting, strict=True)
        ]
        return replace(clones, groups=groups)


def _place(one: Copy) -> tuple[str, ...]:
    return one.path, one.name


class _Claims:
    def __init__(self, known: list[Known], clones: Clones) -> None:
        self._free = dict(enumerate(known))
        self.waiting = [dict(enumerate(group.members)) for group in clones.groups]
        self._origins: list[set[int]] = [set() for _ in clones.groups]  # the known groups that each continues

    def claim(self, key: _Key, *, within_group: bool = False) -> None:
        """`within_group`: only an entry of a known group that the member's group continues."""
        free = defaultdict(list)
        for number, entry in self._free.items():
            free[entry.group if within_group else None, key(entry)].append(number)
        for waiting, origins in zip(self.waiting, self._origins, strict=True):
            for at, member in list(waiting.items()):
                scopes: list[int | None] = [*sorted(origins)] if within_group else [None]
                if numbers := next(filter(None, (free.get((scope, key(member))) for scope in scopes)), None):
                    origins.add(self._free.pop(numbers.pop()).group)
                    del waiting[at]

    def adopt_groups(self) -> None:
        """A group whose members were all edited continues the known one that has most of their places."""
        groups_at = defaultdict(set)
        for entry in self._free.values():
            groups_at[_place(entry)].add(entry.group)
        for waiting, origins in zip(self.waiting, self._origins, strict=True):
            if not origins:
                votes = Counter(group for one in waiting.values() for group in sorted(groups_at[_place(one)]))
                origins.update(group for group, _ in votes.most_common(1))
