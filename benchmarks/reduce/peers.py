"""picire, picireny and shrinkray on flowsift's tokens and parse check.

`passes(text, tokens)` says whether a candidate is valid and keeps the prediction.
"""

import re
from collections.abc import Callable
from random import Random

import picire
from picireny import hddr, hoist, prune
from picireny.hdd_tree import HDDRule, HDDToken

from flowsift.reduction.program import Program
from flowsift.syntax import get_language

Passes = Callable[[str, tuple[str, ...]], bool]

_REWRITES = re.compile(
    "replace|substitut|normalize|lower_|sorter|reduce_integer|combine|merge|simplify|byte|short_"
)


def _outcome(program: Program, passes: Passes, kept: tuple[int, ...]) -> picire.Outcome:
    preserved = passes(program.render(kept), tuple(program.texts[index] for index in kept))
    return picire.Outcome.FAIL if preserved else picire.Outcome.PASS


def run_picire(program: Program, passes: Passes) -> None:
    picire.DD(lambda kept, _: _outcome(program, passes, tuple(kept)))(list(program.whole))


def run_picireny(program: Program, passes: Passes) -> None:
    """Recursive HDD with hoisting, on tree-sitter's tree. A token's text is its index."""

    def kept_in(text: str) -> tuple[int, ...]:
        return tuple(map(int, text.split()))

    def tester(test_builder):
        return lambda config, _: _outcome(program, passes, kept_in(test_builder(config)))

    def build(node):
        units = program.units_in(*program.parsed.span(node))
        # It hoists among nodes of one name, so they get the broad names that an ANTLR grammar's rules have.
        is_statement = re.search("statement|declaration|definition|block|program|module", node.type)
        name = "" if not node.is_named else "statement" if is_statement else "expression"
        if len(units) == 1:
            return HDDToken(name, f"{units[0]} ", replace="")
        rule = HDDRule(name, replace="")
        rule.add_children([build(child) for child in node.children if child.end_byte > child.start_byte])
        return rule

    top = HDDRule("", replace="")
    top.add_child(build(program.parsed.root))
    hddr.hddrmin(
        top,
        reduce_class=picire.DD,
        reduce_config={},
        tester_class=tester,
        tester_config={},
        cache=picire.outcome_cache.OutcomeCache(),
        unparse_with_whitespace=False,
        transformations=(hoist.hoist, prune.prune),
    )


def run_shrinkray(program: Program, passes: Passes) -> None:
    """Its deleting passes. A candidate that is no subsequence of the tokens is refused without a call."""
    # Imported here, since the other two also run on Python 3.11.
    import tree_sitter_language_pack
    import trio
    from shrinkray.problem import BasicReductionProblem
    from shrinkray.reducer import ShrinkRay
    from shrinkray.work import WorkContext

    # The language pack downloads its grammars; these are the same ones, from their wheels.
    tree_sitter_language_pack.get_language = lambda name: get_language(name).grammar
    irregular = sorted({text for text in program.texts if not text.isidentifier()}, key=len, reverse=True)
    lexer = re.compile(
        "|".join([*(re.escape(text) + r"\b" * text[-1].isalnum() for text in irregular), r"\w+|\S"])
    )

    async def is_interesting(candidate: bytes) -> bool:
        text = candidate.decode(errors="replace")
        found, remaining = tuple(lexer.findall(text)), iter(original)
        return all(token in remaining for token in found) and passes(text, found)

    async def run() -> None:
        problem = BasicReductionProblem(
            program.code.encode(), is_interesting, WorkContext(Random(0), parallelism=1)
        )
        language = program.parsed.language.name
        reducer = ShrinkRay(
            problem, treesitter_language=language, python_reducer=False, restart_at_fixpoint=False
        )
        for tier in ("initial_cuts", "great_passes", "ok_passes", "last_ditch_passes", "polish_passes"):
            setattr(reducer, tier, [p for p in getattr(reducer, tier) if not _REWRITES.search(p.__name__)])
        await reducer.run()

    original = lexer.findall(program.code)
    trio.run(run)


PEERS = {"picire": run_picire, "picireny": run_picireny, "shrinkray": run_shrinkray}
