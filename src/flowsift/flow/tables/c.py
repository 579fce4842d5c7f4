"""C and C++. Macros are not expanded, and each branch of an `#if` is taken as possible."""

from flowsift.flow import rules as r
from flowsift.flow.program import Capture
from flowsift.flow.walk import LOCAL, STATIC, Table

_NO_VARIABLES = (
    "qualified_identifier template_function type_descriptor type_definition enum_specifier "
    "using_declaration alias_declaration template_parameter_list attribute_specifier attribute_declaration "
    "friend_declaration concept_definition requires_clause preproc_def preproc_function_def preproc_include"
)
_PARAMETERS = "declarator/>parameter_list/*"
_NAMED = "captures/#identifier"

TABLE = Table(
    rules={
        # Expressions
        "identifier": r.Name(),
        "field_identifier": r.Name(use=0),
        "field_expression": r.Only("argument"),
        "call_expression": r.Call(stops="exit _exit abort longjmp std::exit std::abort std::terminate"),
        "argument_list": r.Arguments("pointer_expression", lends="?&/argument"),
        "parenthesized_expression comma_expression condition_clause else_clause": r.Group(),
        "binary_expression": r.When("operator", {"&& and": r.And(), "|| or": r.Or(), ">>": r.Extract()}),
        "unary_expression": r.When("operator", {"! not": r.Not()}),
        _NO_VARIABLES: r.IGNORE,
        # Bindings
        "declaration field_declaration": r.When(
            "#storage_class_specifier",
            {"static": r.Assign("declarator", "value default_value", STATIC), "extern": r.IGNORE},
            r.Do("type", r.Assign("declarator", "value default_value", LOCAL)),
            text=True,
        ),
        "assignment_expression": r.When(
            "operator", {"=": r.Assign("left", "right")}, r.Update("left", "right")
        ),
        "update_expression": r.Update("argument"),
        # Patterns
        "init_declarator": r.Pattern("declarator", value="value"),
        "pointer_declarator parameter_declaration variadic_parameter_declaration": r.Pattern("declarator"),
        "optional_parameter_declaration": r.Pattern("declarator", default="default_value"),
        "array_declarator": r.Pattern("declarator", keys="size"),
        "reference_declarator parenthesized_declarator variadic_declarator attributed_declarator "
        "structured_binding_declarator": r.Pattern(),
        # A pointer to a function; `T x(a);`, which reads like a prototype; or a prototype.
        "function_declarator": r.When(
            "declarator",
            {
                "parenthesized_declarator": r.Pattern("declarator"),
                "identifier": r.Has(
                    "parameters/*/declarator parameters/*/#primitive_type",
                    r.IGNORE,
                    r.Has(
                        "parameters/*",
                        r.Pattern("declarator", value=r.Mention("parameters/*/type")),
                        r.IGNORE,
                    ),
                ),
            },
            r.IGNORE,
        ),
        # Scopes
        "compound_statement": r.Block(),
        "field_declaration_list": r.Block(unordered=True),
        "function_definition": r.Function(
            _PARAMETERS, "#field_initializer_list,compound_statement,try_statement"
        ),
        "lambda_expression": r.Scope(
            r.Each("captures/#lambda_capture_initializer", r.Assign("left", "right", LOCAL)),
            r.Has(
                "captures/#lambda_default_capture/#&",
                r.Function(_PARAMETERS, listed=_NAMED),
                r.Function(_PARAMETERS, listed=_NAMED, capture=Capture.COPIED),
            ),
        ),
        # Control
        "if_statement": r.If(scope="both"),
        "conditional_expression": r.If(),
        "preproc_if preproc_ifdef preproc_elif preproc_elifdef": r.If("", r.Block("~", scope=False)),
        "while_statement": r.Loop(scope=True),
        "do_statement": r.Loop(body_first=True),
        "for_statement": r.Loop(setup="initializer", update="update", scope=True),
        "for_range_loop": r.Scope("initializer", r.ForEach("declarator", "right")),
        "switch_statement": r.Scope(r.Switch("condition")),
        "case_statement": r.Arm("~", values="value", falls=True),
        "try_statement": r.Try("#field_initializer_list body", handlers="#catch_clause"),
        "seh_try_statement": r.Try(handlers="#seh_except_clause", final="#seh_finally_clause"),
        "catch_clause": r.Scope(r.Assign("parameters/*", "", LOCAL), "body"),
        "labeled_statement": r.Labelled("label", "~", goto=True),
        "goto_statement": r.Goto("label"),
        "return_statement co_return_statement": r.Return(),
        "throw_statement": r.Throw(),
        "break_statement": r.Break(),
        "continue_statement": r.Continue(),
    },
)
