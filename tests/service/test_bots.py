"""The example bots, fed events through their libraries' own parsers. Neither service is called."""

import asyncio
import importlib
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import discord
import httpx
import pytest
from discord_exports import id_at
from serving import all_records, load_into
from slack_bolt import App, BoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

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


ANA, LEE = discord_user(10**17 + 1, "ana"), discord_user(10**17 + 2, "lee")


def discord_message(minute, author, content, channel="20", **more):
    return {
        **{"id": id_at(minute), "channel_id": channel, "guild_id": "10", "type": 0},
        **{"author": author, "content": content, "edited_timestamp": None, "pinned": False},
        **{"attachments": [], "embeds": [], "mentions": [], "mention_roles": []},
        **{"tts": False, "mention_everyone": False, **more},
    }


def created(*arguments, **more):
    return "MESSAGE_CREATE", discord_message(*arguments, **more)


def deleted(minute, channel="20"):
    return "MESSAGE_DELETE", {"id": id_at(minute), "channel_id": channel, "guild_id": "10"}


def opened(minute, name, parent="30"):
    times = {"auto_archive_duration": 60, "archive_timestamp": "2031-01-01T00:00:00+00:00"}
    return "THREAD_CREATE", {
        **{"id": id_at(minute), "guild_id": "10", "parent_id": parent, "name": name, "type": 11},
        **{"owner_id": LEE["id"], "message_count": 0, "member_count": 1},
        "thread_metadata": {"archived": False, **times},
    }


def post(minute, title, text):
    return opened(minute, title), created(minute, ANA, text, id_at(minute))


@pytest.fixture
def discord_run(example, forwarder):
    """Start a bot anew, give it events, and stop it. With a history, it first catches up."""
    channels = [
        {"id": "5", "type": 4, "name": "Support", "position": 0},
        {"id": "20", "type": 0, "name": "help", "position": 0, "parent_id": "5"},
        {"id": "30", "type": 15, "name": "ideas", "position": 1, "parent_id": "5"},
    ]
    everyone = {"id": "10", "name": "@everyone", "permissions": str(1 << 10 | 1 << 16)}

    async def receive(events, history, hidden):
        async def logs_from(channel, *_, **__):
            return [each for each in history[::-1] if each["channel_id"] == str(channel)]

        async def archived(*_, **__):
            return {"threads": [], "has_more": False}

        async def get_channel(id_):
            is_hidden = str(id_) in hidden
            response = SimpleNamespace(status=403 if is_hidden else 404, reason="")
            raise (discord.Forbidden if is_hidden else discord.NotFound)(response, "")

        async with example("discord_bot").Bot(forwarder) as bot:
            gateway = bot._connection
            guild = {"id": "10", "name": "Forge", "channels": channels, "roles": [everyone]}
            guild = gateway._add_guild_from_data(guild)
            member = {"user": ANA, "roles": [], "flags": 0}
            guild._add_member(discord.Member(data=member, guild=guild, state=gateway))
            if history:
                gateway.user = discord.ClientUser(state=gateway, data=ANA)
                bot.http.logs_from, bot.http.get_public_archived_threads = logs_from, archived
                bot.http.get_channel = get_channel
                await bot.on_connect()
            for name, payload in events:
                gateway.parsers[name](payload)
            if history:
                await bot.on_ready()
            await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    def run(*events, history=(), hidden=()):
        forwarder._names.clear()
        asyncio.run(receive(events, history, hidden))
        forwarder.last_heard().result()

    return run


def texts(store):
    return {name: [r.text for r in store.records(name, None, 99)] for name in store.channels()}


