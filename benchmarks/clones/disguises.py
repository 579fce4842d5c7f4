"""Ways to disguise a copy of a function. Apart from renaming, the model was trained on none of them."""

import re
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from tree_sitter import Node

from flowsift import data_flow
from flowsift.syntax import Parsed, functions, parse


class Dialect(NamedTuple):
    """Templates. A line break in one is followed by the statement's own indentation."""

    log: str
    guard: str
    temporary: str
    negation: str
    wrapped: str
    sigil: str = ""


_BRACED = "if ({condition}) {{\n    {statement}\n}}"
DIALECTS = {
    "python": Dialect(
        'logger.debug("{word} is %s", {name})', "if {name} is None:\n    raise ValueError('no {word}')",
        "{name} = {value}", "not ({})", "if {condition}:\n    {statement}",
    ),
    "java": Dialect(
        'LOG.fine("{word} is " + {name});',
        'if ({name} == null) throw new IllegalStateException("no {word}");',
        "var {name} = {value};", "!({})", _BRACED,
    ),
    "javascript": Dialect(
        'console.debug("{word} is", {name});', 'if ({name} === undefined) throw new Error("no {word}");',
        "const {name} = {value};", "!({})", _BRACED,
    ),
    "go": Dialect(
        'log.Printf("{word} is %v", {name})', 'if {name} == nil {{\n\tpanic("no {word}")\n}}',
        "{name} := {value}", "!({})", "if {condition} {{\n\t{statement}\n}}",
    ),
    "ruby": Dialect(
        'logger.debug("{word} is", {name})', 'raise ArgumentError, "no {word}" if {name}.nil?',
        "{name} = {value}", "!({})", "if {condition}\n  {statement}\nend",
    ),
    "php": Dialect(
        'error_log("{word} is " . {name});', 'if ({name} === null) throw new LogicException("no {word}");',
        "{name} = {value};", "!({})", _BRACED, "$",
    ),
}  # fmt: skip
WORDS = (
    "entry record piece total current outcome source target cursor holder payload subject amount spot marker "
    "bucket sample origin chosen pending latest former other given found scratch state figure thing extra"
).split()

_BLOCKS = frozenset("block statement_block statement_list compound_statement body_statement then do".split())
_CALLS = frozenset(
    "call call_expression method_invocation function_call_expression member_call_expression "
    "scoped_call_expression".split()
)
_LAZY = re.compile(
    r"lambda|arrow|function_expression|func_literal|comprehension|generator|conditional|ternary"
)
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!=", "===": "===", "!==": "!=="}
_ALTERED = {"<": "<=", ">": ">=", "<=": "<", ">=": ">", "==": "!=", "!=": "==", "+": "-", "-": "+"}


class Change(NamedTuple):
    start: int
    end: int
    text: str


class Site:
    """A function, and the places at which it can be changed."""

    def __init__(self, code: str, language: str, random: Random) -> None:
        self.parsed: Parsed = parse(code, language)
        self.code, self.dialect, self.random = code, DIALECTS[language], random
        self.nodes = [functions(self.parsed)[0].node.child_by_field_name("body")]
        for node in self.nodes:
            if node.type not in self.parsed.language.strings:
                self.nodes += node.named_children
        self.statements = [node for node in self.nodes[1:] if self._is_statement(node)]

    def text(self, node: Node) -> str:
        return self.parsed.text(node)

    def fresh_name(self) -> str:
        return self.dialect.sigil + "_".join(self.random.sample(WORDS, 2))

    def indented(self, text: str, statement: Node) -> str:
        start = self.parsed.span(statement).start
        return text.replace("\n", "\n" + self.code[self.code.rfind("\n", 0, start) + 1 : start])

    def replacing(self, node: Node, text: str) -> Change:
        return Change(*self.parsed.span(node), text)

    def _is_statement(self, node: Node) -> bool:
        start = self.parsed.span(node).start
        starts_line = not self.code[self.code.rfind("\n", 0, start) + 1 : start].strip()
        is_other = node.type in _BLOCKS or node.type in ("rescue", "ensure", "else") or "comment" in node.type
        is_docstring = [child.type for child in node.children] == ["string"]
        return node.parent.type in _BLOCKS and starts_line and not is_other and not is_docstring


