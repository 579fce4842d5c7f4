"""Groups of clones for the terminal, as JSON and as SARIF."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from flowsift.cli.console import SKIPS_NAMED, counted, notice, printable, report_skipped
from flowsift.cli.evidence import evidence_json, print_evidence
from flowsift.cli.sarif import Finding, Place, sarif
from flowsift.tasks.clones.groups import KINDS, Clones, Group, Match, Member

_MEMBERS_SHOWN = 8


def headline(group: Group) -> str:
    kinds = Counter(member.match.kind for member in group.members if member.match)
    mix = ", ".join(f"{kinds[kind]:,} {kind}" for kind in KINDS if kinds[kind])
    copies = f"copies ({mix})" if len(kinds) > 1 else f"{group.kind} copies"
    return f"{len(group.members):,} {copies}, about {counted(round(group.score), 'line')} to save"


def likeness(match: Match) -> str:
    if match.kind == "rewritten":
        return f"rewritten, confidence {min(match.similarity, 0.99):.2f}"
    return f"edited, {min(match.similarity, 0.99):.0%} the same" if match.kind == "edited" else match.kind


def summary(found: Clones, known: int) -> str:
    kinds = Counter(group.kind for group in found.groups)
    is_checked = known or any(group.is_new for group in found.groups)
    text = f"{counted(len(found.groups), 'new group' if is_checked else 'group')}"
    if kinds:
        text += f" ({', '.join(f'{kinds[kind]:,} {kind}' for kind in KINDS if kinds[kind])})"
    text += f" among {counted(found.compared, 'function')}"
    if kinds:
        text += f"; about {counted(round(sum(group.score for group in found.groups)), 'line')} to save"
    return text + (f". The baseline covers {counted(known, 'more group')}." if known else ".")


def omissions(found: Clones) -> list[str]:
    parts = ", ".join(f"{what} ({number:,})" for what, number in found.left_out.items())
    return [f"Left out: {parts}."] * bool(parts) + [
        "Rewritten copies were not looked for, as this was a quick search."
    ] * found.options.quick


def show(found: Clones, listed: int, known: int, folder: Path) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(highlight=False, soft_wrap=True)
    for place, group in enumerate(found.groups[:listed], 1):
        console.print(Text(f"{place}. {headline(group)}", "bold"))
        shown = [
            one for at, one in enumerate(group.members) if at < _MEMBERS_SHOWN or one.is_new or one.evidence
        ]
        for member in shown:
            where = f"{folder / member.path}:{member.start_line}-{member.end_line}"
            line = Text.assemble("   ", (printable(where).replace("\n", " "), "magenta"))
            line.append(printable(f"  {member.name}") if member.name else "")
            line.append(f"  {likeness(member.match)}" if member.match else "", "dim")
            console.print(line.append("  new" if member.is_new else "", "bold red"))
            if member.evidence:
                print_evidence(member.evidence, member.start_line, "the match")
        if hidden := len(group.members) - len(shown):
            console.print(f"   ... and {hidden:,} more", style="dim")
        console.print()
    print(summary(found, known))
    if len(found.groups) > listed:
        notice(f"These are the first {listed:,}; -k lists more.")
    for omission in omissions(found):
        notice(omission)
    report_skipped(found.skipped[:SKIPS_NAMED], len(found.skipped), "--json")


def as_json(found: Clones, listed: int, known: int) -> dict[str, Any]:
    return {
        "groups": [_group_json(group) for group in found.groups[:listed]],
        "skipped": [entry._asdict() for entry in found.skipped],
        "more_groups": len(found.groups[listed:]),
        "known_groups": known,
        "compared": found.compared,
        "left_out": found.left_out,
    }


def _group_json(group: Group) -> dict[str, Any]:
    members = [_member_json(member) for member in group.members]
    evidence = [{"evidence": member["evidence"]} for member in members if "evidence" in member]
    return {"members": members, "score": group.score, "kind": group.kind, **(evidence[0] if evidence else {})}


def _member_json(member: Member) -> dict[str, Any]:
    always = {
        name: getattr(member, name)
        for name in ("path", "start_line", "end_line", "name", "language", "lines")
    }
    sometimes = {
        "match": member.match and asdict(member.match),
        "new": member.is_new,
        "evidence": member.evidence and evidence_json(member.evidence),
    }
    return always | {name: value for name, value in sometimes.items() if value is not None}


def as_sarif(found: Clones, folder: Path) -> dict[str, Any]:
    findings = (finding for group in found.groups for finding in _findings(group))
    return sarif(findings, {f"{kind}-clone": meaning for kind, meaning in KINDS.items()}, folder)


def _findings(group: Group) -> Iterator[Finding]:
    """One for each copy beyond the first; against a baseline, one for each new copy."""
    members, seen = group.members, Counter[str]()
    for at, member in enumerate(members):
        seen[member.fingerprint] += 1
        if not (member.match if member.is_new is None else member.is_new):
            continue
        # The first member has no match of its own, but the second always matches it.
        match = member.match or members[1].match
        assert match
        other = members[match.member if at else 1]
        message = (
            f"{member.name or 'This function'} duplicates {other.name or 'the function'} at "
            f"{other.path}:{other.start_line} ({likeness(match)}). The group has {headline(group)}."
        )
        related = [
            other,
            *(one for one in members[:_MEMBERS_SHOWN] if one is not member and one is not other),
        ]
        fingerprint = f"{member.fingerprint}:{seen[member.fingerprint]}"
        yield Finding(
            f"{match.kind}-clone", printable(message), _place(member), list(map(_place, related)), fingerprint
        )


def _place(member: Member) -> Place:
    return Place(member.path, member.start_line, member.end_line)
