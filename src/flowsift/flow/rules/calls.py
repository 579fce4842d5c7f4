"""Rules for making functions and calling them."""

from tree_sitter import Node

from flowsift.flow.program import READ, RELAY, TENTATIVE, WRITE, Capture, Origin
from flowsift.flow.rules.patterns import Name
from flowsift.flow.rules.structure import Block, Part, as_rule
from flowsift.flow.selectors import select
from flowsift.flow.walk import EXISTING, LOCAL, Rule, Steps, Value, Walk


class Function(Rule):
    """`listed` leads to the outer variables that it names: shared after an `&`, and else copied."""

    def __init__(
        self,
        parameters: str = "parameters/*",
        body: str = "body",
        *,
        capture: Capture = Capture.SHARED,
        listed: str = "",
        isolated: bool = False,
    ) -> None:
        self.parameters, self.body, self.listed = select(parameters), select(body), select(listed)
        self.capture, self.isolated = capture, isolated

    def visit(self, walk: Walk, node: Node) -> Steps:
        walk.descend()
        frame, region, block, mark = walk.frame, walk.region, walk.block, len(walk.reads)
        walk.open_routine(self.capture, self.isolated)
        own = walk.region
        for name in self.listed(node):
            shared = (before := name.prev_sibling) and before.type == "&"
            own.routine.captures[walk.text(name)] = Capture.SHARED if shared else Capture.COPIED
            own.hoisted[walk.text(name)] = Origin.ENCLOSING
            walk.write(name, READ | WRITE | RELAY, EXISTING)
        nothing = Value()
        for parameter in self.parameters(node):
            yield from walk.bind(parameter, nothing, LOCAL)
        del walk.reads[mark:]
        for part in self.body(node):
            rule = walk.rule(part)
            if isinstance(rule, Block):  # it shares the parameters' scope, and has no value
                own.unordered = rule.unordered
                yield rule.statements(walk, part)
                del walk.reads[mark:]
            else:
                yield part
        walk.leave(walk.block, walk.frame.returns)
        walk.frame, walk.region, walk.block = frame, region, block
        walk.ascend()


class Prepare(Rule):
    """Evaluates the defaults of parameters where the function is made, as Python does."""

    def __init__(self, defaults: str) -> None:
        self.defaults = select(defaults)

    def visit(self, walk: Walk, node: Node) -> Steps:
        for default in self.defaults(node):
            mark = len(walk.reads)
            yield default
            walk.prepared[default.start_byte] = walk.value(mark, [default]).reads


class Defer(Rule):
    """Does `body` when the function ends, before whatever was deferred earlier."""

    def __init__(self, body: Part) -> None:
        self.body = as_rule(body)

    def visit(self, walk: Walk, node: Node) -> Steps:
        frame, block, ending = walk.frame, walk.block, walk.new_exit()
        walk.block = walk.new_block(ending.sources)
        yield self.body.visit(walk, node)
        walk.leave(walk.block, frame.returns)
        frame.returns = frame.raises = ending
        frame.deferring = True
        walk.block = block


class Call(Rule):
    """A plain `callee` counts only if it is a variable. Those named in `stops` never return."""

    def __init__(self, callee: str = "0", rest: str = "arguments", *, stops: str = "") -> None:
        self.callee, self.rest, self.stops = select(callee), select(rest), frozenset(stops.encode().split())
        self.longest = max(map(len, self.stops), default=0)

    def visit(self, walk: Walk, node: Node) -> Steps:
        parts, stops = self.callee(node), False
        if parts:
            start, end = parts[0].byte_range
            stops = end - start <= self.longest and walk.source[start:end] in self.stops
            if isinstance(walk.rules.get(parts[0].kind_id), Name):
                walk.read(start, end, READ | TENTATIVE)
                parts = []
        parts = parts + self.rest(node)
        frame = walk.frame
        return self.raising(walk, parts, stops) if stops or frame.guarded or frame.deferring else parts

    def raising(self, walk: Walk, parts: list[Node], stops: bool) -> Steps:
        yield from parts
        if stops:
            walk.jump(walk.frame.raises)
        else:
            walk.may_raise()


class Arguments(Rule):
    """In an argument of this kind, the callee sets what is at `sets` and may change what is at `lends`."""

    def __init__(self, kind: str, *, lends: str, sets: str = "") -> None:
        self.kind, self.lends, self.sets = kind, select(lends), select(sets)

    def visit(self, walk: Walk, node: Node) -> Steps:
        arguments = node.named_children
        for argument in arguments:
            if argument.child_count > 1 and argument.type == self.kind:
                return self.changing(walk, arguments)
        return arguments

    def changing(self, walk: Walk, arguments: list[Node]) -> Steps:
        mark, lent, set_later = len(walk.reads), list[Node](), list[Node]()
        for argument in arguments:
            if argument.type == self.kind:
                lent += self.lends(argument)
                if targets := self.sets(argument):
                    set_later += targets
                    continue
            yield argument
        for target in lent:
            if isinstance(walk.rule(target), Name):
                walk.write(target, WRITE, EXISTING)
        for target in set_later:
            if walk.frame.guarded:
                walk.may_raise()
            yield walk.bind(target, Value(walk.reads[mark:]), EXISTING)