Disguise = Callable[[Site], Iterator[Change]]


def new_statements(site: Site) -> Iterator[Change]:
    """A log line or a guard."""
    names = [node.name for node in data_flow(site.code, site.parsed.language).nodes] or [site.fresh_name()]
    for statement in site.statements:
        template = site.random.choice([site.dialect.log, site.dialect.guard])
        added = template.format(name=site.random.choice(names), word=site.random.choice(WORDS))
        yield site.replacing(statement, site.indented(added + "\n", statement) + site.text(statement))


def new_conditions(site: Site) -> Iterator[Change]:
    for statement in site.statements:
        if "\n" not in (text := site.text(statement)):
            wrapped = site.dialect.wrapped.format(condition=site.fresh_name(), statement=text)
            yield site.replacing(statement, site.indented(wrapped, statement))


def other_operators(site: Site) -> Iterator[Change]:
    for node in site.nodes:
        if node.child_count == 3 and (symbol := node.children[1]).type in _ALTERED:
            yield site.replacing(symbol, _ALTERED[symbol.type])


def new_arguments(site: Site) -> Iterator[Change]:
    for node in site.nodes:
        if node.type in ("arguments", "argument_list") and node.named_child_count:
            first = node.named_children[0]
            yield site.replacing(first, f"{site.fresh_name()}, {site.text(first)}")


def other_literals(site: Site) -> Iterator[Change]:
    for node in site.nodes:
        if (text := site.text(node)).isdecimal():
            yield site.replacing(node, str(int(text) + 3))
        elif node.type in site.parsed.language.strings and re.fullmatch(r"(['\"])[\w .:-]{2,}\1", text):
            yield site.replacing(node, text[0] + site.random.choice(WORDS) + text[0])


def mirrored_tests(site: Site) -> Iterator[Change]:
    for node in site.nodes:
        if node.child_count == 3 and (symbol := _MIRRORED.get(node.children[1].type)):
            left, _, right = map(site.text, node.children)
            yield site.replacing(node, f"{right} {symbol} {left}")


def swapped_branches(site: Site) -> Iterator[Change]:
    for node in site.nodes:
        test, yes, no = map(node.child_by_field_name, ("condition", "consequence", "alternative"))
        yes = yes or node.child_by_field_name("body")
        no = no.named_children[-1] if no and no.type == "else_clause" else no
        if test and yes and no and yes.type == no.type:
            negated = site.dialect.negation.format(site.text(test))
            spans = [site.parsed.span(part) for part in (test, yes, no)]
            between = [site.code[spans[at].end : spans[at + 1].start] for at in (0, 1)]
            head = f"({negated})" if test.type == "parenthesized_expression" else negated
            yield Change(
                spans[0].start, spans[2].end, head + between[0] + site.text(no) + between[1] + site.text(yes)
            )


def spelled_out_updates(site: Site) -> Iterator[Change]:
    for node in site.nodes:
        if node.child_count == 3 and node.children[1].type in ("+=", "-=", "*=", "|=", ".="):
            left, symbol, right = map(site.text, node.children)
            yield site.replacing(node, f"{left} = {left} {symbol[0]} ({right})")


def indexed_loops(site: Site) -> Iterator[Change]:
    """A loop over the items becomes one over their places."""
    forms = {
        "python": (r"for ([\w, ]+) in (.+):\n(\s+)", r"for at in range(len(\2)):\n\3\1 = \2[at]\n\3"),
        "java": (r"for \(([^:;]+) : (.+)\) \{", r"for (int at = 0; at < \2.size(); at++) { \1 = \2.get(at);"),
        "javascript": (r"for \((.+) of (.+)\) \{", r"for (let at = 0; at < \2.length; at++) { \1 = \2[at];"),
        "go": (r"for _, (\w+) := range (.+) \{", r"for at := 0; at < len(\2); at++ { \1 := \2[at]"),
        "ruby": (r"([@\w.]+)\.each do \|([\w, ]+)\|", r"for \2 in \1"),
        "php": (r"foreach \((.+) as (\$\w+)\) \{", r"for ($at = 0; $at < count(\1); $at++) { \2 = \1[$at];"),
    }
    pattern, template = forms[site.parsed.language.name]
    for match in re.finditer(pattern, site.code):
        yield Change(*match.span(), match.expand(template))


