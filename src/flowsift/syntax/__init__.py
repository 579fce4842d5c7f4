"""Languages, parsing, tokens and functions."""

from flowsift.syntax.functions import Function, functions
from flowsift.syntax.languages import LANGUAGES, Language, get_language, language_of
from flowsift.syntax.parsing import Parsed, Span, parse
from flowsift.syntax.tokens import Token, tokens

__all__ = [
    "LANGUAGES",
    "Function",
    "Language",
    "Parsed",
    "Span",
    "Token",
    "functions",
    "get_language",
    "language_of",
    "parse",
    "tokens",
]
