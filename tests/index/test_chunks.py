import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flowsift.index.chunks import MAX_DEFINITION, split
from flowsift.index.definitions import assigned_names, declared_names
from flowsift.syntax import LANGUAGES


def outline(source, language):
    return [(c.kind, c.scope, c.name, c.start_line, c.end_line) for c in split(source, language)]


def test_functions_types_and_top_level_code_each_get_chunks():
    source = 'LIMIT = 3\n\nclass Box:\n    """Doc."""\n\n'
    source += "    @cache\n    def size(self):\n        return 1\n\nrun()\n"
    assert outline(source, "python") == [
        ("block", "", "", 1, 1),
        ("type", "", "Box", 3, 4),
        ("function", "Box", "size", 6, 8),
        ("block", "", "", 10, 10),
    ]
    assert [chunk.line for chunk in split(source, "python")] == [1, 3, 7, 10]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("java", "/** Doc. */\ninterface Box {\n  // Size.\n  default int size() { return 1; }\n}"),
        ("c_sharp", "/// Doc.\nstruct Box {\n  // Size.\n  int size() { return 1; }\n}"),
        ("javascript", "// Doc.\nexport class Box {\n  // Size.\n  size = () => 1;\n}"),
        ("typescript", "// Doc.\nabstract class Box {\n  // Size.\n  size(): number { return 1; }\n}"),
        ("go", "// Doc.\ntype Box struct{}\n// Size.\nfunc (b Box) size() int { return 1 }\n"),
        ("ruby", "# Doc.\nmodule Box\n  # Size.\n  def size; 1; end\nend"),
        ("c", "// Doc.\ntypedef struct { int a; } Box;\n// Size.\nint *size(void) { return 0; }"),
        ("cpp", "// Doc.\ntemplate <class T> class Box {\n  // Size.\n  int size() { return 1; }\n};"),
        ("rust", "/// Doc.\npub struct Box(u8);\n/// Size.\nfn size() -> u8 { 1 }"),
    ],
)
def test_a_definition_has_the_comment_above_it(language, source):
    found = [(kind, name, first, last) for kind, _, name, first, last in outline(source, language)]
    assert found == [("type", "Box", 1, 2), ("function", "size", 3, 4)]


def test_a_long_function_is_cut_into_parts_that_all_name_it():
    source = "def long():\n" + "".join(f"    value_{n} = compute({n})\n" for n in range(300))
    chunks = split(source, "python")
    assert {(chunk.name, chunk.start_line, chunk.end_line) for chunk in chunks} == {("long", 1, 301)}
    assert [chunk.is_head for chunk in chunks] == [True] + [False] * (len(chunks) - 1)
    assert "value_299" in source[chunks[-1].start : chunks[-1].end]


def test_functions_inside_a_module_wrapper_are_found():
    inner = "".join(f"  function step{n}(x) {{\n    return x + {n};\n  }}\n" for n in range(3))
    names = [chunk.name for chunk in split(f"(function () {{\n{inner}}})();", "javascript")]
    assert names == ["", "step0", "step1", "step2"]


def test_plain_text_is_cut_between_definitions():
    source = "\n".join(f"fun step{n}() {{\n" + "    work(1)\n\n" * 30 + "}\n" for n in range(8))
    chunks = split(source, "kotlin")
    assert len(chunks) > 1
    assert all(source[chunk.start :].startswith("fun step") for chunk in chunks)


def test_deep_nesting_needs_no_recursion():
    source = "x = " + "[\n" * 5000 + "1" + "]\n" * 5000 + "def after():\n    return 1\n"
    assert split(source, "python")[-1].name == "after"


FRAGMENTS = [
    "def f(a):",
    "class Größe {",
    "}",
    "\n",
    "\n\n",
    "    ",
    "int g() { return 1; }",
    "// 日本",
    "x" * 900,
    "end",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map(" ".join), st.sampled_from([*LANGUAGES, "lua"]))
def test_every_word_is_in_exactly_one_chunk(source, language):
    chunks = split(source, language)
    texts = [source[chunk.start : chunk.end] for chunk in chunks]
    assert re.findall(r"[^\Wend]", "".join(texts)) == re.findall(r"[^\Wend]", source)
    for chunk, text in zip(chunks, texts, strict=True):
        first = source.count("\n", 0, chunk.start) + 1
        assert len(text) <= MAX_DEFINITION
        assert (
            chunk.start_line
            <= first
            == chunk.code_line
            <= chunk.line
            <= first + text.count("\n")
            <= chunk.end_line
        )


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("internal suspend fun <T> retry(block: T)", "retry"),
        ("defmodule Plug.Conn do", "Plug.Conn"),
        ("#define MAX_PATH 260", "MAX_PATH"),
        ("  private static final Map<K, V> CACHE = make();", "CACHE"),
        ("pub const MAX_DEPTH: usize = 8;", "MAX_DEPTH"),
        ("parseJSON :: Value -> Parser a", "parseJSON"),
        ("nvm_install() {", "nvm_install"),
        ("class Forward;", None),
        ("const Router = require('router');", None),
        ("if depth == 8:", None),
        ("# the class Foo does this", None),
    ],
)
def test_names_are_found_by_their_look(line, name):
    assert declared_names(line) + assigned_names(line) == ([name] if name else [])


@pytest.mark.parametrize(
    ("language", "parts"),
    [
        ("java", {"Box": "class Box { ", "size": "int size() { return 1; } }"}),
        ("javascript", {"Größe": "class Größe{", "up": "up(){return 1}", "down": "down() {\n  return 2 } }"}),
        ("ruby", {"Box": "class Box; ", "size": "def size; 1; end; end"}),
        ("c", {"up": "int up() { return 1; } ", "down": "int down() { return 2; }"}),
        ("c", {"Box": "typedef struct box { int size; } Box;"}),
    ],
)
def test_definitions_that_share_a_line_each_have_their_part_of_it(language, parts):
    source = "".join(parts.values())
    assert {chunk.name: source[chunk.start : chunk.end] for chunk in split(source, language)} == parts
