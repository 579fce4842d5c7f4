import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

QUERY = "parse a date from a mail header"


def flowsift(*arguments, cwd=None, stdin=b"", **environment):
    command = [sys.executable, "-m", "flowsift", *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, env=os.environ | environment)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_json_is_one_object_with_evidence_and_what_was_skipped(tree):
    (tree / "blob.c").write_bytes(b"\0\1")
    status, output, errors = flowsift("search", QUERY, tree, "-k", "1", "--json", "--explain")
    answer = json.loads(output)
    (hit,) = answer["results"]
    assert (status, errors) == (0, "")
    assert (hit["path"], hit["start_line"], hit["end_line"]) == ("mail/dates.py", 7, 10)
    assert 0 < hit["evidence"]["tokens_after"] < hit["evidence"]["tokens_before"]
    assert answer["skipped"] == [{"path": "blob.c", "reason": "binary"}]


def test_grep_lines_open_from_the_current_folder(tree):
    query = "RetryPolicy\r\n".encode("utf-16")
    _, output, _ = flowsift("search", "-", "tree", "--grep", "-k", "1", cwd=tree.parent, stdin=query)
    assert output == "tree/net/retry.py:4:class RetryPolicy:\n"


@pytest.mark.parametrize("options", [[], ["--explain"]])
def test_any_source_and_any_name_is_shown_as_text_on_any_terminal(tree, options):
    (tree / os.fsdecode(b"caf\xe9\x1b.lua")).write_text(
        "-- [bold]circle \x1b[2J 円\narea = pi * r ^ 2\n", "utf-8"
    )
    status, output, _ = flowsift(
        "search", "circle area", "-k", "3", *options, cwd=tree, PYTHONIOENCODING="ascii"
    )
    assert status == 0
    assert "Shapes.java:3  Shapes.circleArea" in output
    assert "[bold]circle" in output and "\x1b" not in output
    assert ("^^^" in output and "keywords +" in output) == bool(options)


@pytest.mark.parametrize(
    "arguments", [["date", "missing"], [""], ["date", "-l", "x?"], ["date", "--model", "./none"]]
)
def test_bad_input_is_one_line_and_exit_2(tree, arguments):
    status, output, errors = flowsift("search", *arguments, cwd=tree)
    assert (status, output, errors.count("\n")) == (2, "", 1)


def test_an_index_is_built_and_cleared(tree):
    assert json.loads(flowsift("index", tree, "--json")[1]) == {"files": 5, "files_read": 5, "skipped": []}
    assert flowsift("index", tree, "--clear")[0] == 0
    assert "5 read" in flowsift("index", tree)[1]


def talk_to_server(arguments, conversation):
    async def run():
        command = ["-m", "flowsift", "mcp", *map(str, arguments)]
        async with Client(
            StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
        ) as client:
            await conversation(client)

    asyncio.run(run())


def test_an_agent_searches_only_below_the_served_folder(tree):
    outside = tree.parent / "tree-private"
    outside.mkdir()
    (outside / "dates.py").write_text("def parse_mail_date_privately(header):\n    pass\n")
    (tree / "door").symlink_to(outside)

    async def conversation(client):
        async def results(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content["results"]

        hits = await results("search", query=QUERY, k=50)
        assert hits[0]["name"] == "parse_mail_date"
        assert "privately" not in str(hits)
        assert {hit["path"] for hit in await results("search", query=QUERY, path="net")} == {"net/retry.py"}
        (tree / "[id] page").mkdir()
        (tree / "[id] page" / "a.py").write_text("x = 1")
        assert [hit["path"] for hit in await results("search", query="x", path="[id] page")] == [
            "[id] page/a.py"
        ]
        assert (await results("similar", path="mail/dates.py", line=8))[0]["path"] != "Shapes.java"
        (explained,) = await results("explain", query=QUERY, k=1)
        assert explained["evidence"]["minimal"] and explained["signals"]["keywords"] > 0
        for path in ("..", "door", "door/dates.py", str(outside)):
            for tool, arguments in (("search", {"query": QUERY}), ("similar", {"line": 1})):
                refusal = await client.call_tool(tool, {"path": path, **arguments})
                assert refusal.is_error and "served folders" in refusal.content[0].text

    talk_to_server([tree], conversation)


def test_the_handshake_needs_no_model(tree):
    async def conversation(client):
        assert {tool.name for tool in (await client.list_tools()).tools} == {"search", "similar", "explain"}
        failure = await client.call_tool("search", {"query": QUERY})
        assert failure.is_error and "no model at" in failure.content[0].text

    talk_to_server([tree, "--model", tree / "none"], conversation)


def test_a_file_name_that_is_not_utf_8_does_not_cost_an_agent_the_answer(tree):
    (tree / os.fsdecode(b"caf\xe9.py")).write_text("def brew_coffee():\n    pass\n")
    (tree / os.fsdecode(b"th\xe9.c")).write_bytes(b"\0")

    async def conversation(client):
        answer = (await client.call_tool("search", {"query": "brew_coffee"})).structured_content
        assert (answer["results"][0]["path"], answer["skipped"][0]["path"]) == (
            r"caf\udce9.py",
            r"th\udce9.c",
        )

    talk_to_server([tree], conversation)
