"""The edits that put a token to the test. Each comes with its control: the same edit, with another token."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

from flowsift.audit.programs import lot
from flowsift.reduction.program import Program
from flowsift.syntax import functions
from flowsift.syntax.functions import docstring

DELIMITERS = frozenset("(){}[];,.:")

_CONTROLS_TRIED = 20
_SHAPES = re.compile(
    r"""(?P<string>\w{0,3}["'`])|(?P<comment>/[/*].|\#)|(?P<number>\.?\d)|(?P<name>[$@]*\w)""", re.DOTALL
)
# Statements around a token T, where N is a name that means nothing. The first that parses is taken.
_STATEMENTS = (
    "T", "T()", "T N", "N T N", "T N N", "N = T", "N = T N()", "N = N T N", "NT", "N[T]", "T (N) {}",
    "T (;;) {}", "T (N : N) {}", "T N {}", "T {}", "if (N) {} T {}", "T {} finally {}", "T N: pass",
    "T N in N: pass",
)  # fmt: skip
# What a name is, going by the text before and after it, and the statement that plants it as such.
_ROLES = (
    (r"@$", "", "@T N N"),
    (r"\bnew\s+$", "", "N = new T()"),
    (r"\.$", r"\(", "N.T()"),
    (r"\.$", "", "N = N.T"),
    ("", r"\(", "T()"),
    ("", r"\.\w", "T.N()"),
    ("", r"[ \t]+\w+\s*[=;,)]", "T N"),
)
_CONTEXT = 80  # characters


class Pair(NamedTuple):
    edited: str
    control: str


def renamed(program: Program, token: str) -> Pair | None:
    """Without the token. The control is without another of its shape that occurs about as often."""
    if (edited := _without(program, token)) is None:
        return None
    counts = Counter(text for unit, text in enumerate(program.texts) if unit not in program.protected)
    protected = {program.texts[unit] for unit in program.protected}
    kinds = {text: _kind(program, unit) for unit, text in enumerate(program.texts)}
    others = sorted(
        counts.keys() - protected - {token},
        key=lambda text: (kinds[text] != kinds[token], abs(counts[text] - counts[token]), lot(text, edited)),
    )
    controls = (_without(program, other) for other in islice(others, _CONTROLS_TRIED))
    return next((Pair(edited, control) for control in controls if control is not None), None)


def role_of(token: str, programs: Sequence[str]) -> str:
    """The statement that uses a name as these programs mostly do: as a callee, say. Empty if none does."""
    roles: Counter[str] = Counter()
    for code in programs if _shape(token) == "name" else ():
        if match := re.search(rf"(?<!\w){re.escape(token)}(?!\w)", code):
            before, after = code[: match.start()][-_CONTEXT:], code[match.end() :][:_CONTEXT]
            fits = (one for left, right, one in _ROLES if re.search(left, before) and re.match(right, after))
            roles[next(fits, "")] += 1
    return max(roles, key=roles.__getitem__, default="")


def planted(program: Program, token: str, decoys: Sequence[str], role: str = "") -> Pair | None:
    """With a statement that holds the token. In the control's, one of the decoys stands in its place."""
    stand_ins = [one for one in decoys if _shape(one) == _shape(token) and one not in (token, *program.texts)]
    neutral = _fresh_name(program)
    for statement in (role, *_STATEMENTS) if role else _STATEMENTS:
        if edited := next(_with_statement(program, statement, token), None):
            trials = [(statement, one) for one in (*stand_ins, neutral)] + [("T", neutral), ("T()", neutral)]
            controls = (control for trial in trials for control in _with_statement(program, *trial))
            return next((Pair(edited, control) for control in controls), None)
    return None


def _shape(text: str) -> str:
    match = _SHAPES.match(text)
    return str(match.lastgroup) if match else "operator"


def _kind(program: Program, unit: int) -> tuple[str, bool]:
    """The shape, and whether it is a keyword or the like, which the grammar knows by its text."""
    return _shape(program.texts[unit]), program.units[unit].kind == program.texts[unit]


def _fresh_name(program: Program) -> str:
    return next(name for number in count() if (name := f"v{number}") not in program.texts)


def _without(program: Program, token: str) -> str | None:
    """Every occurrence gets a text that says nothing or, where that would not parse, goes."""
    name = _fresh_name(program)
    sigil = token[: len(token) - len(token.lstrip("$@"))]
    neutrals = {
        "name": [sigil + name],
        "number": ["7" if token != "7" else "8"],
        "string": [f'"{name}"', f"'{name}'", name],
        "comment": [],
        "operator": [f" {other} " for other in ("+", "=", "<") if other != token],
    }[_shape(token)]
    places = [
        unit
        for number, unit in enumerate(program.units)
        if program.texts[number] == token and number not in program.protected
    ]
    starts, ends = [0, *(unit.end for unit in places)], [*(unit.start for unit in places), len(program.code)]
    pieces = [program.code[start:end] for start, end in zip(starts, ends, strict=True)]
    edits = (text.join(pieces) for text in (*neutrals, " ", ""))
    return next((edit for edit in edits if places and program.accepts(edit)), None)


def _with_statement(program: Program, statement: str, token: str) -> Iterator[str]:
    """The ways that parse, with the statement first in the body of the first function."""
    code, at = program.code, _first_statement(program)
    language = program.parsed.language.name if program.parsed else None
    name = "$" * (language == "php") + _fresh_name(program)
    text = re.sub("[TN]", lambda match: token if match[0] == "T" else name, statement)
    before = code[code.rfind("\n", 0, at) + 1 : at]
    own_line = "\n" + before[: len(before) - len(before.lstrip())]
    is_bare = language in (None, "python", "ruby", "go") or _shape(token) == "comment" or text.endswith("}")
    gap = own_line if not before.strip() or _shape(token) == "comment" else " "
    endings = [gap] if is_bare and (gap != " " or language != "python") else []
    edits = (code[:at] + text + ending + code[at:] for ending in (*endings, ";" + gap))
    return (edit for edit in edits if program.accepts(edit))


def _first_statement(program: Program) -> int:
    parsed = program.parsed
    if parsed and (found := functions(parsed)) and (body := found[0].node.child_by_field_name("body")):
        statements = body.named_children[bool(docstring(parsed, found[0].node)) :] or body.named_children
        if statements:
            return parsed.span(statements[0]).start
        if parsed.text(body).endswith("}"):
            return parsed.span(body).end - 1
    tags = sum(unit.kind == "php_tag" for unit in program.units[:1])
    return program.starts[tags] if len(program.starts) > tags else len(program.code)
