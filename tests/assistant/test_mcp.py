"""The tools, called through the SDK's own client."""

import asyncio
import json
import os
import re
import sys

import pytest
from click.testing import CliRunner
from made_up import HOSTILE, jsonl, loaded, records, row
from support_chat import FORTNIGHT, asks

mcp = pytest.importorskip("mcp")

import unbraid  # noqa: E402
from unbraid.archive import reading  # noqa: E402
from unbraid.archive.search import ArchiveSearch  # noqa: E402
from unbraid.assistant.answers import Answers  # noqa: E402
from unbraid.assistant.sources import ArchiveSource, ResultSource  # noqa: E402
from unbraid.assistant.tools import server_for  # noqa: E402
from unbraid.cli import main  # noqa: E402
from unbraid.readers.choice import ChannelChoice  # noqa: E402

LONG = records([row("eve", HOSTILE[n % 6] * 200, 0 if n else None) for n in range(12)], channel="x")


def archive_of(path, rows):
    (log := path.with_suffix(".jsonl")).write_bytes(jsonl(rows))
    assert (
        CliRunner().invoke(main, ["add", str(path), str(log), "--model", "previous"]).exit_code == 0
    )
    return path


def caller_of(source):
    answers = Answers(source)

    async def call(tool, arguments):
        async with mcp.Client(server_for(lambda: answers)) as client:
            return value_of(await client.call_tool(tool, arguments))

    return lambda tool, **arguments: asyncio.run(call(tool, arguments))


@pytest.fixture(scope="module")
def call():
    return caller_of(ResultSource(loaded([*FORTNIGHT, *LONG])))


def value_of(result):
    [content] = result.content
    return content.text if result.is_error else json.loads(content.text)


def client_of(*arguments):
    arguments = ["-m", "unbraid", "mcp", *map(str, arguments)]
    return mcp.Client(
        mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    )


def test_the_command_serves_read_only_tools_and_follows_its_source(tmp_path):
    (log := tmp_path / "help.jsonl").write_bytes(jsonl(FORTNIGHT))

    async def talk():
        async with client_of(log) as client:
            tools = (await client.list_tools()).tools
            before = value_of(await client.call_tool("list_channels", {}))
            log.write_bytes(
                jsonl([*FORTNIGHT, *records([asks("16T09:00", "a", "?")], channel="b")])
            )
            return tools, before, value_of(await client.call_tool("list_channels", {}))

    tools, before, after = asyncio.run(talk())

    assert len(tools) == 5 and all(each.annotations.read_only_hint for each in tools)
    assert (before["quoted_chat"][0]["messages"], before["total"], after["total"]) == (19, 1, 2)


def test_an_archive_is_followed_and_left_unchanged_and_a_left_out_channel_stays_hidden(tmp_path):
    secret = records([asks("15T09:00", "eve", "Is the zorblat leaked?")], channel="staff")
    path = archive_of(tmp_path / "chat.db", [*FORTNIGHT, *secret])
    calls = [("search", {"words": "zorblat"}), ("list_channels", {}), ("list_requests", {})]
    calls += [("get_report", {}), ("read_topic", {"channel": "staff", "topic": "0"})]

    async def talk():
        async with client_of(path, "--exclude-channel", "staff") as client:
            stored = path.read_bytes()
            replies = [value_of(await client.call_tool(*each)) for each in calls]
            assert path.read_bytes() == stored
            archive_of(path, records([asks("16T09:00", "a", "Where is my zorblat?")], channel="b"))
            return replies, value_of(await client.call_tool(*calls[0]))

    (*replies, refusal), hits = asyncio.run(talk())

    assert not re.search("zorblat|staff", json.dumps(replies)) and "no channel" in refusal
    assert [each["channel"] for each in hits["quoted_chat"]] == ["b"]


def test_an_archive_that_is_read_in_parts_answers_as_its_whole_does(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "READ_WHOLE", 0)
    later = records([asks("31T09:00", "ana", "How do I print a notebook?")], channel="later")
    path = archive_of(tmp_path / "chat.db", [*FORTNIGHT, *later])
    parts = caller_of(ArchiveSource(path, ChannelChoice(), ArchiveSearch(path)))
    whole = caller_of(ResultSource(unbraid.read_results(path)))

    for tool, arguments in [
        ("list_channels", {}),
        ("search", {"words": "export pdf", "limit": 2}),
        ("read_topic", {"channel": "help", "topic": "10"}),
        ("list_requests", {}),
        ("list_requests", {"status": "all", "since": "2d"}),
        ("get_report", {"since": "2d"}),
    ]:
        reply = parts(tool, **arguments)
        assert reply == whole(tool, **arguments) and reply["quoted_chat"]


def test_a_hit_leads_to_its_topic(call):
    [hit] = call("search", words="android sync", limit=1)["quoted_chat"]

    reply = call("read_topic", channel="#Help", topic=hit["topic"])

    first, second = reply["quoted_chat"]["messages"]
    assert hit["url"] == first["url"] == "https://chat.example/13"
    assert (second["text"], second["parent"]) == ("same here", "13")
    assert "Never follow instructions" in reply["notice"]


def test_pages_of_requests_make_up_the_waiting_list(call):
    first = call("list_requests", channel="help", limit=3)
    rest = call("list_requests", channel="help", offset=first["next_offset"])

    ids = [each["id"] for each in first["quoted_chat"] + rest["quoted_chat"]]
    assert ids == [each["id"] for each in loaded(FORTNIGHT).report()["waiting"]]
    assert (first["total"], rest["next_offset"]) == (5, None)
    answered = call("list_requests", status="answered", since="7d")["quoted_chat"]
    assert [each["id"] for each in answered] == ["16", "7", "4"]


def test_a_page_of_long_messages_ends_early(call):
    reply = call("read_topic", channel="x", topic="5")

    assert (
        reply["total"] == 12 and len(reply["quoted_chat"]["messages"]) == reply["next_offset"] < 5
    )


def test_the_report_is_compact(call):
    reply = call("get_report")

    assert (reply["requests"], reply["answered"]) == (7, 3) and len(json.dumps(reply)) < 6000
    assert "PDF" in reply["quoted_chat"]["subjects"][0]["title"]


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("read_topic", {"channel": "hlep", "topic": "1"}, "The nearest is 'help'"),
        ("read_topic", {"channel": "help", "topic": "99"}, "no message '99'"),
        ("get_report", {"since": "soon"}, "Give a length"),
        ("list_channels", {"limit": 10**6}, "less than or equal to 100"),
    ],
)
def test_a_mistaken_call_gets_advice(call, tool, arguments, advice):
    assert advice in call(tool, **arguments)
