from flowsift.flow import rules as r
from flowsift.flow.program import Capture
from flowsift.flow.walk import FUNCTION, LOCAL, Table

_NO_VARIABLES = (
    "scoped_identifier scoped_type_identifier label lifetime type_arguments function_type attribute_item "
    "inner_attribute_item use_declaration extern_crate_declaration macro_definition struct_item enum_item "
    "union_item type_item function_signature_item range_pattern"
)

TABLE = Table(
    value_first=True,
    rules={
        # Expressions. In a pattern, a capital letter marks a variant or a constant.
        "identifier": r.Name(blank="_", constant="[A-Z].*"),
        "self": r.Name(),
        "shorthand_field_identifier": r.Name(use=0),
        "field_expression": r.Only("value"),
        "call_expression": r.Call(stops="process::exit std::process::exit"),
        "arguments": r.Arguments("reference_expression", lends="?mutable_specifier/value"),
        "generic_function": r.When("function", {"field_expression": "function"}, r.IGNORE),
        "macro_invocation": r.When(
            "macro",
            {"panic unreachable todo unimplemented": r.Throw("#token_tree")},
            "#token_tree",
            text=True,
        ),
        "token_tree": r.MacroTokens(
            strings="string_literal raw_string_literal", not_after=". :: '", not_before=":: ! : ="
        ),
        "parenthesized_expression else_clause": r.Group(),
        "binary_expression": r.When("operator", {"&&": r.And(), "||": r.Or()}),
        "unary_expression": r.Has("#!", r.Not()),
        "let_chain": r.And("*"),
        _NO_VARIABLES: r.IGNORE,
        # Bindings
        "let_declaration": r.Assign("pattern", "value", LOCAL, otherwise="alternative"),
        "const_item static_item": r.Assign("name", "value", FUNCTION),
        "let_condition": r.Match("pattern", "value", LOCAL),
        "assignment_expression": r.Assign("left", "right"),
        "compound_assignment_expr": r.Update("left", "right"),
        # Patterns
        "tuple_expression array_expression tuple_pattern slice_pattern": r.Items(),
        "remaining_field_pattern": r.Spread(),
        "mut_pattern ref_pattern reference_pattern": r.Group("-1"),
        "captured_pattern": r.Pattern(),
        "tuple_struct_pattern struct_pattern": r.Pattern("~"),
        "field_pattern": r.Pattern("-1"),
        "parameter": r.Pattern("pattern"),
        "self_parameter": r.Pattern("#self"),
        "or_pattern": r.Alternatives(),
        # Scopes
        "parameters": r.Assign("*", "", LOCAL),  # left over from a broken function
        "expression_statement": r.Has("#;", r.Discard()),
        "block": r.Has("#label", r.Labelled("#label", r.Block()), r.Block()),
        "mod_item impl_item trait_item": r.Only("body"),
        "function_item": r.Function(),
        "closure_expression": r.Has(
            "#move", r.Function(capture=Capture.COPIED), r.Function(capture=Capture.BORROWED)
        ),
        "async_block gen_block": r.Has(
            "#move",
            r.Function("", "#block", capture=Capture.COPIED),
            r.Function("", "#block", capture=Capture.BORROWED),
        ),
        # Control
        "if_expression": r.If(scope="then"),
        "while_expression loop_expression": r.Labelled("#label", r.Loop(scope=True)),
        "for_expression": r.Labelled("#label", r.ForEach("pattern", "value")),
        "match_expression": r.Switch("value", jumps="", exhaustive=True),
        "match_arm": r.Arm("value", patterns="pattern/~ pattern/#_", guard="pattern/condition"),
        "try_expression": r.Do("*", r.If("", r.Return(""), "")),
        "return_expression": r.Return(),
        "break_expression": r.Break("#label", "!label"),
        "continue_expression": r.Continue("#label"),
    },
)
