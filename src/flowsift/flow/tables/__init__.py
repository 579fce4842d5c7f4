"""One table per language. A kind of node that a table leaves out evaluates its children in order."""

from functools import cache
from importlib import import_module

from flowsift.flow.walk import Rule, Table
from flowsift.syntax import Language

_SHARED = {"typescript": "javascript", "tsx": "javascript", "cpp": "c"}


@cache
def table_of(language: Language) -> Table:
    module = import_module(f"{__name__}.{_SHARED.get(language.name, language.name)}")
    table: Table = module.TABLE
    return table


@cache
def rules_of(language: Language) -> dict[int, Rule]:
    """The table by the grammar's numbers for kinds, which are quicker to get than their names."""
    by_name = {kind: rule for kinds, rule in table_of(language).rules.items() for kind in kinds.split()}
    grammar = language.grammar
    return {
        number: by_name[kind]
        for number in range(grammar.node_kind_count)
        if grammar.node_kind_is_named(number) and (kind := grammar.node_kind_for_id(number)) in by_name
    }
