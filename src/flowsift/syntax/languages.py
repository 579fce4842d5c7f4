"""What flowsift knows of each language's grammar."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import PurePath

import tree_sitter

from flowsift.errors import FlowsiftError


@dataclass(frozen=True)
class Frame:
    """Text put around a piece of code that is not valid alone, such as a method without its class."""

    before: str = ""
    after: str = ""


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    extensions: tuple[str, ...]
    loader: str  # "module:function" in the grammar's wheel
    functions: frozenset[str]  # node types
    strings: frozenset[str]  # node types
    frames: tuple[Frame, ...] = (Frame(),)  # tried in order, until the code parses
    aliases: tuple[str, ...] = ()

    @property
    def grammar(self) -> tree_sitter.Language:
        return _load_grammar(self.loader)


@cache
def _load_grammar(loader: str) -> tree_sitter.Language:
    module, function = loader.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BARE_OR_IN_CLASS = (Frame(), Frame("class _ {\n", "\n}"))
_SCRIPT_FRAMES = (*_BARE_OR_IN_CLASS, Frame("({\n", "\n})"))
_SCRIPT_FUNCTIONS = _types(
    "function_declaration generator_function_declaration method_definition "
    "function_expression generator_function arrow_function"
)
_SCRIPT_STRINGS = _types("string template_string regex")

_TABLE = (
    Language(
        "python",
        (".py", ".pyi", ".pyw"),
        "tree_sitter_python:language",
        functions=_types("function_definition"),
        strings=_types("string"),
        aliases=("py",),
    ),
    Language(
        "java",
        (".java",),
        "tree_sitter_java:language",
        functions=_types("method_declaration constructor_declaration compact_constructor_declaration"),
        strings=_types("string_literal character_literal"),
        frames=_BARE_OR_IN_CLASS,
    ),
    Language(
        "javascript",
        (".js", ".jsx", ".mjs", ".cjs"),
        "tree_sitter_javascript:language",
        functions=_SCRIPT_FUNCTIONS,
        strings=_SCRIPT_STRINGS,
        frames=_SCRIPT_FRAMES,
        aliases=("js", "jsx"),
    ),
    Language(
        "typescript",
        (".ts", ".mts", ".cts"),
        "tree_sitter_typescript:language_typescript",
        functions=_SCRIPT_FUNCTIONS,
        strings=_SCRIPT_STRINGS,
        frames=_SCRIPT_FRAMES,
        aliases=("ts",),
    ),
    Language(
        "tsx",
        (".tsx",),
        "tree_sitter_typescript:language_tsx",
        functions=_SCRIPT_FUNCTIONS,
        strings=_SCRIPT_STRINGS,
        frames=_SCRIPT_FRAMES,
    ),
    Language(
        "go",
        (".go",),
        "tree_sitter_go:language",
        functions=_types("function_declaration method_declaration"),
        strings=_types("interpreted_string_literal raw_string_literal rune_literal"),
        frames=(Frame("", "\n"),),
        aliases=("golang",),
    ),
    Language(
        "ruby",
        (".rb", ".rake", ".gemspec"),
        "tree_sitter_ruby:language",
        functions=_types("method singleton_method"),
        strings=_types("string regex subshell heredoc_body delimited_symbol"),
        aliases=("rb",),
    ),
    Language(
        "php",
        (".php", ".phtml"),
        "tree_sitter_php:language_php",
        functions=_types("function_definition method_declaration"),
        strings=_types("string encapsed_string heredoc nowdoc shell_command_expression"),
        frames=(Frame("<?php\n"), Frame("<?php class _ {\n", "\n}")),
    ),
    Language(
        "c_sharp",
        (".cs",),
        "tree_sitter_c_sharp:language",
        functions=_types(
            "method_declaration constructor_declaration destructor_declaration operator_declaration "
            "conversion_operator_declaration local_function_statement"
        ),
        strings=_types(
            "string_literal verbatim_string_literal raw_string_literal "
            "interpolated_string_expression character_literal"
        ),
        frames=_BARE_OR_IN_CLASS,
        aliases=("csharp", "c#", "cs"),
    ),
    Language(
        "c",
        (".c",),
        "tree_sitter_c:language",
        functions=_types("function_definition"),
        strings=_types("string_literal char_literal"),
    ),
    Language(
        "cpp",
        # A ".h" may be C or C++, and the C++ grammar reads both.
        (".cpp", ".cc", ".cxx", ".h", ".hpp", ".hh", ".hxx", ".ipp"),
        "tree_sitter_cpp:language",
        functions=_types("function_definition"),
        strings=_types("string_literal raw_string_literal char_literal"),
        frames=(Frame(), Frame("class _ {\n", "\n};")),
        aliases=("c++",),
    ),
    Language(
        "rust",
        (".rs",),
        "tree_sitter_rust:language",
        functions=_types("function_item"),
        strings=_types("string_literal raw_string_literal char_literal"),
        aliases=("rs",),
    ),
)

LANGUAGES = {language.name: language for language in _TABLE}
COMMENTS = _types("comment line_comment block_comment html_comment documentation_comment")

_BY_NAME = {name: language for language in _TABLE for name in (language.name, *language.aliases)}
_BY_EXTENSION = {extension: language for language in _TABLE for extension in language.extensions}


def get_language(name: str | Language) -> Language:
    if isinstance(name, Language):
        return name
    if name.lower() not in _BY_NAME:
        raise FlowsiftError(f"unknown language {name!r}; choose from {', '.join(LANGUAGES)}")
    return _BY_NAME[name.lower()]


def language_of(path: str | PurePath) -> Language | None:
    return _BY_EXTENSION.get(PurePath(path).suffix.lower())
