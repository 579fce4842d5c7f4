"""Put white space between the units that are left.

Neighbours keep the gap that they had. Across a deletion, lines stay apart and tokens are never
glued (`int` `0` into `int0`). Python is indented anew, so that a block can outlive its header.
"""

from collections.abc import Iterator

from flowsift.reduction.units import Kept, Unit

_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_HUGS_NEXT = frozenset("([")
_HUGS_PREVIOUS = frozenset(")],;")
_HUGS_NAME = frozenset("([.:")


class Layout:
    """Units with a fixed separator: none for characters, a line break for lines."""

    def __init__(self, code: str, units: list[Unit], separator: str = "") -> None:
        self.units = units
        self.texts = [code[unit.start : unit.end] for unit in units]
        self._separator = separator

    def gaps(self, kept: Kept) -> Iterator[str]:
        """What goes before each kept unit."""
        return (self._separator if place else "" for place in range(len(kept)))

    def ending(self, last: int) -> str:
        return self._separator


class TokenLayout(Layout):
    def __init__(self, code: str, units: list[Unit]) -> None:
        super().__init__(code, units)
        self._final_break = "\n" if code.endswith("\n") else ""
        self._before: list[str] = []  # the original gap, outside any quotes
        self._line: list[int] = []  # breaks inside a string or comment do not count
        self._indent: list[str] = []
        line, position, indent, previous = 0, 0, "", None
        for unit in units:
            if unit.quoting and unit.quoting == previous:
                gap = code[position : unit.start]
            else:
                position += len(previous.closer) if previous else 0
                gap = code[position : unit.quoting.start if unit.quoting else unit.start]
                if "\n" in gap or not position:
                    line, indent = line + 1, gap[gap.rfind("\n") + 1 :]
            self._before.append(gap)
            self._line.append(line)
            self._indent.append(indent)
            position, previous = unit.end, unit.quoting
        self._has_words = any(unit.quoting for unit in units)

    def gaps(self, kept: Kept) -> Iterator[str]:
        return self._quoted(kept) if self._has_words else self._spaces(kept)

    def ending(self, last: int) -> str:
        quoting = self.units[last].quoting
        return (quoting.closer if quoting else "") + self._final_break

    def _quoted(self, kept: Kept) -> Iterator[str]:
        inside, left = None, -1
        for index, gap in zip(kept, self._spaces(kept), strict=True):
            quoting = self.units[index].quoting
            if quoting and quoting == inside:
                yield self._before[index] if index == left + 1 else " "
            else:
                yield (inside.closer if inside else "") + gap + (quoting.opener if quoting else "")
            inside, left = quoting, index

    def _spaces(self, kept: Kept) -> Iterator[str]:
        yield ""
        margin = self._indent[kept[0]]
        for left, right in zip(kept, kept[1:]):  # noqa: B905, RUF007 (the hottest loop)
            if self._line[left] == self._line[right]:
                yield self._before[right] if right == left + 1 else self._space(left, right)
            else:
                yield self._breaks(left, right) + self._indent[right].removeprefix(margin)

    def _breaks(self, left: int, right: int) -> str:
        gap = self._before[right]
        return gap[: gap.rfind("\n") + 1] if right == left + 1 else "\n"

    def _space(self, left: int, right: int) -> str:
        """The gap between two tokens of a line that were not neighbours."""
        first, second = self.texts[left], self.texts[right]
        if self.units[left].quoting or self.units[right].quoting:
            first, second = (first, '"') if self.units[right].quoting else ('"', second)
        if first in _HUGS_NEXT or second in _HUGS_PREVIOUS:
            return ""
        if second in _HUGS_NAME and first.isidentifier() and not self._before[right]:
            return ""
        return "" if first == "." and second.isidentifier() and not self._before[left + 1] else " "


class PythonLayout(TokenLayout):
    def __init__(self, code: str, units: list[Unit]) -> None:
        super().__init__(code, units)
        self._nesting = [
            0 if unit.quoting else _DEPTH.get(text, 0) for unit, text in zip(units, self.texts, strict=True)
        ]
        self._statement: list[int] = []  # the first unit of the logical line
        depth, first = 0, 0
        for index, gap in enumerate(self._before):
            if index and not depth and self._line[index] != self._line[index - 1] and "\\" not in gap:
                first = index
            self._statement.append(first)
            depth = max(0, depth + self._nesting[index])
        self._step = "\t" if any("\t" in indent for indent in set(self._indent)) else "    "

    def _spaces(self, kept: Kept) -> Iterator[str]:
        yield ""
        headers: list[int] = []  # the original indentation of each block header that is still open
        depth, last_code = 0, -1
        for left, right in zip(kept, kept[1:]):  # noqa: B905, RUF007
            depth += self._nesting[left]
            commented = self.units[left].kind == "comment"
            last_code = last_code if commented else left
            if self._line[left] == self._line[right]:
                yield self._before[right] if right == left + 1 else self._space(left, right)
            elif self._statement[left] == self._statement[right]:
                if depth > 0 or commented:
                    yield "\n" + self._indent[right]
                else:
                    yield self._space(left, right)
            else:
                if last_code >= 0 and self.units[last_code].kind == ":":
                    headers.append(self._width(last_code))
                last_code = -1
                while headers and headers[-1] >= self._width(right) and self.units[right].kind != "comment":
                    headers.pop()
                yield self._breaks(left, right) + self._step * len(headers)

    def _width(self, index: int) -> int:
        return len(self._indent[self._statement[index]].expandtabs())
