from flowsift.flow import rules as r
from flowsift.flow.program import Capture
from flowsift.flow.walk import EXISTING, LOCAL, Table

_PARAMETERS = "receiver/* parameters/* result/#parameter_declaration"
_SET = r.Has("#:=", r.Assign("left", "right", LOCAL), r.Assign("left", "right"))
_CASES = "#expression_case,type_case,communication_case,default_case"

TABLE = Table(
    rules={
        # Expressions
        "identifier": r.Name(blank="_"),
        "selector_expression": r.Only("0"),
        "call_expression": r.Call(stops="panic os.Exit log.Fatal log.Fatalf log.Fatalln"),
        "argument_list": r.Arguments("unary_expression", lends="?&/operand"),
        "parenthesized_expression": r.Group(),
        "binary_expression": r.When("operator", {"&&": r.And(), "||": r.Or()}),
        "unary_expression": r.When("operator", {"!": r.Not()}),
        # A bare key names a field, except in a map.
        "composite_literal": r.When("type", {"map_type": "body/*/*"}, "body"),
        "keyed_element": r.When("key/0", {"identifier": "value"}),
        "type_declaration import_declaration function_type interface_type struct_type": r.IGNORE,
        "interpreted_string_literal": r.IGNORE,
        # Bindings
        "short_var_declaration": r.Assign("left", "right", LOCAL),
        "var_spec const_spec": r.Assign("name", "value", LOCAL),
        "assignment_statement": r.When(
            "operator", {"=": r.Assign("left", "right")}, r.Update("left", "right")
        ),
        "receive_statement": _SET,
        "inc_statement dec_statement": r.Update("0"),
        # Patterns
        "expression_list": r.Items(stores_first=True),
        "parameter_declaration variadic_parameter_declaration": r.Pattern("name"),
        # Scopes
        "parameter_list": r.Assign("*", "", LOCAL),  # left over from a broken function
        "block": r.Block(),
        "statement_list": r.Block(scope=False),
        "function_declaration method_declaration func_literal": r.Function(_PARAMETERS),
        "defer_statement": r.When(
            "0/function",
            {
                "func_literal": r.Do(
                    "0/arguments",
                    r.Defer(r.Each("0/function", r.Function(_PARAMETERS, capture=Capture.DEFERRED))),
                )
            },
            "0/*",
        ),
        # Control
        "if_statement": r.If(setup="initializer"),
        "for_statement": r.When(
            "0",
            {
                "for_clause": r.Loop("0/condition", setup="0/initializer", update="0/update", scope=True),
                "range_clause": r.Has(
                    "0/#:=",
                    r.ForEach("0/left", "0/right"),
                    r.ForEach("0/left", "0/right", binding=EXISTING),
                ),
            },
            r.Loop("~"),
        ),
        "expression_switch_statement type_switch_statement": r.Scope(
            "initializer", r.Switch("value", _CASES, alias="alias")
        ),
        "select_statement": r.Switch("", _CASES, exhaustive=True),
        "expression_case type_case communication_case default_case": r.Arm(
            "#statement_list/*", values="value type", patterns="communication"
        ),
        "fallthrough_statement": r.Fallthrough(),
        "labeled_statement": r.Labelled("label", "~", goto=True),
        "goto_statement": r.Goto("0"),
        "return_statement": r.Return(),
        "break_statement": r.Break("0"),
        "continue_statement": r.Continue("0"),
    },
)
