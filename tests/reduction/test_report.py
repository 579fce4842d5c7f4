import html
import json
from html.parser import HTMLParser

from flowsift import reduce
from flowsift.reduction.report import as_json, caveats

HOSTILE = 'é = 1\nsay("</pre></script><img src=x onerror=alert(1)>\x1b[2J\u202e", needle)\n'


def model(programs):
    return [{"<b>": 0.9, "other": 0.1} if "<img" in p and "needle" in p else {"other": 1.0} for p in programs]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_source_labels_and_titles_stay_text_in_the_page():
    result = reduce(HOSTILE, model, "python")
    page = Page(result.to_html("<i>.py"))
    names = [tag for tag, _ in page.tags]
    assert names.count("script") == 1 and not {"img", "b", "i", "link"} & set(names)
    assert HOSTILE.replace("\x1b", "\ufffd").replace("\u202e", "\ufffd") in page.text
    assert names.count("circle") == len(result.trace)
    assert sum(attributes.get("class") == "kept" for _, attributes in page.tags) == len(result.kept)


def test_a_notebook_gets_the_same_page_in_a_sandbox():
    result = reduce(HOSTILE, model, "python")
    [(tag, attributes)] = Page(result._repr_html_()).tags
    assert (tag, attributes["sandbox"], attributes["srcdoc"]) == ("iframe", "allow-scripts", result.to_html())


def test_json_counts_lines_and_columns_from_one_in_characters():
    result = reduce("a = 1\né = needle\n", lambda programs: [("needle" in p,) for p in programs], "python")
    data = json.loads(json.dumps(as_json(result)))
    assert data["kept"] == [{"text": "needle", "line": 2, "column": 5, "start": 10, "end": 16}]
    assert (data["label"], data["reduction"]) == ("(True,)", 5 / 6)


def test_trivial_results_are_called_so():
    one = reduce("f(needle, 2);", lambda programs: ["needle" in p for p in programs], "java")
    none = reduce("f(needle, 2);", lambda programs: [{"a": 1.0}] * len(programs), "java")
    two = reduce("f(needle, 2);", lambda programs: ["needle" in p and "2" in p for p in programs], "java")
    assert caveats(one) == ["One token already gives this prediction."]
    assert "empty program" in caveats(none)[0] and "floor" in caveats(none)[0]
    assert html.escape(caveats(none)[0]) in none.to_html()
    assert caveats(two) == []