def test_the_discord_bot_forwards_messages_edits_and_deletions(discord_run, client):
    reply = {"type": 19, "message_reference": {"message_id": id_at(1), "channel_id": "20"}}
    discord_run(
        created(1, ANA, "why does my wfi drop?"),
        created(2, LEE, f"<@{ANA['id']}> try this", mentions=[ANA], **reply),
        created(3, LEE, "spam"),
        created(4, LEE, "more spam"),
        created(5, LEE, "", type=7),
        ("MESSAGE_UPDATE", discord_message(1, ANA, "why does my wifi drop?")),
        deleted(3),
        ("MESSAGE_DELETE_BULK", {"ids": [id_at(4)], "channel_id": "20", "guild_id": "10"}),
    )

    asked, answer, *rest = all_records(client, "help")
    assert (asked["speaker"], asked["text"]) == ("ana", "why does my wifi drop?")
    assert asked["url"] == f"https://discord.com/channels/10/20/{asked['id']}"
    assert (answer["text"], answer["mentions"]) == ("@ana try this", ["ana"])
    assert (answer["parent"], answer["channel_category"]) == (asked["id"], "Support")
    assert [(r["text"], r["kind"]) for r in rest] == [
        *[("", "message")] * 2,
        ("Joined the server.", "system"),
    ]


def test_the_discord_bot_gives_messages_as_the_reader_does(discord_run, store):
    starter = discord_message(1, ANA, "why does it drop?")
    stand_in = {"message_reference": {"message_id": id_at(1), "channel_id": "20"}, "type": 21}
    poll = {"question": {"text": "When?"}, "expiry": "2031-03-01T00:00:00+00:00"}
    poll["answers"] = [{"answer_id": 1, "poll_media": {"text": "Now"}}]
    discord_run(
        ("MESSAGE_CREATE", starter),
        opened(1, "wifi", "20"),
        created(2, LEE, "", id_at(1), referenced_message=starter, **stand_in),
        created(3, LEE, "", embeds=[{"title": "Status", "description": "down"}]),
        created(4, LEE, "", sticker_items=[{"id": "1", "name": "Wave", "format_type": 1}]),
        created(5, LEE, "", poll=poll),
        *post(6, ".", "dots"),
        *post(7, "..", "more dots"),
    )

    assert texts(store) == {
        "help": ["why does it drop?", "Status\ndown", "[Wave]", "When?\nNow"],
        "wifi": ["wifi\nwhy does it drop?"],
        ".": ["dots"],
        "..": ["more dots"],
    }
    [copy] = store.records("wifi", None, 1)
    assert (copy.speaker, copy.reply_to, copy.channel_category) == (
        "ana",
        id_at(1),
        "Support / help",
    )


def test_after_a_restart_the_discord_bot_erases_what_is_deleted(discord_run, store):
    discord_run(*post(1, "Question", "one"), *post(2, "Question", "two"), *post(3, "Gone", "three"))
    discord_run(opened(1, "Renamed"), created(4, LEE, "four", id_at(1)))
    second = f"Question [{id_at(2)}]"

    # The threads are archived by now, so the bot is not told of them.
    discord_run(deleted(2, id_at(2)), ("THREAD_DELETE", opened(3, "Gone")[1]))
    assert texts(store) == {"Question": ["Question\none", "four"], second: [""], "Gone": [""]}

    discord_run(created(5, LEE, "stays"), ("CHANNEL_DELETE", {"id": "30", "guild_id": "10"}))
    assert texts(store) == {"Question": ["", ""], second: [""], "Gone": [""], "help": ["stays"]}


def test_the_discord_bot_catches_up_before_it_goes_on(discord_run, store):
    discord_run(created(1, ANA, "frist"), created(2, LEE, "spam"))
    history = [
        discord_message(0, LEE, "from before the archive"),
        discord_message(1, ANA, "first", edited_timestamp="2031-03-01T00:00:00+00:00"),
        discord_message(30, LEE, "missed"),
        discord_message(40, ANA, "hi", id_at(40)),
    ]

    discord_run(opened(40, "New post"), created(60, ANA, "live"), history=history)

    assert texts(store) == {"help": ["first", "", "missed", "live"], "New post": ["New post\nhi"]}


