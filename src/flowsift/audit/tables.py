"""An audit as CSV, in which code and labels stay text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields

from flowsift.audit.records import Record
from flowsift.audit.result import MEASURES, Audit
from flowsift.audit.shortcuts import Shortcut
from flowsift.reduction.report import visible

_LISTS = ("kept", "attended", "removable", "needed", "trace")
_LONG = ("code", "original")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # the wide forms count in some locales


def tables(audit: Audit) -> dict[str, str]:
    """The text of each file, by its name."""
    columns = [field.name for field in fields(Record) if field.name not in _LISTS + _LONG]
    groups = [{"predictions": name} | means for name, means in audit.summary.items()]
    shortcuts = [shortcut_row(shortcut) for shortcut in audit.shortcuts]
    return {
        "programs.csv": _csv([*columns, *_LONG], map(vars, audit.records)),
        "summary.csv": _csv(["predictions", "programs", *MEASURES], groups),
        "shortcuts.csv": _csv(list(shortcuts[0]) if shortcuts else ["label", "token"], shortcuts),
    }


def shortcut_row(shortcut: Shortcut) -> dict[str, object]:
    suspect = shortcut.suspect
    return {
        "label": suspect.outcome,
        "token": suspect.token,
        "confirmed": shortcut.confirmed,
        "kept": suspect.kept,
        "present": suspect.present,
        "elsewhere": suspect.elsewhere,
        **{
            f"{edit}_{name}": getattr(getattr(shortcut, edit), name)
            for edit in ("planted", "renamed")
            for name in ("trials", "flips", "control_flips", "left_out", "effect", "least_effect")
        },
    }


def _csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # by which a spreadsheet knows UTF-8
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return round(value, 6) if isinstance(value, float) else value
    text = visible(value)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text
