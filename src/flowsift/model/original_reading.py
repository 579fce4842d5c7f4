"""How the original GraphCodeBERT checkpoints read code.

They were trained on the leaves of the 2020 tree-sitter grammars, without comments, and on graphs in which
literals and callee names are nodes. This rebuilds those tokens from today's grammars. The graph is ours:
the original's faults are not reproduced.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from flowsift.flow import flow_of
from flowsift.model.inputs import Reading, place_nodes
from flowsift.model.vocabulary import Vocabulary
from flowsift.syntax import Parsed, Token, functions, tokens

_ENDS_AND_ESCAPES = r"\A.|\\(?:x[0-9a-fA-F]{2,4}|u[0-9a-fA-F]{4}|[0-7]{3}|.)|.\Z"
# The literals that were not one token, by language and opening character, and the parts that were kept.
_STRING_PARTS = {
    ("go", '"'): _ENDS_AND_ESCAPES,
    ("c_sharp", '"'): _ENDS_AND_ESCAPES,
    ("c_sharp", "'"): _ENDS_AND_ESCAPES,
    ("ruby", "/"): _ENDS_AND_ESCAPES,
    ("javascript", "/"): r"\A/|(?<=\A/).+(?=/)|/|\w+",
    ("javascript", "`"): r"`|\$\{|(?:[\w$]+|[^\s{])(?=[^{}`]*\})(?![^{}`]*\$\{)|\}",
}
# Go ends a statement at a line break after one of these.
_GO_ENDINGS = re.compile(r"""[\w"'`)\]}]$|\+\+|--""")


class Word(NamedTuple):
    text: str
    end: int


def read_as_original(parsed: Parsed, vocabulary: Vocabulary) -> Reading:
    words = original_tokens(parsed)
    sub_words = encode_tokens([word.text for word in words], vocabulary)
    ids = [sub_word for word in sub_words for sub_word in word]
    graph = flow_of(parsed, operands=True)
    return Reading(ids, place_nodes(graph, [word.end for word in words], sub_words) if words else ())


def encode_tokens(texts: Sequence[str], vocabulary: Vocabulary) -> list[list[int]]:
    return [vocabulary.sub_words(" " * (index > 0) + text) for index, text in enumerate(texts)]


def original_tokens(parsed: Parsed) -> list[Word]:
    language, code = parsed.language.name, parsed.code
    found = functions(parsed)
    docstrings = {function.doc for function in found}
    kept = [token for token in tokens(parsed) if token.kind != "comment" and token[:2] not in docstrings]
    # The old Java grammar read a bare method as a variable whose ";" is missing.
    is_bare_java = language == "java" and found and found[0].node.parent == parsed.root
    name = found[0].node.child_by_field_name("name") if is_bare_java else None
    words: list[Word] = []
    for token, following in zip(kept, [*kept[1:], None], strict=False):
        words += _pieces(code, token, language)
        if (name and token.end == parsed.span(name).end) or (
            language == "go" and following and _ends_go_statement(code, token, following)
        ):
            words.append(Word("", token.end))
    if language == "php" and parsed.frame.before:
        return [Word("<?php", 0), *words, Word("?>", len(code))]
    return words


def _pieces(code: str, token: Token, language: str) -> list[Word]:
    text = code[token.start : token.end]
    if token.kind == "string" and (parts := _STRING_PARTS.get((language, text[0]))):
        return [Word(part.group(), token.start + part.end()) for part in re.finditer(parts, text, re.DOTALL)]
    return [Word(text, token.end)]


def _ends_go_statement(code: str, token: Token, following: Token) -> bool:
    on_next_line = "\n" in code[token.end : following.start]
    return on_next_line and bool(_GO_ENDINGS.search(code[token.start : token.end]))
