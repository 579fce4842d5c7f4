"""Translation pairs made by rule from Java, for what the human translations lack.

Nearly all of those are public, none has a lambda, and four in five rename or rewrite something. These pairs
teach a model to leave unfamiliar code alone. A method is passed over if its translation needs types.
"""

from collections.abc import Iterator

from tree_sitter import Node

from flowsift.model.generation.jobs import Job
from flowsift.syntax import Parsed, parse
from flowsift.tasks.generation.counterparts import counterparts
from flowsift.tasks.generation.fidelity import differences
from flowsift.tasks.generation.lines import Change, flatten, nodes_of, replaced
from flowsift.training.generation.pairs import Pair

_RENAMED = dict(
    entry.split(":")
    for entry in """
    boolean:bool String:string Object:object Integer:int Long:long Double:double Character:char Boolean:bool
    instanceof:is super:base ->:=> hashCode:GetHashCode getClass:GetType toLowerCase:ToLower
    toUpperCase:ToUpper parseInt:Parse parseLong:Parse addAll:AddRange ceil:Ceiling MAX_VALUE:MaxValue
    MIN_VALUE:MinValue List:IList ArrayList:List Map:IDictionary HashMap:Dictionary Set:ISet
    Collection:ICollection Iterable:IEnumerable Comparator:IComparer RuntimeException:Exception
    Throwable:Exception IllegalArgumentException:ArgumentException NumberFormatException:FormatException
    IllegalStateException:InvalidOperationException NullPointerException:ArgumentNullException
    UnsupportedOperationException:NotSupportedException IndexOutOfBoundsException:IndexOutOfRangeException
    """.split()
)
_PROPERTIES = {
    "size": "Count",
    "length": "Length",
    "getMessage": "Message",
    "getKey": "Key",
    "keySet": "Keys",
}
_BEYOND_RULES = frozenset(
    "class_body method_reference wildcard labeled_statement assert_statement resource_specification "
    "type_bound >>> >>>= switch_rule local_class_declaration ERROR".split()
)


def mirror(code: str) -> list[Pair]:
    """A pair each way, or none."""
    java = parse(flatten(parse(code, "java")), "java")
    nodes = list(nodes_of(java.root))
    if (  # in ASCII and without a frame, the tree's bytes are the code's characters
        java.has_errors
        or not java.code.isascii()
        or java.frame.before
        or any(_needs_types(java, node) for node in nodes)
    ):
        return []
    # C# has no trace of these, so the way back cannot ask for them.
    dropped = [change for node in nodes for change in _dropped(java, node)]
    csharp = replaced(java.code, dropped + [change for node in nodes for change in _changes(java, node)])
    if parse(csharp, "c_sharp").has_errors or differences(java.code, csharp, Job.TO_CSHARP):
        return []
    plain = replaced(java.code, dropped)
    return [Pair(java.code, csharp, Job.TO_CSHARP, made=True), Pair(csharp, plain, Job.TO_JAVA, made=True)]


def _needs_types(java: Parsed, node: Node) -> bool:
    if node.type in ("identifier", "type_identifier"):
        name = java.text(node)
        is_library = name[0].isupper() or (node.next_sibling and node.next_sibling.type == "argument_list")
        return bool(is_library) and name in counterparts(Job.TO_CSHARP) and name not in _RENAMED | _PROPERTIES
    return node.type in _BEYOND_RULES or (node.type == "type_arguments" and not node.named_child_count)


def _dropped(java: Parsed, node: Node) -> Iterator[Change]:
    if node.type == "final":
        yield node.start_byte, node.end_byte + 1, ""
    elif node.type == "throws" and node.is_named:
        yield node.start_byte - (java.code[node.start_byte - 1] == " "), node.end_byte, ""


def _changes(java: Parsed, node: Node) -> Iterator[Change]:
    start, end, text = node.start_byte, node.end_byte, java.text(node)
    parent, after = node.parent.type if node.parent else "", node.next_sibling
    if node.type == "modifiers" and parent == "method_declaration":
        words = text.split()
        if "@Override" in words:
            yield start, start + len("@Override "), ""
        if "@Override" in words or {"private", "static", "final"}.isdisjoint(words):
            yield end, end, " override" if "@Override" in words else " virtual"
    elif node.type == "type_parameters" and (name := node.parent and node.parent.child_by_field_name("name")):
        yield start, end + 1, ""
        yield name.end_byte, name.end_byte, text
    elif node.type == "class_literal":
        yield start, start, "typeof("
        yield end - len(".class"), end, ")"
    elif node.type == "spread_parameter" and (dots := java.code.find("...", start)):
        yield start, start, "params "
        yield dots, dots + 3, "[]"
    elif parent == "enhanced_for_statement" and text in ("for", ":"):
        yield start, end, "foreach" if text == "for" else "in" if java.code[start - 1] == " " else " in"
    elif parent == "synchronized_statement" and text == "synchronized":
        yield start, end, "lock"
    elif text == "{" and parent in ("block", "switch_block") and java.code[start - 1] == " ":
        yield start - 1, start, ""
    elif node.type == "identifier" and after and after.type in ("argument_list", "formal_parameters"):
        if text in _PROPERTIES and java.text(after) == "()" and java.code[start - 1] == ".":
            yield start, after.end_byte, _PROPERTIES[text]
        else:
            yield start, end, _RENAMED.get(text, text[0].upper() + text[1:])
    elif text == "length" and parent == "field_access":
        yield start, end, "Length"
    elif text in _RENAMED and not node.child_count:
        yield start, end, _RENAMED[text]
