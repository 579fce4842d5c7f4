"""One vocabulary for all languages: what kinds of syntax do, and what library functions mean."""

from functools import lru_cache

from flowsift.syntax.words import split_words


def _inverted(groups: dict[str, str]) -> dict[str, str]:
    return {member: meaning for meaning, members in groups.items() for member in members.split()}


# By node type. The grammars seldom use one name for two things, so they share a table.
ROLES = _inverted(
    {
        "ignore": "comment line_comment block_comment modifiers modifier decorator attribute_list "
        "attribute_item type type_annotation type_arguments type_argument_list type_parameters generic_type "
        "type_identifier generic_name array_type throws import_statement import_from_statement "
        "import_declaration package_declaration using_directive use_declaration preproc_include "
        "package_clause pass_statement namespace_use_declaration using_declaration",
        "name": "identifier variable_name instance_variable global_variable class_variable constant name "
        "shorthand_property_identifier",
        "number": "integer float number number_literal int_literal float_literal integer_literal "
        "real_literal decimal_integer_literal hex_integer_literal octal_integer_literal "
        "binary_integer_literal decimal_floating_point_literal",
        "constant": "true false boolean boolean_literal none null nil null_literal undefined nullptr",
        "member": "attribute field_access member_expression selector_expression field_expression "
        "member_access_expression scoped_identifier qualified_identifier scope_resolution "
        "nullsafe_member_access_expression class_constant_access_expression method_reference",
        "index": "subscript array_access subscript_expression index_expression element_access_expression "
        "element_reference",
        "call": "call call_expression method_invocation invocation_expression function_call_expression "
        "member_call_expression nullsafe_member_call_expression scoped_call_expression macro_invocation "
        "object_creation_expression new_expression",
        "binary": "binary binary_operator boolean_operator comparison_operator binary_expression",
        "unary": "unary unary_operator not_operator unary_expression unary_op_expression update_expression "
        "inc_statement dec_statement prefix_unary_expression postfix_unary_expression",
        "assign": "assignment assignment_expression assignment_statement augmented_assignment "
        "augmented_assignment_expression operator_assignment compound_assignment_expr short_var_declaration "
        "variable_declarator init_declarator let_declaration var_spec named_expression",
        "branch": "if if_statement if_expression elif_clause else_if_clause elsif unless if_modifier "
        "unless_modifier conditional conditional_expression ternary_expression",
        "loop": "for for_statement for_expression for_in_statement enhanced_for_statement foreach_statement "
        "for_range_loop while while_statement while_expression while_modifier until until_modifier "
        "do_statement loop_expression",
        "comprehension": "list_comprehension set_comprehension dictionary_comprehension generator_expression",
    }
)
# Syntax that is one operation on whatever it holds.
LABELS = _inverted(
    {
        "return": "return return_statement return_expression",
        "yield": "yield yield_expression",
        "break": "break break_statement break_expression",
        "continue": "next continue_statement continue_expression",
        "throw": "raise_statement throw_statement throw_expression assert_statement",
        "catch": "except_clause catch_clause rescue",
        "case": "when case_clause switch_label switch_case case_statement expression_case switch_section "
        "match_arm",
        "list": "list array array_creation_expression array_initializer initializer_list array_expression "
        "implicit_array_creation_expression string_array",
        "map": "dictionary hash object",
        "slice": "slice slice_expression",
        "range": "range range_expression",
        "isinstance": "instanceof_expression is_expression type_assertion_expression",
    }
)
LAMBDAS = frozenset("lambda lambda_expression arrow_function function_expression closure_expression".split())
ITERATING = frozenset({"each", "transform", "filter"})
# A test and its negation are the same operation, since branches can be swapped.
OPERATORS = _inverted(
    {
        "<": "< > <= >=",
        "==": "== != === !== <> is isnot",
        "and": "and && or || ??",
        "in": "in notin",
        "/": "/ //",
        ">>": ">> >>>",
        "+": "+ .",
        "pow": "**",
        "compare": "<=>",
        "isinstance": "instanceof",
    }
)
COMMUTATIVE = frozenset("+ * == < and & | ^ min max gcd".split())
CONSTANTS = _inverted({"null": "none null nil undefined nullptr"})