def test_the_discord_bot_erases_a_post_that_was_deleted_while_it_was_down(discord_run, store):
    old, hello = -20 * 24 * 60, discord_message(9, LEE, "hello")
    posts = post(old, "Old", "a"), post(1, "Gone", "b"), post(2, "Hidden", "c"), post(3, "On", "d")
    discord_run(*(event for each in posts for event in each), ("MESSAGE_CREATE", hello))

    discord_run(opened(3, "On"), history=[posts[3][1][1], hello], hidden=[id_at(2)])

    assert {name for name, own in texts(store).items() if own == [""]} == {"Gone"}


class Directory(WebClient):
    """Answers the bot's questions from memory, after any `faults`."""

    def __init__(self):
        super().__init__()
        self.faults, self.history = [], []

    def api_call(self, method, *, params, **_):
        if self.faults:
            raise SlackApiError(
                "no", httpx.Response(self.faults.pop(), headers={"Retry-After": "0"})
            )
        if method == "conversations.info":
            return {"channel": {"name": {"C1": "help", "C2": "dev"}[params["channel"]]}}
        if method == "users.conversations":
            return {"channels": [{"id": "C1", "name": "help"}]}
        if method == "conversations.history":
            return {"messages": [m for m in self.history if m.get("thread_ts", m["ts"]) == m["ts"]]}
        if method == "conversations.replies":
            return {"messages": [m for m in self.history if m.get("thread_ts") == params["ts"]]}
        assert method == "users.info"
        return {"user": {"profile": {"display_name": "", "real_name": params["user"].lower()}}}


@pytest.fixture
def slack():
    return Directory()


@pytest.fixture
def slack_event(example, forwarder, slack):
    def authorize():
        return AuthorizeResult(enterprise_id=None, team_id="T1", bot_id="B0", bot_user_id="U0")

    app = App(client=slack, authorize=authorize, process_before_response=True)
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


@pytest.mark.parametrize(("faults", "speaker"), [([429, 429], "ana"), ([500], "ANA")])
def test_the_slack_bot_keeps_a_message_if_a_look_up_fails(
    slack_event, slack, forwarder, client, faults, speaker
):
    slack.faults += faults
    slack_event(ts="1930000000.000100", user="ANA", text="hi")

    assert [(r["speaker"], r["text"]) for r in forwarded(forwarder, client, "help")] == [
        (speaker, "hi")
    ]


def test_the_slack_bot_gives_messages_as_the_reader_does(slack_event, forwarder, client):
    root, reply = "1930000000.000100", "1930000001.000100"
    slack_event(ts=root, user="ANA", bot_id="B7", text="<!here> <#C2> <https://a.example|docs>")
    slack_event(ts=reply, user="LEE", text="", attachments=[{"title": "Fix"}], thread_ts=root)

    first, second = forwarded(forwarder, client, "help")
    assert (first["text"], first["bot"]) == ("@here #dev docs (https://a.example)", False)
    assert second["text"] == "Fix"
    assert second["url"].endswith(f"?thread_ts={root}&cid=C1")

    slack_event(type="channel_deleted")
    assert [r["text"] for r in forwarded(forwarder, client, "help")] == ["", ""]


def test_the_slack_bot_catches_up(example, slack_event, slack, forwarder, client):
    root, spam, reply, later = (f"193000{n}000.000100" for n in range(4))
    slack_event(ts=root, user="ANA", text="frist")
    slack_event(ts=spam, user="MIA", text="spam")
    slack.history = [
        {"ts": later, "user": "MIA", "text": "later"},
        {"ts": reply, "user": "LEE", "text": "a reply", "thread_ts": root},
        {"ts": root, "user": "ANA", "text": "first", "edited": {}, "reply_count": 1},
    ]

    example("slack_bot").Bot(slack, forwarder).catch_up()

    found = forwarded(forwarder, client, "help")
    assert [record["text"] for record in found] == ["first", "", "a reply", "later"]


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
