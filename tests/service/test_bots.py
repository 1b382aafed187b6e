"""The example bots, fed events through their libraries' own parsers. Neither service is called."""

import asyncio
import importlib
from contextlib import closing
from pathlib import Path

import discord
import httpx
import pytest
from serving import all_records, load_into
from slack_bolt import App, BoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return importlib.import_module


@pytest.fixture
def forwarder(example, client):
    """A forwarder whose requests go straight to the application."""
    with closing(example("forwarder").Forwarder("http://127.0.0.1", pause=0)) as forwarder:
        forwarder._client.close()
        forwarder._client = client
        yield forwarder


def forwarded(forwarder, client, channel):
    forwarder.delete(channel, "from before the bot came").result()
    return all_records(client, channel)


def discord_user(id_, name):
    return {"id": str(id_), "username": name, "discriminator": "0", "avatar": None}


def discord_message(id_, author, content, **more):
    return {
        **{"id": str(id_ << 22), "channel_id": "20", "guild_id": "10", "type": 0},
        **{"author": author, "content": content, "edited_timestamp": None, "pinned": False},
        **{"attachments": [], "embeds": [], "mentions": [], "mention_roles": []},
        **{"tts": False, "mention_everyone": False, **more},
    }


def test_the_discord_bot_forwards_messages_edits_and_deletions(example, forwarder, client):
    ana, lee = discord_user(100000000000000001, "ana"), discord_user(100000000000000002, "lee")
    member = {"user": ana, "roles": [], "flags": 0}
    room = {"id": "20", "type": 0, "name": "help", "position": 0}
    reply = {"type": 19, "message_reference": {"message_id": str(1 << 22), "channel_id": "20"}}
    place = {"channel_id": "20", "guild_id": "10"}
    events = [
        ("CREATE", discord_message(1, ana, "why does my wfi drop?")),
        ("CREATE", discord_message(2, lee, f"<@{ana['id']}> try this", mentions=[ana], **reply)),
        ("CREATE", discord_message(3, lee, "spam")),
        ("CREATE", discord_message(4, lee, "more spam")),
        ("CREATE", discord_message(5, lee, "", type=7)),
        ("UPDATE", discord_message(1, ana, "why does my wifi drop?")),
        ("DELETE", {"id": str(3 << 22), **place}),
        ("DELETE_BULK", {"ids": [str(4 << 22)], **place}),
    ]

    async def receive():
        async with example("discord_bot").Bot(forwarder) as bot:
            gateway = bot._connection
            guild = {"id": "10", "name": "Forge", "channels": [room]}
            guild = gateway._add_guild_from_data(guild)
            guild._add_member(discord.Member(data=member, guild=guild, state=gateway))
            for name, payload in events:
                gateway.parsers[f"MESSAGE_{name}"](payload)
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    asyncio.run(receive())

    asked, answer, *rest = forwarded(forwarder, client, "help")
    assert (asked["speaker"], asked["text"]) == ("ana", "why does my wifi drop?")
    assert asked["url"] == f"https://discord.com/channels/10/20/{asked['id']}"
    assert (answer["text"], answer["mentions"]) == ("@ana try this", ["ana"])
    assert answer["parent"] == asked["id"]
    assert [(r["text"], r["kind"]) for r in rest] == [("", "message")] * 2 + [("", "system")]


class Directory(WebClient):
    """Answers the bot's two questions from memory."""

    def api_call(self, method, *, params, **_):
        if method == "conversations.info":
            return {"channel": {"name": "help"}}
        assert method == "users.info"
        return {"user": {"profile": {"display_name": "", "real_name": params["user"].lower()}}}


@pytest.fixture
def slack_event(example, forwarder):
    def authorize():
        return AuthorizeResult(enterprise_id=None, team_id="T1", bot_id="B0", bot_user_id="U0")

    app = App(client=Directory(), authorize=authorize, process_before_response=True)
    example("slack_bot").forward(app, forwarder)

    def receive(**event):
        event = {"type": "message", "channel": "C1", **event}
        body = {"type": "event_callback", "team_id": "T1", "event": event}
        assert app.dispatch(BoltRequest(body=body, mode="socket_mode")).status == 200

    return receive


def test_the_slack_bot_forwards_messages_edits_and_deletions(slack_event, forwarder, client):
    first, second, third, fourth = (f"1930000000.00010{n}" for n in range(4))
    slack_event(ts=first, user="ANA", text="is 1 &lt; 2?")
    slack_event(ts=second, user="LEE", text="<@ANA> tyr it", thread_ts=first)
    slack_event(ts=third, user="MIA", text="spam")
    slack_event(ts=fourth, user="RAJ", text="<@RAJ> has joined", subtype="channel_join")
    slack_event(subtype="message_changed", message={"ts": second, "text": "<@ANA> try it"})
    slack_event(subtype="message_deleted", deleted_ts=third)

    asked, answer, spam, joined = forwarded(forwarder, client, "help")
    assert (asked["text"], asked["time"]) == ("is 1 < 2?", "2031-02-27T23:06:40.000100Z")
    assert (answer["text"], answer["mentions"], answer["topic"]) == ("@ana try it", ["ana"], first)
    assert (spam["text"], joined["kind"]) == ("", "system")

    gone = {"ts": first, "subtype": "tombstone", "text": "This message was deleted."}
    slack_event(subtype="message_changed", message=gone)
    assert forwarded(forwarder, client, "help")[0]["text"] == ""


def test_the_slack_bot_goes_on_from_a_loaded_export(slack_event, forwarder, client, store):
    load_into(store, ROOT / "tests/readers/cases/slack-threads-across-days/export")
    root = next(r["export_thread"] for r in all_records(client, "help") if r["export_thread"])

    slack_event(ts="1930000000.000100", user="LEE", text="a late reply", thread_ts=root)

    assert forwarded(forwarder, client, "help")[-1]["thread"] == root


def test_the_forwarder_sends_again_until_the_server_is_back(forwarder, client, monkeypatch):
    request, faults = client.request, [httpx.ConnectError("down"), httpx.Response(503)]

    def unreliable(*arguments, **options):
        outcome = faults.pop() if faults else request(*arguments, **options)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    monkeypatch.setattr(client, "request", unreliable)
    forwarder.post("a/b", {"id": "1", "speaker": "ana", "text": "hi"})
    forwarder.edit("a/b", "1", "hello").result()

    assert [record["text"] for record in all_records(client, "a%2Fb")] == ["hello"]
