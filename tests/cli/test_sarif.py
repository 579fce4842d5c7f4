import os

from flowsift.cli.sarif import Finding, Place, sarif


def test_findings_are_what_the_standard_and_code_hosts_ask_for(tmp_path):
    (tmp_path / ".git").mkdir()
    latin = os.fsdecode(b"\xe9.py")
    finding = Finding(
        "rule", f"a[0](1) {{0}} in {latin}", Place("é #1.py", 2, 2, (3, 5)), [Place(latin, 1, 4)]
    )
    (run,) = sarif([finding], {"rule": "Says why."}, tmp_path / "src")["runs"]
    (result,), (rule,) = run["results"], run["tool"]["driver"]["rules"]
    assert rule["shortDescription"] == rule["fullDescription"] == rule["help"] == {"text": "Says why."}
    assert result["message"]["text"] == r"a\[0\](1) {{0}} in \\udce9.py"
    first, second = (one["physicalLocation"] for one in result["locations"] + result["relatedLocations"])
    assert [one["artifactLocation"]["uri"] for one in (first, second)] == [
        "src/%C3%A9%20%231.py",
        "src/%E9.py",
    ]
    assert first["region"] == {"startLine": 2, "endLine": 2, "startColumn": 3, "endColumn": 5}
    assert run["columnKind"] == "unicodeCodePoints"
