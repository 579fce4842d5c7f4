"""C#. Its grammar calls types and members identifiers too, so much of this table steps around them."""

from flowsift.flow import rules as r
from flowsift.flow.walk import LOCAL, Table

_NO_VARIABLES = (
    "string_literal member_binding_expression generic_name qualified_name alias_qualified_name "
    "nullable_type pointer_type tuple_type typeof_expression sizeof_expression default_expression "
    "attribute_list using_directive file_scoped_namespace_declaration delegate_declaration enum_declaration "
    "preproc_if type_pattern"
)
_PARAMETERS = "parameters/#parameter parameters/name"
_STEP = r.When("#++,--,!", {"++ --": r.Update("0"), "!": r.Not()})
_ANYTHING = r"_|var \w+"


TABLE = Table(
    rules={
        # Expressions
        "identifier implicit_parameter": r.Name(blank="_"),
        "member_access_expression": r.Only("expression"),
        "invocation_expression": r.When("function", {"nameof": r.IGNORE}, r.Call(), text=True),
        "argument_list": r.Arguments("argument", lends="?ref/-1", sets="?out/-1"),
        "argument": r.Group("-1"),
        "parenthesized_expression parenthesized_pattern when_clause": r.Group(),
        "conditional_access_expression": r.Do("condition", r.If("", "~", "")),
        "cast_expression": r.Only("value"),
        "as_expression is_expression": r.Only("left"),
        "object_creation_expression": r.Call("", "arguments initializer"),
        "array_type": r.Only("rank"),
        "initializer_expression": r.Each(
            "*", r.When(".", {"assignment_expression": "left/#argument right"}, ".")
        ),
        "anonymous_object_creation_expression": r.Each("*", r.When("+", {"=": r.IGNORE}, ".")),
        "with_initializer": r.Only("*[1:]"),
        _NO_VARIABLES: r.IGNORE,
        "binary_expression": r.When(
            "operator", {"&&": r.And(), "||": r.Or(), "??": r.Do("left", r.If("", "right", ""))}
        ),
        # Bindings
        "variable_declaration": r.Only("#variable_declarator"),
        "variable_declarator": r.Assign("0", "*[1:]", LOCAL),
        "assignment_expression": r.When(
            "operator",
            {"=": r.Assign("left", "right"), "??=": r.Update("left", "right", conditional=True)},
            r.Update("left", "right"),
        ),
        "prefix_unary_expression": _STEP,
        "postfix_unary_expression": r.Has("#!", r.Group(), _STEP),
        "is_pattern_expression": r.Assign("pattern", "expression", LOCAL),
        "query_expression": r.Scope(r.Each("*", r.When(".", {"identifier": r.Assign(".", "", LOCAL)}, "."))),
        "from_clause let_clause": r.Assign("name", "~", LOCAL),
        "join_clause": r.Do(r.Assign("name", "~[0]", LOCAL), "~[1:]"),
        "join_into_clause": r.Assign("name", "", LOCAL),
        # Patterns
        "tuple_expression parenthesized_variable_designation positional_pattern_clause": r.Items(
            stores_first=True
        ),
        "declaration_expression declaration_pattern var_pattern": r.Group("-1", binding=LOCAL),
        "parameter": r.Pattern("name", default="~[-1]"),
        "recursive_pattern list_pattern": r.Group("~ name"),
        "property_pattern_clause slice_pattern and_pattern or_pattern negated_pattern": r.Pattern(),
        "subpattern": r.Group("-1"),
        # Scopes
        "parameter_list": r.Assign("#parameter", "", LOCAL),  # left over from a broken function
        "block": r.Block(unordered=True, hoists="local_function_statement"),
        "declaration_list": r.Block(unordered=True),
        "namespace_declaration": r.Only("body"),
        "class_declaration struct_declaration record_declaration interface_declaration": r.Scope(
            r.Assign("#parameter_list/#parameter", "", LOCAL), "#base_list/*/#argument_list body"
        ),
        "method_declaration constructor_declaration destructor_declaration operator_declaration "
        "conversion_operator_declaration local_function_statement accessor_declaration": r.Function(
            _PARAMETERS, "#constructor_initializer body"
        ),
        "property_declaration event_declaration": r.Do("accessors", r.Function("", "value")),
        "indexer_declaration": r.Function(_PARAMETERS, "accessors value"),
        "lambda_expression": r.Function(f"#implicit_parameter {_PARAMETERS}"),
        "anonymous_method_expression": r.Function(_PARAMETERS, "#block"),
        "using_statement fixed_statement": r.Scope("*"),
        # Control
        "if_statement conditional_expression": r.If(),
        "while_statement": r.Loop(scope=True),
        "do_statement": r.Loop(body_first=True),
        "for_statement": r.Loop(setup="initializer", update="update", scope=True),
        "foreach_statement": r.ForEach("left", "right"),
        "switch_statement": r.Switch("value"),
        "switch_body": r.Scope("*"),
        "switch_section": r.Has(
            "#default",
            r.Arm("*", falls=True),
            r.Arm("!when_clause[1:]", patterns="0", guard="#when_clause", always=_ANYTHING, falls=True),
        ),
        "switch_expression": r.Switch("0", "*[1:]", jumps="", exhaustive=True),
        "switch_expression_arm": r.Arm("-1", patterns="0", guard="#when_clause", always=_ANYTHING),
        "try_statement": r.Try(handlers="#catch_clause", final="#finally_clause"),
        "catch_clause": r.Scope(r.Assign("#catch_declaration/name", "", LOCAL), "!catch_declaration"),
        "labeled_statement": r.Labelled("0", "*[1:]", goto=True),
        "goto_statement": r.Has("#case,default", r.GotoCase("0"), r.Goto("0")),
        "return_statement": r.Return(),
        "yield_statement": r.Has("#break", r.Return()),
        "throw_statement throw_expression": r.Throw(),
        "break_statement": r.Break(),
        "continue_statement": r.Continue(),
    },
)
