import json
import shutil
from unicodedata import normalize

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from flowsift import FlowsiftError, Index

MAIL_DATE = "parse a date from a mail header"


@pytest.mark.parametrize(
    ("query", "path", "name", "line"),
    [
        (MAIL_DATE, "mail/dates.py", "parse_mail_date", 7),
        ("pause longer after each failure", "net/retry.py", "wait", 7),
        ("RetryPolicy", "net/retry.py", "RetryPolicy", 4),
        ("class RetryPolicy", "net/retry.py", "RetryPolicy", 4),
        ("retry_policy", "net/retry.py", "RetryPolicy", 4),
        ("RetryPolicy.wait()", "net/retry.py", "wait", 7),
        ("MAX_YEAR", "mail/dates.py", "", 1),
        ("drainMessages", "queue.kt", "", 1),
        ("return Math.PI * r * r;", "Shapes.java", "circleArea", 3),
        ("test for parsing a mail date", "tests/test_dates.py", "test_parse_mail_date", 1),
    ],
)
def test_prose_symbols_and_code_find_their_place(index, query, path, name, line):
    best = index.search(query)[0]
    assert (best.path, best.name, best.line) == (path, name, line)


def test_a_class_comes_before_its_constructors(index, tree):
    constructors = "".join(f"  /** A new Pool. */\n  Pool(int a{n}) {{ }}\n" for n in range(30))
    (tree / "Pool.java").write_text(f"class Pool implements Closeable {{\n{constructors}}}\n")
    assert index.search("Pool")[0].kind == "type"


def test_a_constant_comes_before_a_function_in_another_case(index, tree):
    (tree / "max_year.py").write_text('def max_year():\n    """The max year."""\n')
    assert [index.search(name)[0].path for name in ("MAX_YEAR", "max_year")] == [
        "mail/dates.py",
        "max_year.py",
    ]


def test_a_message_finds_the_code_that_has_it(index, tree):
    (tree / "misc.py").write_text('def check():\n    raise ValueError("cannot parse the mail date")\n')
    assert index.search("cannot parse the mail date")[0].signals["verbatim"] > 0


def test_one_long_function_does_not_crowd_out_other_hits(index, tree):
    (tree / "dates.py").write_text("def dates():\n" + "    parse_mail_date(header)\n" * 4000)
    assert len(index.search(MAIL_DATE, k=8)) == 8


def test_scores_fall_and_are_the_sum_of_the_signals(index):
    hits = index.search(MAIL_DATE, k=100)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(hit.score == pytest.approx(sum(hit.signals.values())) for hit in hits)
    assert hits[0].matched["path"] == ["date", "mail"]
    assert {hit.path for hit in hits if hit.signals["side"] < 0} == {"tests/test_dates.py"}


def test_words_that_code_runs_together_still_match(index, tree):
    (tree / "old.py").write_text("def getservbyname(x):\n    pass\n\ndef readlink(p):\n    pass\n")
    best = index.search("read a link")[0]
    assert (best.name, best.matched["name"]) == ("readlink", ["read", "link"])


def test_the_end_of_a_long_function_is_found_once(index, tree):
    body = "".join(f"    total += step({n})\n" for n in range(400))
    (tree / "long.py").write_text(f"def run():\n{body}    upload_checksum_to_bucket(total)\n")
    best, *others = index.search("upload the checksum to a bucket")
    assert (best.name, best.start_line, best.end_line) == ("run", 1, 402)
    assert best.line > 300 and "upload_checksum_to_bucket" in best.code
    assert "long.py" not in {hit.path for hit in others}


def test_a_syntax_error_hides_no_other_function(index, tree):
    (tree / "broken.py").write_text(
        "def oops(:\n    return ]\n\n\ndef zip_folder(path):\n    return shutil.zip(path)\n"
    )
    best = index.search("compress a directory")[0]
    assert (best.name, best.start_line) == ("zip_folder", 5)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-8-sig"])
def test_hits_do_not_depend_on_how_a_file_was_saved(index, tree, encoding):
    clean = index.search("Größe of a circle")
    file = tree / "Shapes.java"
    file.write_bytes(file.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert index.search("Größe of a circle") == clean


def test_accents_match_whether_composed_or_not(index, tree):
    clean = index.search("Größe")
    file = tree / "Shapes.java"
    file.write_text(normalize("NFD", file.read_text("utf-8")), "utf-8")
    assert index.search("Größe") == index.search(normalize("NFD", "Größe")) == clean


@pytest.mark.parametrize(
    ("filters", "paths"),
    [
        ({"language": "java"}, {"Shapes.java"}),
        ({"language": ["Kotlin", "ts"]}, {"queue.kt"}),
        ({"include": "./net"}, {"net/retry.py"}),
        ({"include": "*.py", "exclude": ["tests/", "net"]}, {"mail/dates.py"}),
        ({"language": "go"}, set()),
    ],
)
def test_filters(index, filters, paths):
    assert {hit.path for hit in index.search(MAIL_DATE, **filters)} == paths


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from([*"\"'()[]{}*^:-+\\%\0\udc80é_", " AND ", " NEAR(", "date"]), min_size=1).map(
        "".join
    )
)
def test_any_query_is_just_text(index, query):
    hits = index.search(query, k=3)
    assert len(hits) == 3
    json.dumps([hit.as_json() for hit in hits], allow_nan=False)


def test_bad_input_is_refused_by_name(index, tree):
    for call, message in [
        (lambda: index.search(" \n"), "empty"),
        (lambda: index.search("x" * 20_001), "limit"),
        (lambda: index.search("date", k=0), "at least 1"),
        (lambda: index.search("date", language="klingon"), "unknown language"),
        (lambda: index.similar("queue.kt", 99), "no code at"),
        (lambda: Index(tree / "missing"), "no such folder"),
    ]:
        with pytest.raises(FlowsiftError, match=message):
            call()


def test_a_model_never_tuned_for_search_is_refused(tree, encoder, tmp_path):
    model = shutil.copytree(encoder.folder, tmp_path / "model")
    config = json.loads((model / "config.json").read_text())
    config["flowsift"]["tuned_for"] = ""
    (model / "config.json").write_text(json.dumps(config))
    with pytest.raises(FlowsiftError, match="never tuned"):
        Index(tree, model)


def test_one_file_and_an_empty_folder_can_be_searched(tree, encoder):
    assert {hit.path for hit in Index(tree / "net" / "retry.py", encoder).search("sleep")} == {"retry.py"}
    (tree / "empty").mkdir()
    assert Index(tree / "empty", encoder).search("sleep") == []


def test_similar_code_is_found_and_is_not_the_code_itself(index, tree):
    (tree / "geo.py").write_text("def disc_area(r):\n    return math.pi * r * r\n")
    hits = index.similar("geo.py", 2)
    assert hits[0].name == "circleArea"
    assert "geo.py" not in {hit.path for hit in hits}


def test_a_class_and_its_methods_on_one_line_are_each_found(index, tree):
    (tree / "Tank.java").write_text("class Tank { void drain() { level = 0; } void fill() { level = 9; } }")
    assert [index.search(name)[0].name for name in ("Tank", "drain", "fill")] == ["Tank", "drain", "fill"]
    assert index.similar("Tank.java", 1)[0].name == "fill"
