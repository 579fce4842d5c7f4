from flowsift.flow import rules as r
from flowsift.flow.program import READ, TENTATIVE
from flowsift.flow.walk import EXISTING, IMPLICIT, LOCAL, Table

_CAPTURE = r"(?!(nil|true|false|self)$)[a-z_]\w*"
_STATEMENTS = r.Block(scope=False)
_RAISE = r.Throw("arguments")
_CLOSURE = r.Function("block/parameters/*", "block/body")
# Any other block runs where it stands, any number of times, on what its call was given.
_BLOCK = r.ForEach(
    "block/parameters/~",
    "receiver arguments",
    r.Do(r.Assign("block/parameters/locals", "", LOCAL), "block/body"),
    valued=True,
)


def _modifier(*, negated: bool) -> r.When:
    """In `body while condition`, the condition sees what the body assigns. A `begin` body runs first."""
    loop = r.Loop(negated=negated)
    return r.When(
        "body",
        {
            "begin": r.Loop(negated=negated, body_first=True),
            "assignment operator_assignment": r.Do(r.Declare("body/left", IMPLICIT), loop),
        },
        loop,
    )


TABLE = Table(
    assignment=IMPLICIT,
    rules={
        # Expressions. A bare name that nothing assigns is a call.
        "identifier": r.When(".", {"raise": r.Throw()}, r.Name(use=READ | TENTATIVE), text=True),
        "instance_variable class_variable global_variable": r.Name(binding=EXISTING),
        "hash_key_symbol": r.Name(use=0),
        "scope_resolution": r.Only("scope"),
        "pair": r.Has("value", "key value", r.Mention("key")),
        "call": r.Has(
            "block",
            r.Has(
                "receiver",
                r.When("receiver", {"Proc": _CLOSURE}, _BLOCK, text=True),
                r.When(
                    "method",
                    {"lambda proc": _CLOSURE, "loop": r.Loop("", "block/body", scope=True)},
                    _BLOCK,
                    text=True,
                ),
            ),
            r.Has(
                "receiver",
                "receiver arguments",
                r.When("method", {"raise fail throw abort exit": _RAISE}, r.Call(""), text=True),
            ),
        ),
        "heredoc_beginning": r.Heredoc("heredoc_body"),
        "heredoc_body alias undef": r.IGNORE,
        "parenthesized_statements parenthesized_pattern": r.Group(),
        "binary": r.When("operator", {"&& and": r.And(), "|| or": r.Or()}),
        "unary": r.When("operator", {"! not": r.Not()}),
        "if_guard": r.Group(),
        "unless_guard": r.Not(),
        # Bindings
        "assignment": r.Assign("left", "right"),
        "operator_assignment": r.When(
            "operator", {"&&= ||=": r.Update("left", "right", conditional=True)}, r.Update("left", "right")
        ),
        "match_pattern": r.Assign("pattern", "value"),
        "test_pattern": r.Match("pattern", "value"),
        "exception_variable": r.Assign("0"),
        # Patterns
        "array left_assignment_list right_assignment_list": r.Items(),
        "destructured_left_assignment destructured_parameter": r.Items(),
        "rest_assignment splat_argument splat_parameter hash_splat_parameter block_parameter": r.Spread(),
        "optional_parameter keyword_parameter": r.Pattern("name", default="value"),
        "array_pattern find_pattern hash_pattern": r.Pattern("~"),
        "keyword_pattern": r.Has("value", r.Pattern("value"), r.Pattern("key")),
        "as_pattern": r.Pattern(),
        "alternative_pattern": r.Alternatives(),
        # Scopes
        "method_parameters": r.Assign("*"),  # left over from a broken function
        "program then else do ensure block_body": _STATEMENTS,
        "method singleton_method": r.Do("object", r.Function(isolated=True)),
        "class module singleton_class": r.Do("superclass value", r.Function("", isolated=True)),
        "lambda": r.Function(body="body/body"),
        # Control
        "if elsif conditional": r.If(),
        "unless": r.If(negated=True),
        "if_modifier": r.If(then="body"),
        "unless_modifier": r.If(then="body", negated=True),
        "while": r.Loop(),
        "until": r.Loop(negated=True),
        "while_modifier": _modifier(negated=False),
        "until_modifier": _modifier(negated=True),
        "for": r.ForEach("pattern", "value", binding=IMPLICIT),
        "case": r.Switch("value", "#when", default="#else", jumps=""),
        "case_match": r.Switch("value", "clauses", default="else", jumps="", exhaustive=True),
        "when": r.Arm("body", values="pattern", binding=IMPLICIT),
        "in_clause": r.Arm(
            "body",
            patterns="pattern",
            guard="guard",
            always=_CAPTURE,
            binding=IMPLICIT,
        ),
        "begin body_statement": r.Has(
            "#rescue,ensure",
            r.Try(
                r.Block("!rescue,else,ensure", scope=False),
                handlers="#rescue",
                otherwise="#else",
                final="#ensure",
            ),
            _STATEMENTS,
        ),
        "rescue_modifier": r.Try(handlers="handler"),
        "return": r.Return(),
        "break": r.Break(value="*"),
        "next redo": r.Continue(value="*"),
        "retry": r.Break(to="retry"),
    },
)
