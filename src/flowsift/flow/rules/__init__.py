"""The vocabulary of the tables: each rule says what one kind of node does, for any language."""

from flowsift.flow.rules.assignments import Assign, Declare, Match, Outer, Unbind, Update
from flowsift.flow.rules.branches import And, Arm, Fallthrough, If, Not, Or, Switch
from flowsift.flow.rules.calls import Arguments, Call, Defer, Function, Prepare
from flowsift.flow.rules.jumps import Break, Continue, Goto, GotoCase, Labelled, Return, Throw, Try
from flowsift.flow.rules.loops import Comprehension, ForEach, Loop
from flowsift.flow.rules.patterns import Alternatives, Group, Items, Name, Pattern, Spread
from flowsift.flow.rules.streams import Extract
from flowsift.flow.rules.structure import IGNORE, Block, Discard, Do, Each, Has, Only, Scope, When
from flowsift.flow.rules.text import Heredoc, MacroTokens, Mention

__all__ = [
    "IGNORE", "Alternatives", "And", "Arguments", "Arm", "Assign", "Block", "Break", "Call",
    "Comprehension", "Continue", "Declare", "Defer", "Discard", "Do", "Each", "Extract", "Fallthrough",
    "ForEach", "Function", "Goto", "GotoCase", "Group", "Has", "Heredoc", "If", "Items", "Labelled", "Loop",
    "MacroTokens", "Match", "Mention", "Name", "Not", "Only", "Or", "Outer", "Pattern", "Prepare",
    "Return", "Scope", "Spread", "Switch", "Throw", "Try", "Unbind", "Update", "When",
]  # fmt: skip
