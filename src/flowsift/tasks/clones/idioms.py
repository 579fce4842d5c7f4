"""One form for each of the things that can be written in many ways."""

from collections.abc import Sequence
from dataclasses import replace

from flowsift.tasks.clones.operations import Operation, Operations


def number(value: float) -> Operation:
    return Operation("number", f"{value:.12g}")


def folded(label: str, operands: Operations) -> Operation | None:
    """So that `10 ** 9 + 7` is 1000000007."""
    if len(operands) != 2 or any(operand.kind != "number" for operand in operands):
        return None
    try:
        left, right = (float(operand.label) for operand in operands)
        if label in ("pow", "<<"):
            return number(left**right if label == "pow" else left * 2**right)
    except (ValueError, ArithmeticError):
        return None
    value = {"+": left + right, "-": left - right, "*": left * right}.get(label)
    return None if value is None else number(value)


def appended(values: Operations) -> Operation:
    """The step of a comprehension or a `map`, as a loop would have it."""
    return Operation("call", "append", [Operation("operator", "list"), *values])


def reread(targets: Sequence[Operation], levels: int = 4) -> Operations:
    """The `x` on the right of `x = x + 1`. Cut short, or nested updates would double at every level."""
    return [replace(one, operands=reread(one.operands, levels - 1), body=()) for one in targets if levels]


def summed(values: Operation) -> Operation:
    """`sum` as the loop that adds up."""
    if values.kind != "loop":
        values = loop_over([], [values], [Operation("operator", "index", [values] * (values.kind == "name"))])
    inner = values
    while len(inner.body) == 1 and inner.body[0].kind in ("loop", "branch"):
        inner = inner.body[0]
    terms = [term for one in inner.body for term in (one.operands[1:] if one.label == "append" else [one])]
    total = Operation("name", "")
    inner.body = [Operation("assign", "=", [Operation("operator", "+", [total, *terms])], [total])]
    return values


def loop_over(targets: Operations, values: Operations, body: Operations) -> Operation:
    if len(values) != 1 or values[0].label != "range":
        values = [Operation("operator", "index", values)]
    elif len(bounds := values[0].operands) == 2 and bounds[0].label == "0":
        values[0].operands = bounds[1:]
    return Operation("loop", "for", [Operation("assign", "=", values, targets)], body)


def conditional_loop(head: Operations, body: Operations) -> Operation:
    """A loop over a range, if it only counts: in C's three parts, or as a `while` that ends with its step."""
    if [part.kind for part in head] == ["assign", "operator", "assign"]:
        (start, test, step), rest = head, body
    elif len(head) == 1 and len(body) > 1 and _is_step(body[-1]):
        start, test, step, rest = Operation("assign", "="), head[0], body[-1], body[:-1]
    else:
        return Operation("loop", "while", head, body)
    counters = {target.label for target in step.body}
    bounds = [value for value in test.operands if value.kind != "name" or value.label not in counters]
    if test.label != "<" or len(bounds) == len(test.operands):
        return Operation("loop", "while", head, body)
    return loop_over(
        [*start.body, *step.body], [Operation("call", "range", [*start.operands, *bounds])], rest
    )


def _is_step(one: Operation) -> bool:
    return one.kind == "assign" and [value.label for value in one.operands] in (["+"], ["-"])