# By a function's name, in lower case and without underscores. "" hands its operand on as it is.
_MEANINGS = _inverted(
    {
        "": "int long float double str string tuple toi tof tos toa tosym parseint parselong parsedouble "
        "parsefloat parse atoi itoa intval strval valueof tostring tochararray chars toarray aslist tolist "
        "intvalue longvalue doublevalue stream collect boxed iter intoiter unwrap clone dup copy decode "
        "encode chomp chop strip rstrip lstrip trim trimspace getasint asstr toowned into flush close "
        "setrecursionlimit number biginteger bigdecimal arraylist linkedlist vector",
        "read": "input rawinput gets readline readlines read next nextint nextlong nextdouble nextline "
        "nexttoken nextchar nextbiginteger readint readlong readdouble readstring readtoken scanf scan "
        "getline fgets nextintarray nextlongarray",
        "stream": "scanner bufferedreader inputstreamreader stringtokenizer filereader fileinputstream "
        "printwriter filewriter bufferedwriter outputstreamwriter printstream fileoutputstream",
        "more": "hasnext hasnextint hasnextline hasmoretokens",
        "print": "print println printf puts p writeline echo",
        "format": "format sprintf",
        "len": "len length size strlen sizeof",
        "index": "get charat at fetch getordefault elementat",
        "store": "put set setcharat",
        "append": "append push add pushback addlast offer appendleft unshift addfirst arraypush heappush "
        "emplaceback enqueue",
        "extend": "extend addall concat addrange arraymerge",
        "pop": "pop poll shift popleft pollfirst polllast removefirst removelast heappop arraypop popback "
        "popfront dequeue",
        "remove": "remove delete erase discard deleteat unset",
        "in": "contains containskey includes include has haskey key member inarray arraykeyexists",
        "find": "indexof index find strpos findindex",
        "==": "equals eql equal strcmp",
        "compare": "compareto compare cmp",
        "sort": "sort sorted sortby orderby ints usort",
        "reverse": "reverse reversed rev arrayreverse strrev reverseorder",
        "slice": "substring substr slice sublist copyofrange arrayslice take drop",
        "split": "split explode fields",
        "join": "join implode",
        "replace": "replace replaceall gsub tr strreplace",
        "lower": "lower tolower tolowercase downcase strtolower",
        "upper": "upper toupper touppercase upcase strtoupper",
        "startswith": "startswith startwith hasprefix strstartswith",
        "endswith": "endswith endwith hassuffix strendswith",
        "empty": "isempty empty",
        "abs": "abs fabs",
        "min": "min minby fmin",
        "max": "max maxby fmax",
        "pow": "pow power modpow",
        "sqrt": "sqrt isqrt hypot",
        "*": "multiply",
        "-": "subtract",
        "/": "divide div",
        "%": "mod remainder modulo",
        "sum": "sum arraysum",
        "fold": "reduce inject fold accumulate",
        "range": "range xrange times upto downto step rangeclosed",
        "each": "each foreach eachwithindex withindex enumerate eachchar items entryset entries loop",
        "transform": "map maptoint maptolong arraymap",
        "filter": "filter select where reject arrayfilter",
        "keys": "keys keyset arraykeys",
        "list": "list array zeros ones full fill make vec stringbuilder stringbuffer",
        "map": "dict hash hashmap treemap defaultdict counter dictionary linkedhashmap tally groupby",
        "unique": "uniq unique hashset treeset distinct toset frozenset",
        "queue": "deque arraydeque queue stack priorityqueue heapify",
        "isinstance": "isinstance isa kindof",
        "throw": "raise fail panic",
        "return": "exit quit",
    }
)
# Receivers that only say where a function lives.
NAMESPACES = frozenset(
    "self this cls math np numpy sys os fmt console stdin stdout strings strconv std itertools".split()
)


@lru_cache(maxsize=100_000)
def meaning(name: str) -> str:
    plain = "".join(split_words(name))
    return _MEANINGS.get(plain, plain)
