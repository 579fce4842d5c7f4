"""The sentence or two with which a doc comment says what its function does."""

import re

_MARKERS = re.compile(
    r"""^\s*(?:[rRuU]?(?:\"\"\"|'''|["'])|/\*+!?|//+!?|#+|\*+(?!/))|(?:\*+/|\"\"\"|''')\s*$"""
)
# Where the summary ends and the details begin: a tag, a section, an example, or a rule.
_DETAILS = re.compile(
    r"[@\\](?!brief|link|code)\w|:\w[\w ]*:(?!`)|>>>|```|[-=~*]{3}"
    r"|<(?:p|pre|param|returns|remarks|exception)\b"
    r"|(?:Args|Arguments|Parameters|Returns|Raises|Examples?|Note|Usage|go|nolint):",
)
_INLINE_TAG = re.compile(r"\{@\w+\s+#?([^}]*)\}|<(?:see|paramref|typeparamref) \w+=\"([^\"]*)\"\s*/>")
_MARKUP = re.compile(r"</?(?:summary|p|para|code|c|tt|em|i|b|strong)>|[@\\]brief|:\w+:(?=`)|`")
_NO_SUMMARY = re.compile(
    r"https?://|<img|copyright|licensed under|spdx|inheritdoc|nodoc"
    r"|^(?:todo|fixme|xxx|deprecated|rubocop|eslint)|[;{]$",
    re.IGNORECASE,
)
MIN_WORDS, MAX_WORDS = 3, 60


def summary(comment: str) -> str:
    """The first paragraph as plain text, or "" if it would make no query."""
    lines: list[str] = []
    for raw in comment.splitlines():
        line = _MARKERS.sub("", raw).strip()
        line = line if lines else line.removeprefix("<p>")
        ends_paragraph = _DETAILS.match(line) or not (line := _MARKUP.sub("", line).strip())
        if ends_paragraph and lines:
            break
        if line and ends_paragraph and line[0] not in "-=~*":
            return ""
        if not ends_paragraph:
            lines.append(line)
    words = _INLINE_TAG.sub(lambda tag: tag.group(1) or tag.group(2) or "", " ".join(lines)).split()
    text = " ".join(words).strip("\"'")
    is_english = sum(map(str.isascii, words)) > 0.8 * len(words)
    return (
        text if MIN_WORDS <= len(words) <= MAX_WORDS and is_english and not _NO_SUMMARY.search(text) else ""
    )
