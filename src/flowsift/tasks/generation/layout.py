"""Set a method that a model wrote on one line as people would, with the comments of the one it came from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise

from flowsift.syntax import Parsed, tokens
from flowsift.tasks.generation.lines import nodes_of, split_asides

MARK = "flowsift:"

_BODIES = frozenset("block constructor_body class_body switch_block switch_body".split())
_CASES = frozenset({"switch_block_statement_group", "switch_section"})
_SEQUELS = frozenset({"else", "catch", "finally"})
_SPACE_AFTER = frozenset(", ; && || if for foreach while switch catch lock".split())
_SPACE_BEFORE = frozenset("&& || throws".split()) | _SEQUELS


@dataclass
class _Asides:
    """What the source had around the token that a token of the output stands for."""

    above: list[str] = field(default_factory=list)  # whole lines; an empty one is a blank line
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)  # at the end of the line
    began_line: bool = False


@dataclass
class _Line:
    depth: int
    text: str = ""
    above: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def lay_out(output: Parsed, source: Parsed, indent: str) -> str:
    """`indent` is the method's own, which the first line is given without."""
    unit = "\t" if "\n\t" in f"\n{indent}{source.code}" else _step(source.code, indent)
    written = tokens(output)
    texts = [output.code[start:end] for start, end, _ in written]
    breaks, spaced = _structure(output)
    asides = _asides(source, texts)
    lines, depth = [_Line(0)], 0
    for at, (token, text) in enumerate(zip(written, texts, strict=True)):
        if at and token.start in breaks:
            lines.append(_Line(depth := breaks[token.start]))
        elif at and asides[at].began_line and text not in _SEQUELS | {"{", "}"} and texts[at - 1] != "}":
            lines.append(_Line(depth + 1))
        elif at and (
            token.start > written[at - 1].end or token.start in spaced or _wants_space(texts[at - 1], text)
        ):
            lines[-1].text += " "
        lines[-1].text += " ".join([*asides[at].before, text])
        lines[-1].above += asides[at].above
        lines[-1].after += asides[at].after
    result = []
    for line in lines:
        inner = indent + unit * (line.depth + line.text.startswith("}"))
        result += [inner + text if text else "" for text in line.above]
        result.append(indent + unit * line.depth + " ".join([line.text, *line.after]))
    return "\n".join(result).strip()


def _left_out(code: str) -> str:
    return f"// {MARK} not translated: {' '.join(code.split())}"


def _step(code: str, indent: str) -> str:
    steps = (len(line) - len(line.lstrip(" ")) - len(indent) for line in code.split("\n")[1:] if line.strip())
    return " " * min((step for step in steps if 1 < step < 4), default=4)


def _wants_space(left: str, right: str) -> bool:
    return right not in (")", ";", ">") and (left in _SPACE_AFTER or right in _SPACE_BEFORE)


def _structure(output: Parsed) -> tuple[dict[int, int], set[int]]:
    """The depth of each token that begins a line, and the tokens that need a space, both by their starts."""
    own_line = output.language.name == "c_sharp"  # for an opening brace, and for `else`
    breaks: dict[int, int] = {}
    is_in_class = bool(output.frame.before) and not own_line  # C#'s class body is not among _BODIES
    spaced, depths = set[int](), {output.root.id: -is_in_class}
    for node in nodes_of(output.root):
        depth, children = depths[node.id], node.children
        for at, child in enumerate(children):
            start, kind = output.span(child).start, child.type
            is_inner = (node.type in _BODIES and 0 < at < len(children) - 1) or (
                node.type in _CASES and (kind.endswith(("statement", "declaration")))
            )
            depths[child.id] = depth + is_inner
            is_sequel = kind in ("else", "catch_clause", "finally_clause")
            if is_inner or (node.type in _BODIES and kind == "}"):
                breaks[start] = depth + is_inner
            elif (own_line and kind in _BODIES) or (
                is_sequel and (own_line or children[at - 1].type not in ("block", "catch_clause"))
            ):
                breaks.setdefault(start, depth)
            elif kind in _BODIES or kind.endswith(("statement", "constructor_initializer")):
                spaced.add(start)
    return breaks, spaced


def _asides(source: Parsed, texts: Sequence[str]) -> defaultdict[int, _Asides]:
    code = source.code
    read, extras = split_asides(source, keep="@Override")
    words = [code[start:end].lower() for start, end, _ in read]
    places, asides = {}, defaultdict[int, _Asides](_Asides)
    matcher = SequenceMatcher(None, words, [text.lower() for text in texts], False)
    for change, first, last, start, end in matcher.get_opcodes():
        for at in range(first, last):
            places[read[at]] = place = min(start + at - first, max(end - 1, start), len(texts) - 1)
            if change == "equal" and at and words[at - 2 : at] != ["@", "override"]:
                asides[place].began_line = "\n" in code[read[at - 1].end : read[at].start] and place > 0

    declared = (node for node in nodes_of(source.root) if node.type == "throws" and node.is_named)
    asides[0].above += [_left_out(source.text(node)) for node in declared]
    previous, waiting = None, _Asides()
    for token, following in pairwise([*sorted([*read, *extras]), None]):
        assert token
        text = code[token.start : token.end]
        ends_line = not following or "\n" in code[token.end : following.start]
        if token in places:
            previous = token
            asides[places[token]].above += waiting.above
            asides[places[token]].before += waiting.before
            waiting = _Asides()
        elif token.kind == "annotation":
            waiting.above.append(_left_out(text))
        elif not ends_line and "\n" not in text:
            waiting.before.append(text)
        elif previous and "\n" not in code[previous.end : token.end]:
            asides[places[previous]].after.append(text.rstrip())
        else:
            waiting.above += [" " * line.lstrip().startswith("*") + line.strip() for line in text.split("\n")]
        if following and code.count("\n", token.end, following.start) > 1:
            waiting.above.append("")
    return asides
