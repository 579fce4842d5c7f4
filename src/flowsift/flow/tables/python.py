from flowsift.flow import rules as r
from flowsift.flow.program import Origin
from flowsift.flow.walk import FUNCTION, Table

_DEFAULTS = r.Prepare("parameters/*/value")
_AS = r.Assign("alias", "0")
_WITH_ITEM = r.When(
    ".",
    {
        "as_pattern": _AS,
        "parenthesized_expression": r.Each("*", r.Has("alias", _AS, ".")),
        "conditional_expression": r.Has("2/alias", r.Assign("2/alias", "1 0 2/0"), "."),
    },
    ".",
)
_CAPTURE = r"(?!(True|False|None)$)[^\W\d]\w*"

TABLE = Table(
    assignment=FUNCTION,
    value_first=True,
    rules={
        # Expressions
        "identifier": r.Name(),
        "attribute": r.Only("0"),
        "keyword_argument": r.Only("value"),
        "call": r.Call(stops="sys.exit os._exit"),
        "type future_import_statement": r.IGNORE,
        "parenthesized_expression as_pattern_target case_pattern if_clause": r.Group(),
        "boolean_operator": r.When("operator", {"and": r.And()}, r.Or()),
        "not_operator": r.Not(),
        "conditional_expression": r.If("1", "0", "2"),
        "list_comprehension set_comprehension dictionary_comprehension generator_expression": r.Comprehension(
            "body", "~", loop="for_in_clause", target="left", source="right"
        ),
        # Bindings
        "assignment": r.Has("right", r.Assign("left", "right"), r.Declare("left")),
        "augmented_assignment": r.Update("left", "right"),
        "named_expression": r.Assign("name", "value"),
        "with_item": r.Each("value", _WITH_ITEM),
        # The grammar also takes `type(a).b = c` for an alias.
        "type_alias_statement": r.When("left/0", {"identifier generic_type": r.IGNORE}, "right/* left/*"),
        "import_statement import_from_statement": r.Each(
            "name", r.Has("alias", r.Assign("alias"), r.Assign("0"))
        ),
        "delete_statement": r.Unbind("*"),
        "global_statement": r.Outer(Origin.GLOBAL),
        "nonlocal_statement": r.Outer(Origin.ENCLOSING),
        # Patterns
        "tuple list expression_list pattern_list tuple_pattern list_pattern": r.Items(),
        "list_splat list_splat_pattern dictionary_splat_pattern splat_pattern": r.Spread(),
        "typed_parameter": r.Pattern("0"),
        "default_parameter typed_default_parameter": r.Pattern("name", default="value"),
        "dotted_name": r.Has("1", "0", r.Group()),
        "as_pattern": r.Group(),
        "class_pattern": r.Pattern("*[1:]", keys="0"),
        "keyword_pattern": r.Pattern("*[1:]"),
        "dict_pattern": r.Pattern("value #splat_pattern", keys="key"),
        "union_pattern": r.Alternatives(),
        # Scopes
        "parameters": r.Assign("*"),  # left over from a broken function
        "module block": r.Block(scope=False),
        "function_definition": r.Do(_DEFAULTS, r.Assign("name"), r.Function()),
        "lambda": r.Do(_DEFAULTS, r.Function()),
        "class_definition": r.Do("superclasses", r.Scope("body", private=True), r.Assign("name")),
        # Control
        "if_statement elif_clause": r.If(),
        "assert_statement": r.When("0", {"false": r.Throw()}, r.If("0", r.Throw("*[1:]"), "", negated=True)),
        "while_statement": r.Loop(otherwise="alternative"),
        "for_statement": r.ForEach("left", "right", otherwise="alternative", binding=FUNCTION),
        "match_statement": r.Switch("subject", "body/*", jumps=""),
        "case_clause": r.Arm(
            "consequence", patterns="#case_pattern", guard="guard", always=_CAPTURE, binding=FUNCTION
        ),
        "try_statement": r.Try(handlers="#except_clause", otherwise="#else_clause", final="#finally_clause"),
        "except_clause": r.Has(
            "value/alias",
            r.Do("value/0", r.Assign("value/alias"), "#block", r.Unbind("value/alias", reads=False)),
        ),
        "return_statement": r.Return(),
        "raise_statement": r.Throw(),
        "break_statement": r.Break(),
        "continue_statement": r.Continue(),
    },
)
