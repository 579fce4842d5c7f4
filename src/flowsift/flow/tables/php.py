from flowsift.flow import rules as r
from flowsift.flow.program import Capture, Origin
from flowsift.flow.walk import EXISTING, STATIC, Table

_USE = "#anonymous_function_use_clause"

TABLE = Table(
    rules={
        # Expressions
        "variable_name": r.Name(),
        "scoped_property_access_expression": r.When("name", {"variable_name": "scope"}),
        "dynamic_variable_name": r.When("0", {"name": r.Mention("0", sigil="$")}),
        "function_call_expression": r.When(
            "function",
            {
                "compact": r.Do(r.Mention("arguments/*/0/#string_content", sigil="$"), "arguments"),
                "preg_match preg_match_all": r.Do(
                    r.Assign("arguments/2/-1", "arguments/0 arguments/1"), "arguments/*[3:]"
                ),
            },
            r.Call(stops="die exit"),
            text=True,
        ),
        "property_declaration": r.Only("#property_hook_list"),
        "parenthesized_expression sequence_expression by_ref": r.Group(),
        "binary_expression": r.When(
            "operator", {"&& and": r.And(), "|| or": r.Or(), "??": r.Do("left", r.If("", "right", ""))}
        ),
        "unary_op_expression": r.When("operator", {"!": r.Not()}),
        # Bindings
        "assignment_expression reference_assignment_expression": r.Assign("left", "right"),
        "augmented_assignment_expression": r.When(
            "operator", {"??=": r.Update("left", "right", conditional=True)}, r.Update("left", "right")
        ),
        "update_expression": r.Update("argument"),
        "static_variable_declaration": r.Assign("name", "value", STATIC),
        "global_declaration": r.Outer(Origin.GLOBAL, relays=True),
        "unset_statement": r.Unbind("*"),
        # Patterns
        "list_literal array_creation_expression": r.Items(),
        "array_element_initializer": r.Has("1", r.Pattern("1", keys="0"), r.Group()),
        "variadic_unpacking": r.Spread(),
        "pair": r.Pattern(),
        "simple_parameter variadic_parameter property_promotion_parameter": r.Pattern(
            "name", default="default_value"
        ),
        # Scopes
        "formal_parameters": r.Assign("*"),  # left over from a broken function
        "program compound_statement colon_block": r.Block(scope=False),
        "function_definition method_declaration property_hook": r.Function(isolated=True),
        "anonymous_function": r.Function(listed=f"{_USE}/#variable_name {_USE}/#by_ref/0", isolated=True),
        "arrow_function": r.Function(capture=Capture.COPIED),
        # Control
        "if_statement else_if_clause conditional_expression": r.If(then="body"),
        "else_clause": r.Group("body"),
        "while_statement": r.Loop(),
        "do_statement": r.Loop(body_first=True),
        "for_statement": r.Loop(body="body ~", setup="initialize", update="update"),
        "foreach_statement": r.ForEach("1", "0", "*[2:]", binding=EXISTING),
        "switch_statement": r.Switch("condition", jumps="break continue"),
        "case_statement default_statement": r.Arm("~", values="value", falls=True),
        "match_expression": r.Switch("condition", jumps="", exhaustive=True),
        "match_conditional_expression match_default_expression": r.Arm(
            "return_expression", values="conditional_expressions", binding=EXISTING
        ),
        "try_statement": r.Try(handlers="#catch_clause", final="#finally_clause"),
        "catch_clause": r.Do(r.Assign("name"), "body"),
        "named_label_statement": r.Labelled("0", goto=True),
        "goto_statement": r.Goto("0"),
        "return_statement exit_statement": r.Return(),
        "throw_expression": r.Throw(),
        "break_statement": r.Break("0"),
        "continue_statement": r.Continue("0"),
    },
)
