"""An audit in words, as JSON and as a page. The terminal and the page say the same through these."""

from collections import Counter
from typing import Any

from jinja2 import Environment, PackageLoader

from flowsift.audit import figures
from flowsift.audit.records import Record
from flowsift.audit.result import MEASURES, Audit
from flowsift.audit.tables import shortcut_row
from flowsift.reduction.report import visible

_SHOWN = (
    "number id status reason label outcome truth right original code kept attended needed tokens_before "
    "tokens_after reduction_of_removable score_before score overlap calls minimal"
).split()


def headline(audit: Audit) -> str:
    counts = Counter(record.status for record in audit.records)
    others = "".join(f", {counts[status]:,} {status}" for status in ("skipped", "failed") if counts[status])
    return f"{counts['reduced']:,} of {len(audit.records):,} programs reduced{others}."


def summary_rows(audit: Audit) -> list[list[str]]:
    """A row of titles, then one for each measure that applies."""
    groups = {name: means for name, means in audit.summary.items() if means["programs"] or name == "all"}
    rows = [
        ["Mean over predictions", *groups],
        ["Programs", *(f"{one['programs']:,}" for one in groups.values())],
    ]
    protects = any(record.tokens_protected for record in audit.records)
    for key, measure in MEASURES.items():
        is_repeat = not protects and ("removable" in key or "protected" in key)
        if groups["all"][key] is not None and not is_repeat:
            means = (group[key] for group in groups.values())
            rows.append(
                [measure.title, *("" if mean is None else format(mean, measure.format) for mean in means)]
            )
    return rows


def caveats(audit: Audit) -> list[str]:
    """What a reader must know before taking the figures as they stand."""
    reduced = audit.groups["all"]
    has_truths = any(record.truth is not None for record in reduced)
    counts = {
        "got another answer when the model was asked again, so nothing about them can be relied on; "
        "fix the model's seed, or turn off dropout and sampling": sum(
            one.deterministic is False for one in reduced
        ),
        "spent their budget before they were minimal": sum(
            not one.minimal and one.deterministic is not False for one in reduced
        ),
        "have syntax errors, so their candidates did not have to parse": sum(
            one.syntax_errors for one in reduced
        ),
        "are longer than the model's window, so it read only their start": sum(one.cut for one in reduced),
        "have the prediction of the empty program, so no part of their code explains it": sum(
            one.empty_suffices for one in reduced
        ),
        "are neither right nor wrong, for want of a true label (for a score, 0 or 1)": sum(
            one.right is None for one in reduced if has_truths
        ),
    }
    said = [f"{count:,} of the programs {what}." for what, count in counts.items() if count]
    for token in audit.rules.protect:
        if not any(token in record.original for record in audit.records):
            said.append(f"No program has the protected token {token!r}.")
    for status in ("failed", "skipped"):
        if found := [record for record in audit.records if record.status == status]:
            said.append(f"{len(found):,} {status}, such as {found[0].id}: {found[0].reason}")
    if audit.left_out:
        path, reason = audit.left_out[0]
        said.append(f"{len(audit.left_out):,} of the files or rows gave no program, such as {path}: {reason}")
    if wrong := audit.groups.get("wrong") and not audit.groups["right"] and audit.groups["wrong"][0]:
        said.append(
            f"No prediction is right. The model says {wrong.label!r} where the data says {wrong.truth!r}: "
            "check that both spell their labels alike."
        )
    return said


def as_json(audit: Audit) -> dict[str, Any]:
    counts = Counter(record.status for record in audit.records)
    return {
        "report": str(audit.report),
        "programs": len(audit.records),
        "reduced": counts["reduced"],
        "failed": counts["failed"],
        "resumed": audit.resumed,
        "summary": audit.summary,
        "shortcuts": [shortcut_row(shortcut) for shortcut in audit.shortcuts],
        "untested": audit.untested,
        "skipped": [entry._asdict() for entry in audit.left_out]
        + [{"path": one.id, "reason": one.reason} for one in audit.records if one.status == "skipped"],
        "caveats": caveats(audit),
    }


def page(audit: Audit) -> str:
    """The programs go in as data, and the page draws a few at a time, so that it stays quick."""
    environment = Environment(loader=PackageLoader("flowsift.audit"), autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    groups = dict(audit.groups)
    if len(groups) > 1:
        groups["no true label"] = [record for record in groups.pop("all") if record.right is None]
    text = environment.get_template("report.html").render(
        audit=audit,
        rules={
            name.replace("_", " "): value
            for name, value in vars(audit.rules).items()
            if value not in (None, (), [])
        },
        headline=headline(audit),
        summary=summary_rows(audit),
        caveats=caveats(audit),
        groups=[name for name, group in groups.items() if group],
        figures=figures.figures(groups),
        width=figures.WIDTH,
        height=figures.HEIGHT,
        by_number={record.number: record for record in audit.records},
        programs={"columns": _SHOWN, "rows": [_shown(record) for record in audit.records]},
    )
    return visible(text)


def _shown(record: Record) -> list[object]:
    values = (getattr(record, name) for name in _SHOWN)
    return [visible(value) if isinstance(value, str) else value for value in values]
