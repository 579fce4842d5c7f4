import itertools

import pytest

from flowsift.training.corpus import build_corpus

VERBS = ["load", "save", "merge", "split", "count", "sort"]
NOUNS = ["invoice", "planet", "ticket", "recipe", "engine", "garden"]


def python_function(verb, noun):
    return (
        f"def {verb}_{noun}({noun}, {verb}ed):\n"
        f'    """{verb.title()} the given {noun}.\n\n    More detail.\n    """\n'
        f"    {noun} = {verb}({noun}, {verb}ed)\n"
        f"    {noun} += {verb}ed.{noun}\n"
        f"    return {noun}.{verb}\n"
    )


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    for noun in NOUNS:
        (project / f"{noun}.py").write_text("\n".join(map(python_function, VERBS, itertools.repeat(noun))))
    out = tmp_path_factory.mktemp("corpus")
    build_corpus([project], out)
    return out
