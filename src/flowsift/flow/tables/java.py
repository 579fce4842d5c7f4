from flowsift.flow import rules as r
from flowsift.flow.walk import LOCAL, Table

_NO_VARIABLES = (
    "modifiers annotation marker_annotation import_declaration package_declaration module_declaration "
    "annotation_type_declaration receiver_parameter"
)
_STATEMENT_PARENTS = (
    "program block constructor_body switch_block_statement_group labeled_statement expression_statement "
    "if_statement while_statement do_statement for_statement enhanced_for_statement"
)


def _arm(*, falls: bool) -> r.Arm:
    return r.Arm(
        "!switch_label",
        values="#switch_label/!pattern,guard",
        patterns="#switch_label/#pattern",
        guard="#switch_label/#guard/*",
        always="default",
        falls=falls,
    )


TABLE = Table(
    rules={
        # Expressions
        "identifier": r.Name(),
        "field_access": r.Only("0"),
        "method_invocation": r.Call("", "object arguments"),
        "method_reference": r.Only("0"),
        _NO_VARIABLES: r.IGNORE,
        "parenthesized_expression pattern": r.Group(),
        "binary_expression": r.When("operator", {"&&": r.And(), "||": r.Or()}),
        "unary_expression": r.When("operator", {"!": r.Not()}),
        # Bindings
        "variable_declarator": r.Assign("name", "value", LOCAL),
        "resource": r.Has("name", r.Assign("name", "value", LOCAL)),
        "assignment_expression": r.When(
            "operator", {"=": r.Assign("left", "right")}, r.Update("left", "right")
        ),
        "update_expression": r.Update("0"),
        "instanceof_expression": r.Match("name pattern", "left", LOCAL),
        # Patterns
        "formal_parameter catch_formal_parameter": r.Pattern("name"),
        "spread_parameter": r.Pattern("#variable_declarator/name"),
        "type_pattern record_pattern_component": r.Pattern("-1"),
        "record_pattern": r.Pattern("#record_pattern_body/*"),
        # Scopes
        "formal_parameters": r.Assign("*", "", LOCAL),  # left over from a broken function
        "block constructor_body": r.Block(),
        "class_body interface_body enum_body": r.Block(unordered=True),
        "class_declaration interface_declaration enum_declaration": r.Only("body"),
        "record_declaration": r.Scope(r.Assign("parameters/*", "", LOCAL), "body"),
        "enum_constant": r.Only("arguments body"),
        "method_declaration constructor_declaration compact_constructor_declaration": r.Function(),
        "lambda_expression": r.When("parameters", {"identifier": r.Function("parameters")}, r.Function()),
        # Control
        "if_statement": r.When(
            "condition/0", {"instanceof_expression": r.Has("alternative", r.If(), r.If(scope="then"))}, r.If()
        ),
        "ternary_expression": r.If(),
        "assert_statement": r.If("", r.If("0", r.Throw("*[1:]"), "", negated=True), ""),
        "while_statement": r.Loop(),
        "do_statement": r.Loop(body_first=True),
        "for_statement": r.Loop(setup="init", update="update", scope=True),
        "enhanced_for_statement": r.ForEach("name", "value"),
        "switch_expression": r.When(
            "..",
            {
                _STATEMENT_PARENTS: r.Has(
                    "body/*/#switch_label/#pattern",
                    r.Switch("condition", exhaustive=True),
                    r.Switch("condition"),
                )
            },
            r.Switch("condition", jumps="yield", exhaustive=True),
        ),
        "switch_block": r.Scope("*"),
        "switch_block_statement_group": _arm(falls=True),
        "switch_rule": _arm(falls=False),
        "try_statement try_with_resources_statement": r.Try(
            r.Scope("resources body"), handlers="#catch_clause", final="#finally_clause"
        ),
        "catch_clause": r.Scope(r.Assign("#catch_formal_parameter", "", LOCAL), "body"),
        "labeled_statement": r.Labelled("0", "*[1:]"),
        "return_statement": r.Return(),
        "throw_statement": r.Throw(),
        "break_statement": r.Break("0"),
        "continue_statement": r.Continue("0"),
        "yield_statement": r.Break(value="*", to="yield"),
    },
)
