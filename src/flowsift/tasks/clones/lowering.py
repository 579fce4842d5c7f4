"""Turn a syntax tree into operations, which look the same in every language.

`for (int i = 0; i < n; i++)`, `for i in range(n)` and `n.times do |i|` all become a loop over a range of n.
Types, conversions and declarations leave no trace.
"""

from collections.abc import Callable, Iterable

from tree_sitter import Node

from flowsift.syntax import Parsed
from flowsift.syntax.functions import definition_name
from flowsift.syntax.words import split_words
from flowsift.tasks.clones.idioms import appended, conditional_loop, folded, loop_over, number, reread, summed
from flowsift.tasks.clones.lexicon import (
    CONSTANTS,
    ITERATING,
    LABELS,
    LAMBDAS,
    NAMESPACES,
    OPERATORS,
    ROLES,
    meaning,
)
from flowsift.tasks.clones.operations import Operation, Operations

MAX_DEPTH = 120  # levels of the syntax tree; what lies deeper is not read

_ONE = Operation("number", "1")


def lower(parsed: Parsed) -> Operations:
    return _Reader(parsed).read(parsed.root)


class _Reader:
    def __init__(self, parsed: Parsed) -> None:
        self._parsed = parsed
        self._depth = 0
        self._readers: dict[str, Callable[[Node], Operations]] = {}

    def read(self, node: Node | None) -> Operations:
        if node is None or self._depth >= MAX_DEPTH:
            return []
        if (reader := self._readers.get(node.type)) is None:
            reader = self._readers[node.type] = getattr(self, f"_{self._role(node.type)}")
        self._depth += 1
        found = reader(node)
        self._depth -= 1
        return found

    def _role(self, node_type: str) -> str:
        language = self._parsed.language
        if node_type in language.strings:
            return "string"
        if node_type in language.functions:
            return "function"
        return ROLES.get(node_type) or ("labelled" if node_type in LABELS else "inside")

    def _all(self, nodes: Iterable[Node | None]) -> Operations:
        found = []
        for node in nodes:
            found += self.read(node)
        return found

    def _text(self, node: Node) -> str:
        return self._parsed.source[node.start_byte : node.end_byte].decode(errors="replace")

    def _ignore(self, node: Node) -> Operations:
        return []

    def _inside(self, node: Node) -> Operations:
        return self._all(node.named_children)

    def _labelled(self, node: Node) -> Operations:
        return [Operation("operator", LABELS[node.type], self._inside(node))]

    def _name(self, node: Node) -> Operations:
        return [Operation("name", self._text(node).lstrip("$@"), at=self._parsed.offset(node.end_byte))]

    def _number(self, node: Node) -> Operations:
        text = self._text(node)[:40].lower().replace("_", "").replace("'", "")
        try:
            is_decimal = not text.startswith(("0x", "0b", "0o"))
            return [number(float(text.rstrip("lufdmn")) if is_decimal else int(text.rstrip("lu"), 0))]
        except ValueError:
            return [Operation("number", text)]

    def _constant(self, node: Node) -> Operations:
        text = self._text(node).lower()
        return [Operation("operator", CONSTANTS.get(text, text))]

    def _string(self, node: Node) -> Operations:
        if node.parent and node.parent.type == "expression_statement":  # a docstring
            return []
        text = self._text(node)[:2000]
        quote = min((at for mark in "\"'`" if (at := text.find(mark, 0, 4)) >= 0), default=0)
        embedded = [part for part in node.named_children if part.named_child_count]
        for part in embedded:
            text = text.replace(self._text(part), " ")
        return [Operation("string", text[quote:].strip("\"'`")[:200]), *self._all(embedded)]

    def _function(self, node: Node) -> Operations:
        body = self.read(node.child_by_field_name("body"))
        name = definition_name(self._parsed, node)
        return [Operation("function", name, body=body)] if name else body

    def _member(self, node: Node) -> Operations:
        if not (parts := node.named_children):
            return []
        name, owner = self._text(parts[-1]), self._receiver(parts[0])
        if not owner:
            return [Operation("name", name, at=self._parsed.offset(node.end_byte))]
        if meaning(name) == "len":
            return [Operation("call", "len", owner)]
        return [Operation("operator", "." + "".join(split_words(name)), owner, name=name)]

    def _receiver(self, node: Node | None) -> Operations:
        """Nothing for a class or a module."""
        found = self.read(node)
        if len(found) == 1 and found[0].kind == "name":
            name = found[0].label
            if name in NAMESPACES or (name[:1].isupper() and name[1:2].islower()):
                return []
        return found

    def _index(self, node: Node) -> Operations:
        operands = self._inside(node)
        if operands and operands[-1].label in ("slice", "range") and operands[-1].kind == "operator":
            return [Operation("operator", "slice", [*operands[:-1], *operands[-1].operands])]
        return [Operation("operator", "index", operands)]

    def _call(self, node: Node) -> Operations:
        field = node.child_by_field_name
        callee = field("method") or field("name") or field("function") or field("type") or node.named_child(0)
        receiver = field("receiver") or field("object")
        if callee and ROLES.get(callee.type) == "member" and callee.named_child_count:
            receiver, callee = callee.named_children[0], callee.named_children[-1]
        name = self._text(callee).partition("<")[0][:60] if callee else ""
        if name == "new" and receiver:
            name, receiver = self._text(receiver)[:60], None
        label, block = meaning(name), field("block")
        arguments = [
            part for group in node.children_by_field_name("arguments") for part in group.named_children
        ]
        if node.type == "macro_invocation":
            arguments = node.named_children[1:]
        elif (generator := field("arguments")) and generator.type == "generator_expression":
            arguments = [generator]
        elif label in ITERATING and not block:
            given = (
                part.named_children[-1] if part.type == "argument" else part
                for part in arguments
                if part.named_child_count
            )
            block = next((part for part in given if part.type in LAMBDAS), None)
            arguments = [part for part in arguments if not block or part.end_byte != block.end_byte]
        operands = self._receiver(receiver) + self._all(arguments)
        if block:
            return [self._with_block(Operation("call", label, operands, name=name), block)]
        if label == "sum" and len(operands) == 1:
            return [summed(operands[0])]
        if label == "stream":
            return []
        if label in ("", *ITERATING) or (label == "list" and name == "list" and operands):
            return [one for one in operands if one.kind != "name" or meaning(one.label)]
        if label == "store" and len(operands) < 2:
            label = "unique"
        return [Operation("call", label, operands, name=name)]

    def _with_block(self, call: Operation, block: Node) -> Operation:
        """`xs.map(x => ...)` and its like, as the loop that would do the same."""
        field = block.child_by_field_name
        body = self.read(field("body"))
        if call.label == "filter":
            body = [Operation("branch", "if", body)]
        elif call.label == "transform":
            body = [appended(body)]
        values = list(call.operands) if call.label in ITERATING else [call]
        return self._over(field("parameters") or field("parameter"), values, body)

    def _binary(self, node: Node) -> Operations:
        symbol = "".join(child.type for child in node.children if not child.is_named).replace(" ", "")
        return [self._applied(symbol, self._inside(node))]

    def _applied(self, symbol: str, operands: Operations) -> Operation:
        label = OPERATORS.get(symbol, symbol)
        if (
            label == "<<"
            and self._parsed.language.name == "ruby"
            and operands
            and operands[0].kind != "number"
        ):
            label = "append"
        if label == "*" and operands and operands[0].label == "list":
            return Operation("operator", "list", [*operands[0].operands, *operands[1:]])
        return folded(label, operands) or Operation("operator", label, operands, name=symbol)

    def _unary(self, node: Node) -> Operations:
        symbol = next((child.type for child in node.children if not child.is_named), "")
        operands = self._inside(node)
        if symbol in ("++", "--"):
            return [Operation("assign", "=", [self._applied(symbol[0], [*reread(operands), _ONE])], operands)]
        if symbol == "-" and len(operands) == 1 and operands[0].kind == "number":
            return [Operation("number", "-" + operands[0].label)]
        return [Operation("operator", "negate", operands)] if symbol in ("-", "~") else operands

    def _assign(self, node: Node) -> Operations:
        children = node.children
        at = next((at for at, child in enumerate(children) if child.type.endswith("=")), None)
        if at is None:
            return []
        targets, values = self._all(children[:at]), self._all(children[at + 1 :])
        if len(values) == 1 and values[0].kind == "function":
            return values
        if symbol := children[at].type.strip(":="):
            values = [self._applied(symbol, reread(targets) + values)]
        return [Operation("assign", "=", values, targets)]

    def _branch(self, node: Node) -> Operations:
        parts = node.named_children
        if not parts:
            return []
        # Python's `a if condition else b` has no fields.
        condition = node.child_by_field_name("condition") or parts[len(parts) == 3]
        test, body = self.read(condition), self._all(part for part in parts if part != condition)
        is_main_guard = any(one.label == "__name__" for part in test for one in part.operands)
        return body if is_main_guard else [Operation("branch", "if", test, body)]

    def _loop(self, node: Node) -> Operations:
        if not node.is_named:
            return []
        field = node.child_by_field_name
        body = field("body")
        head = [part for part in node.named_children if part != body]
        if head and head[0].type in ("for_clause", "range_clause"):
            field, head = head[0].child_by_field_name, head[0].named_children
        if node.type == "foreach_statement" and not field("right") and len(head) > 1:  # PHP
            return [self._over(head[1], self.read(head[0]), self.read(body))]
        if values := field("right") or field("value"):
            target = field("left") or field("name") or field("pattern") or field("declarator")
            return [self._over(target, self.read(values), self.read(body))]
        return [conditional_loop(self._all(head), self.read(body))]

    def _comprehension(self, node: Node) -> Operations:
        inner = self.read(node.child_by_field_name("body"))
        if node.type == "list_comprehension":
            inner = [appended(inner)]
        for clause in reversed(node.named_children):
            field = clause.child_by_field_name
            if clause.type == "for_in_clause":
                inner = [self._over(field("left"), self.read(field("right")), inner)]
            elif clause.type == "if_clause":
                inner = [Operation("branch", "if", self._inside(clause), inner)]
        return inner

    def _over(self, target: Node | None, values: Operations, body: Operations) -> Operation:
        return loop_over(self.read(target), values, body)