def temporaries(site: Site) -> Iterator[Change]:
    """A condition, an argument or a returned value gets a variable of its own."""
    for statement in site.statements:
        is_branch = statement.type in ("if", "if_statement")
        pending = (
            [statement.child_by_field_name("condition")] if is_branch else list(statement.named_children)
        )
        if not is_branch and not re.search(
            "expression_statement|declaration|assignment|return|call", statement.type
        ):
            continue
        for node in pending:
            is_value = node.parent.type in ("arguments", "argument_list", "argument", "return_statement")
            is_test = is_branch and node.type != "parenthesized_expression"
            if is_test or (is_value and (node.type in _CALLS or "binary" in node.type)):
                name, (start, end), whole = (
                    site.fresh_name(),
                    site.parsed.span(node),
                    site.parsed.span(statement),
                )
                line = site.dialect.temporary.format(name=name, value=site.text(node))
                yield Change(
                    whole.start,
                    end,
                    line + site.indented("\n", statement) + site.code[whole.start : start] + name,
                )
                break
            if not _LAZY.search(node.type) and node.type not in _BLOCKS and node.type != "do_block":
                pending += node.named_children


def _applied(code: str, language: str, changes: list[Change]) -> tuple[str, int]:
    """Those that do not overlap and leave the code valid, and how many they were."""
    done, limit = 0, len(code)
    for start, end, text in sorted(changes, reverse=True):
        if end <= limit and not parse(changed := code[:start] + text + code[end:], language).has_errors:
            code, done, limit = changed, done + 1, start
    return code, done


def _with_other_names(code: str, language: str, random: Random) -> str:
    names: dict[str, str] = {}
    changes = []
    for node in data_flow(code, language).nodes:
        if re.fullmatch(r"\$?\w+", node.name) and (name := node.name.lstrip("$")) not in (
            "self",
            "this",
            "cls",
        ):
            fresh = names.setdefault(name, f"{random.choice(WORDS)}{len(names)}")
            changes.append(Change(node.end - len(name), node.end, fresh))
    code, _ = _applied(code, language, changes)
    own = functions(parse(code, language))[0].name
    return re.sub(rf"(?<![\w$]){re.escape(own)}(?!\w)", "_".join(random.sample(WORDS, 2)), code, count=1)


def renamed(code: str, language: str, random: Random) -> str | None:
    """Other names for the function and its variables; in every second copy, other literals too."""
    if random.random() < 0.5:
        code, _ = _applied(code, language, list(other_literals(Site(code, language, random))))
    return _with_other_names(code, language, random)


def edited(code: str, language: str, random: Random) -> str | None:
    """Two edits, and one more for every eight statements; every second copy is renamed as well."""
    kinds: list[Disguise] = [new_statements, new_statements, new_conditions, other_operators, new_arguments]
    wanted, done = 2 + len(Site(code, language, random).statements) // 8, 0
    for _ in range(10 * wanted):
        if done < wanted and (changes := list(random.choice(kinds)(Site(code, language, random)))):
            code, count = _applied(code, language, [random.choice(changes)])
            done += count
    if done < wanted:
        return None
    return _with_other_names(code, language, random) if random.random() < 0.5 else code


def rewritten(code: str, language: str, random: Random) -> str | None:
    """Every rewrite wherever it fits, and other names. None unless there were five, of two kinds."""
    counts = []
    for rewrite in (
        indexed_loops,
        swapped_branches,
        mirrored_tests,
        spelled_out_updates,
        temporaries,
        temporaries,
    ):
        code, count = _applied(code, language, list(rewrite(Site(code, language, random))))
        counts.append(count)
    return _with_other_names(code, language, random) if sum(counts) >= 5 and any(counts[:4]) else None
