import pytest

from flowsift.index.chunks import split

IN_CLASS = "class A {\n%s}\n"
# A file's frame, and a function of three lines.
SHAPES = {
    "python": ("class A:\n%s", "    def NAME(a):\n        b = use(a, 'x')\n        return b\n"),
    "ruby": ("class A\n%send\n", "  def NAME(a)\n    use(a, 'x')\n  end\n"),
    "java": (IN_CLASS, '  int NAME(int a) {\n    return use(a, "x");\n  }\n'),
    "c_sharp": (IN_CLASS, '  int NAME(int a) {\n    return use(a, "x");\n  }\n'),
    "javascript": (IN_CLASS, "  NAME(a) {\n    return use(a, 'x');\n  }\n"),
    "typescript": ("%s", "function NAME(a: number) {\n  return use(a, 'x');\n}\n"),
    "php": ("<?php " + IN_CLASS, "  public function NAME($a) {\n    return f($a, 'x');\n  }\n"),
    "go": ("package p\n%s", 'func NAME(a int) int {\n\treturn use(a, "x")\n}\n'),
    "c": ("%s", 'int NAME(int a) {\n  return use(a, "x");\n}\n'),
    "cpp": ("%s", 'int NAME(int a) {\n  return use(a, "x");\n}\n'),
    "rust": ("%s", 'fn NAME(a: i32) -> i32 {\n    call(a, "x")\n}\n'),
}


@pytest.mark.parametrize("language", SHAPES)
@pytest.mark.parametrize("damage", ["(", "{", "[", '"', "'", "}", "if "])
def test_the_functions_after_a_broken_one_keep_their_names_and_lines(language, damage):
    frame, function = SHAPES[language]
    head, body, end = function.replace("NAME", "broken").splitlines(keepends=True)
    broken = head + body.replace(", ", ", " + damage) + end
    source = frame % "\n".join([broken, function.replace("NAME", "after"), function.replace("NAME", "last")])
    found = {chunk.name: (chunk.start_line, chunk.end_line) for chunk in split(source, language)}
    first = frame[: frame.index("%s")].count("\n") + 5
    assert (found.get("after"), found.get("last")) == ((first, first + 2), (first + 4, first + 6))
    assert found.get("broken", (0, 0))[1] < first
