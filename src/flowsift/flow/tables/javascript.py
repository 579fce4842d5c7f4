"""JavaScript, TypeScript and TSX."""

from flowsift.flow import rules as r
from flowsift.flow.walk import EXISTING, FUNCTION, LOCAL, Table

_NO_VARIABLES = (
    "string regex jsx_closing_element jsx_namespace_name type_annotation type_arguments type_parameters "
    "type_alias_declaration interface_declaration ambient_declaration function_signature method_signature "
    "abstract_method_signature index_signature implements_clause"
)
_HOISTED = "function_declaration generator_function_declaration import_statement"
_FUNCTION = r.Function("parameter parameters/*")
_CLASS = "decorator #class_heritage body"

TABLE = Table(
    rules={
        # Expressions
        "identifier shorthand_property_identifier shorthand_property_identifier_pattern": r.Name(),
        "type_identifier": r.Name(use=0),
        "member_expression": r.Only("0"),
        "call_expression": r.Call(stops="process.exit"),
        "new_expression": r.Call(),
        "parenthesized_expression sequence_expression else_clause non_null_expression": r.Group(),
        "as_expression satisfies_expression": r.Group("0"),
        "binary_expression": r.When(
            "operator", {"&&": r.And(), "||": r.Or(), "??": r.Do("left", r.If("", "right", ""))}
        ),
        "unary_expression": r.When("operator", {"!": r.Not()}),
        "jsx_opening_element jsx_self_closing_element": r.When(
            "name", {"identifier": r.Do(r.Mention("name", only="[^a-z].*"), "attribute")}
        ),
        _NO_VARIABLES: r.IGNORE,
        # Bindings
        "lexical_declaration using_declaration": r.Each(
            "#variable_declarator", r.Assign("name", "value", LOCAL)
        ),
        "variable_declarator": r.Has(
            "value", r.Assign("name", "value", FUNCTION), r.Declare("name", defines=True)
        ),
        "assignment_expression": r.Has("#using", r.Assign("left", "right", LOCAL), r.Assign("left", "right")),
        "augmented_assignment_expression": r.When(
            "operator",
            {"&&= ||= ??=": r.Update("left", "right", conditional=True)},
            r.Update("left", "right"),
        ),
        "update_expression": r.Update("argument"),
        "import_statement": r.Assign("#import_clause,import_require_clause", "", LOCAL),
        "export_statement": r.Has("source", r.IGNORE),
        "export_specifier": r.Only("name"),
        # Patterns
        "array array_pattern": r.Items(),
        "rest_pattern spread_element": r.Spread(),
        "object_pattern import_clause import_require_clause named_imports namespace_import": r.Pattern(),
        "import_specifier": r.Pattern("-1"),
        "pair_pattern": r.Pattern("value", keys="key"),
        "assignment_pattern object_assignment_pattern": r.Pattern("left", default="right"),
        "required_parameter optional_parameter": r.Pattern("pattern", default="value"),
        # Scopes
        "formal_parameters": r.Assign("*", "", LOCAL),  # left over from a broken function
        "program": r.Block(scope=False, hoists=_HOISTED),
        "statement_block": r.Block(unordered=True, hoists=_HOISTED),
        "function_declaration generator_function_declaration": r.Do(r.Assign("name", "", LOCAL), _FUNCTION),
        "function_expression generator_function": r.Has(
            "name", r.Scope(r.Assign("name", "", LOCAL), _FUNCTION), _FUNCTION
        ),
        "arrow_function": _FUNCTION,
        "method_definition": r.Do("decorator name", _FUNCTION),
        "class_body": r.Block(scope=False),
        "class_declaration abstract_class_declaration enum_declaration": r.Do(
            r.Assign("name", "", LOCAL), _CLASS
        ),
        "class": r.Scope(r.Assign("name", "", LOCAL), _CLASS),
        "field_definition public_field_definition": r.Do("decorator property name", r.Function("", "value")),
        "class_static_block internal_module module": r.Only("body"),
        # Control
        "if_statement ternary_expression": r.If(),
        "while_statement": r.Loop(),
        "do_statement": r.Loop(body_first=True),
        "for_statement": r.Loop(setup="initializer", update="increment", scope=True),
        "for_in_statement": r.Has(
            "kind",
            r.When(
                "kind",
                {"var": r.ForEach("left", "right", binding=FUNCTION)},
                r.ForEach("left", "right"),
            ),
            r.ForEach("left", "right", binding=EXISTING),
        ),
        "switch_statement": r.Switch("value"),
        "switch_body": r.Scope("*", unordered=True),
        "switch_case switch_default": r.Arm("body", values="value", falls=True),
        "try_statement": r.Try(handlers="handler", final="finalizer"),
        "catch_clause": r.Scope(r.Assign("parameter", "", LOCAL), "body"),
        "labeled_statement": r.Labelled("label", "body"),
        "return_statement": r.Return(),
        "throw_statement": r.Throw(),
        "break_statement": r.Break("label"),
        "continue_statement": r.Continue("label"),
    },
)
