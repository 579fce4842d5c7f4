"""Rules for jumps and exceptions. A jump whose target is not in the code ends its path."""

from tree_sitter import Node

from flowsift.flow.rules.branches import case_block
from flowsift.flow.rules.structure import Part, as_rule
from flowsift.flow.selectors import select
from flowsift.flow.walk import Cleanup, Exit, Label, Rule, Steps, Walk

RETRY = b"retry"  # the label of the start of a `try`, as its handlers see it

# A `finally` is walked once for each way out, so that what came in by `return` does not go on below it.
# Past these bounds the ways share one walk, which can add edges and never loses one.
_MAX_WAYS_OUT = 6
_MAX_FINALLY_NESTING = 2


class Return(Rule):
    def __init__(self, value: str = "*") -> None:
        self.value = select(value)

    def visit(self, walk: Walk, node: Node) -> Steps:
        mark = len(walk.reads)
        yield from self.value(node)
        exit = self.target(walk, node)
        if exit:
            exit.reads += walk.reads[mark:]
            walk.jump(exit)
        else:
            walk.stop()
        del walk.reads[mark:]

    def target(self, walk: Walk, node: Node) -> Exit | None:
        return walk.frame.returns


class Throw(Return):
    def target(self, walk: Walk, node: Node) -> Exit | None:
        return walk.frame.raises


class Break(Return):
    """`label` leads to a name or, in PHP, to a number of levels. `to` is a label that goes without saying."""

    def __init__(self, label: str = "", value: str = "", *, to: str = "") -> None:
        super().__init__(value)
        self.label, self.to = select(label), to.encode()

    def target(self, walk: Walk, node: Node) -> Exit | None:
        labels = self.label(node)
        name = walk.text(labels[0]) if labels else self.to or b"1"
        if name.isdigit() and len(name) < 5:
            exits = self.enclosing(walk)
            return exits[-int(name)] if 0 < int(name) <= len(exits) else None
        label = walk.frame.labels.get(name)
        return self.labelled(walk, label) if label else None

    def enclosing(self, walk: Walk) -> list[Exit]:
        return walk.frame.breaks

    def labelled(self, walk: Walk, label: Label) -> Exit | None:
        return label.exit


class Continue(Break):
    def enclosing(self, walk: Walk) -> list[Exit]:
        return walk.frame.continues

    def labelled(self, walk: Walk, label: Label) -> Exit | None:
        loops = walk.frame.continues
        return loops[label.loop] if label.loop < len(loops) else None


class Labelled(Rule):
    """Names `body` for `break` and `continue`, and with `goto` its start for that too."""

    def __init__(self, label: str, body: Part = "", *, goto: bool = False) -> None:
        self.label, self.body, self.goto = select(label), as_rule(body), goto

    def visit(self, walk: Walk, node: Node) -> Steps:
        labels = self.label(node)
        return self.named(walk, node, walk.text(labels[0])) if labels else self.body.visit(walk, node)

    def named(self, walk: Walk, node: Node, name: bytes) -> Steps:
        frame, done = walk.frame, walk.new_exit()
        if self.goto:
            walk.enter(_goto_block(walk, name))
        hidden = frame.labels.get(name)
        frame.labels[name] = Label(done, len(frame.continues))
        yield self.body.visit(walk, node)
        frame.labels[name] = hidden
        walk.land(done)


class Goto(Rule):
    def __init__(self, label: str) -> None:
        self.label = select(label)

    def visit(self, walk: Walk, node: Node) -> Steps:
        labels = self.label(node)
        if (block := self.target(walk, walk.text(labels[0]) if labels else b"")) is not None:
            # Whether the label lies beyond a `finally` is not known yet, so take both ways.
            walk.link(walk.block, block)
            if walk.frame.cleanup is not None:
                walk.leave(walk.block, Exit(None, walk.program.predecessors[block]))
        walk.stop()
        return ()

    def target(self, walk: Walk, name: bytes) -> int | None:
        return _goto_block(walk, name)


class GotoCase(Goto):
    """`goto case 1`, and without a label `goto default`."""

    def target(self, walk: Walk, name: bytes) -> int | None:
        return case_block(walk, walk.frame.choices[-1], name) if walk.frame.choices else None


def _goto_block(walk: Walk, name: bytes) -> int:
    gotos = walk.frame.gotos
    if name not in gotos:
        gotos[name] = walk.new_block([])
    return gotos[name]


class Try(Rule):
    """`otherwise` runs after a body that did not raise. Any handler may take any exception, or none."""

    def __init__(self, body: Part = "body", *, handlers: str, otherwise: str = "", final: str = "") -> None:
        self.body = as_rule(body)
        self.handlers, self.otherwise, self.final = select(handlers), select(otherwise), select(final)

    def visit(self, walk: Walk, node: Node) -> Steps:
        walk.descend()
        frame, final = walk.frame, self.final(node)
        if final:
            outer, guarded = frame.cleanup, frame.guarded
            cleanup: Cleanup = {}
            frame.cleanup, frame.guarded = cleanup, True
            yield self.attempt(walk, node)
            frame.cleanup, frame.guarded = outer, guarded
            yield _clean_up(walk, final, cleanup)
        else:
            yield self.attempt(walk, node)
        walk.ascend()

    def attempt(self, walk: Walk, node: Node) -> Steps:
        frame, caught, again = walk.frame, walk.new_exit(), walk.new_exit()
        dispatch = walk.new_block(caught.sources)
        walk.enter(walk.new_block(again.sources))
        raises, guarded = frame.raises, frame.guarded
        frame.raises, frame.guarded = caught, True
        walk.may_raise()
        yield self.body.visit(walk, node)
        frame.raises, frame.guarded = raises, guarded
        yield from self.otherwise(node)
        ends, hidden = [walk.block], frame.labels.get(RETRY)
        frame.labels[RETRY] = Label(again)
        for handler in self.handlers(node):
            walk.start(dispatch)
            yield handler
            ends.append(walk.block)
        frame.labels[RETRY] = hidden
        walk.leave(dispatch, raises)
        walk.start(*ends)


def _clean_up(walk: Walk, final: list[Node], cleanup: Cleanup) -> Steps:
    normal, mark = walk.block, len(walk.reads)
    apart = len(cleanup) <= _MAX_WAYS_OUT and walk.finally_nesting < _MAX_FINALLY_NESTING
    walk.finally_nesting += 1
    if apart:
        for exit, blocks in cleanup.items():
            walk.start(*blocks)
            yield final
            walk.leave(walk.block, exit)
        walk.start(normal)
        yield final
    else:
        walk.start(normal, *(block for blocks in cleanup.values() for block in blocks))
        yield final
        end = walk.fork()
        for exit in cleanup:
            walk.leave(end, exit)
    walk.finally_nesting -= 1
    del walk.reads[mark:]
