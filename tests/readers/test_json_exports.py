"""Slack, Discord, Telegram, Matrix, Twitch and YouTube, beyond what their samples show."""

import json

import pytest

from unbraid import read
from unbraid.core.errors import InputError, UnbraidWarning


def sample(cases, name):
    (path,) = (p for p in (cases / name).glob("*.json") if p.name != "expected.json")
    return json.loads(path.read_bytes())


EXPORTS = ["discord-json-replies", "telegram-entities", "matrix-threads", "twitch-vod-json"]


def records_of(export):
    return export.get("messages") or export["comments"]


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("odd", [None, 7, {}, {"id": [1], "_id": [1], "event_id": [1]}])
def test_one_odd_record_is_skipped_with_its_place(cases, save, parse, name, odd):
    export = sample(cases, name)
    clean = parse("a.json", export)
    records_of(export).insert(0, odd)

    with pytest.warns(UnbraidWarning, match=r"a\.json, record 1: "):
        log = read(save("a.json", export))

    assert (list(log), log.not_understood) == (clean, 1)


@pytest.mark.parametrize("name", EXPORTS)
def test_overlapping_exports_are_merged_by_id(cases, save, parse, name):
    export = sample(cases, name)
    whole, records = parse("whole.json", export), list(records_of(export))
    records_of(export)[:] = records[:6]
    early = save("early.json", export)
    records_of(export)[:] = records

    assert list(read([early, save("late.json", export)])) == whole


@pytest.mark.parametrize("name", EXPORTS)
def test_the_order_of_keys_does_not_matter(cases, parse, name):
    export = sample(cases, name)
    turned = dict(reversed(export.items()))

    assert [m._replace(url=None) for m in parse("a.json", turned)] == [
        m._replace(url=None) for m in parse("a.json", export)
    ]


def test_discord_may_be_newest_first_and_in_parts(cases, save, parse):
    export = sample(cases, "discord-json-replies")
    whole, newest_first = parse("whole.json", export), export["messages"][::-1]
    one = save("a.json", export | {"messages": newest_first[:4]})
    two = save("a [part 2].json", export | {"messages": newest_first[4:]})

    assert list(read([one, two])) == whole


def test_discord_gives_mentions_bots_links_and_media(cases, parse):
    export = sample(cases, "discord-json-replies")
    export["messages"][2] |= {"content": "", "attachments": [{"fileName": "tile.png"}]}
    export["messages"][5] |= {"content": "thanks <@!400000000000000002> <:gem:12>", "mentions": []}

    messages = parse("a.json", export)

    assert messages[2].text == "[tile.png]"
    assert messages[5].text == "thanks @Zeynep [mod] :gem:"
    assert messages[5].mentions == ("Zeynep [mod]",)
    assert (messages[6].bot, messages[6].mentions) == (True, ("kit",))
    assert messages[4].reply_to is None
    assert messages[1].url.endswith("/900000000000000011/1200000000000000002")


def long_discord_export(cases):
    """Return an export too long to be read in one piece, with every field that is read."""
    export = sample(cases, "discord-json-replies")
    first = export["messages"][0]
    wordless = [
        {"attachments": [{"fileName": "tile.png"}]},
        {"stickers": [{"name": "wave"}]},
        {"embeds": [{"title": "Build 12", "fields": [{"name": "took", "value": 1.50}]}]},
        {"forwardedMessage": {"content": "see the pins"}},
        {"interaction": {"user": {"id": 7, "name": "kit"}}},
    ]
    kinds = [*export["messages"], *(first | {"content": ""} | each for each in wordless)]
    stamp = {"timestamp": first["timestamp"]}
    export["messages"] = [each | stamp | {"id": str(at)} for at, each in enumerate(kinds * 100)]
    return export


@pytest.mark.parametrize("indent", [None, 2])
def test_a_long_discord_export_loses_no_field_that_is_read(cases, parse, indent):
    export = long_discord_export(cases)
    export["messages"][-100]["content"] = "half a pair: \ud83d"
    header = {name: export[name] for name in ("guild", "channel")}
    # Exports that are joined end to end, each with one message, are parsed whole.
    one_by_one = "".join(json.dumps(header | {"messages": [each]}) for each in export["messages"])

    assert parse("a.json", json.dumps(export, indent=indent)) == parse("b.json", one_by_one)


def test_deep_nesting_is_refused_late_in_a_discord_export_too(cases, parse):
    export = long_discord_export(cases)
    export["messages"][-100]["reactions"] = json.loads("[" * 300 + "]" * 300)

    with pytest.raises(InputError, match="200"):
        parse("a.json", export)


def test_two_chats_with_one_name_stay_apart(cases, parse):
    export = sample(cases, "telegram-whole-account")
    for chat in export["chats"]["list"]:
        chat["name"] = "Club"

    assert {m.channel for m in parse("result.json", export)} == {"Club", "Club (2)"}


def test_telegram_without_epochs_keeps_local_time_and_names_its_media(cases, parse):
    export = sample(cases, "telegram-entities")
    photo = export["messages"][6]
    del photo["date_unixtime"]
    photo |= {"text": "", "from_id": 103}
    mention = {"type": "mention_name", "text": "Lev", "user_id": 103}
    export["messages"][8]["text"] = [mention, " yes"]

    by_id = {m.id: m for m in parse("result.json", export)}

    assert (by_id["47"].text, by_id["47"].time) == ("[photo]", "2024-09-03T21:03:00")
    assert by_id["49"].mentions == ("Лев",)


def event(number, content, type_="m.room.message", sender="@ana:x.org", **more):
    stamp = 1_700_000_000_000 + number
    fields = {"event_id": f"${number}", "origin_server_ts": stamp, "sender": sender}
    return fields | {"type": type_, "content": content} | more


def test_matrix_applies_edits_and_later_names_and_keeps_what_was_deleted(parse):
    def edit(body):
        relation = {"rel_type": "m.replace", "event_id": "$1"}
        return {"body": f"* {body}", "m.new_content": {"body": body}, "m.relates_to": relation}

    events = [
        event(1, {"body": "teh map"}),
        event(2, edit("the map")),
        event(3, edit("not my words"), sender="@raj:x.org"),
        event(4, {}, sender="@raj:x.org"),
        event(5, {"m.relates_to": {"event_id": "$1", "key": "👍"}}, "m.reaction"),
        event(6, {"displayname": "Ana Lu"}, "m.room.member", state_key="@ana:x.org"),
        event(
            7, {"body": "built", "msgtype": "m.notice", "m.mentions": {"user_ids": ["@ana:x.org"]}}
        ),
    ]

    messages = parse("export.json", {"room_name": "Maps", "messages": events})

    assert (messages[0].speaker, messages[0].text, messages[1].kind) == (
        "Ana Lu",
        "the map",
        "system",
    )
    assert (messages[3].speaker, messages[3].text, messages[3].kind) == (
        "raj",
        "[deleted]",
        "system",
    )
    assert (messages[4].kind, messages[4].reply_to) == ("reaction", "$1")
    assert (messages[6].bot, messages[6].mentions) == (True, ("Ana Lu",))


def test_twitch_resolves_handles_and_keeps_the_words_of_a_subscriber(cases, parse):
    export = sample(cases, "twitch-vod-json")
    export["comments"][2]["message"]["body"] += "They've subscribed for 3 months! nice glaze"

    messages = parse("a.json", export)

    assert (messages[2].kind, messages[2].text) == ("message", "nice glaze")
    assert (messages[3].bot, messages[6].mentions) == (True, ("はるか",))


def test_youtube_passes_over_actions_that_add_no_message(cases, save):
    (path,) = (cases / "youtube-live-chat").glob("*.live_chat.json")
    ticker = {"replayChatItemAction": {"actions": [{"addLiveChatTickerItemAction": {}}]}}

    log = read(save(path.name, f"{json.dumps(ticker)}\n{path.read_text('utf-8')}"))

    assert list(log) == list(read(path))


def post(ts, text, **more):
    return {"type": "message", "ts": ts, "user": "U1", "text": text} | more


@pytest.fixture
def slack(save, tmp_path):
    save("export/org_users.json", [{"id": "U1", "name": "ana", "profile": {"real_name": "Ana Lu"}}])
    save("export/dms.json", [{"id": "D1"}])
    save("export/help/2024-03-01.json", [post("1709280000.000100", "<@U1> <https://a.org|docs>")])
    save("export/D1/2024-03-01.json", [post("1709280000.000100", "", files=[{"name": "a.png"}])])
    return tmp_path / "export"


def test_slack_names_come_from_the_lists_above_a_channel_or_a_day(slack):
    for path in (slack / "help", slack / "help/2024-03-01.json"):
        (message,) = read(path)
        assert message[:3] == ("Ana Lu", "@Ana Lu docs (https://a.org)", "1709280000.000100")
        assert (message.channel, message.mentions) == ("help", ("Ana Lu",))


def test_slack_channels_can_be_picked(slack):
    assert [m.text for m in read(slack, channel="#d1")] == ["[a.png]"]


def test_a_damaged_day_costs_only_itself(slack, save):
    save("export/help/2024-03-02.json", '[{"type": "message", "ts": "17')

    with pytest.warns(UnbraidWarning, match=r"2024-03-02\.json:1: the JSON is incomplete"):
        log = read(slack)

    assert (len(log), log.not_understood) == (2, 1)


def test_a_typed_handle_is_a_mention_by_display_name(cases, slack, save, parse):
    export = sample(cases, "discord-json-replies")
    export["messages"][2]["content"] = "@Moss_77, not moss_77@example.org or @nobody"
    day = save("export/help/2024-03-02.json", [post("1709380000.000100", "ping @ana.")])

    assert parse("a.json", export)[2].mentions == ("Moss",)
    assert [m.mentions for m in read(day)] == [("Ana Lu",)]


def test_files_that_people_attached_are_not_read_as_chat(cases, save, tmp_path):
    save("result.json", sample(cases, "telegram-entities"))
    save("files/pasted.log", "[09:00] <ana> hi\n")

    assert read(tmp_path).format == "telegram"


def test_a_slack_enterprise_export_has_its_people_above_its_workspaces(save, tmp_path):
    said = {"type": "message", "ts": "1709629200.000100", "user": "W1", "text": ""}
    said["attachments"] = [{"blocks": [{"type": "section", "text": {"text": "build failed"}}]}]
    save("org_users.json", [{"id": "W1", "name": "ana"}])
    save("teams/kiln/help/2024-03-05.json", [said])

    assert [m[:2] for m in read(tmp_path)] == [("ana", "build failed")]


def test_a_discord_csv_may_have_its_columns_in_another_order(parse):
    table = "Date,Author,Content,Author ID,Attachments,Reactions\n,ana,Pinned a message.,7,,\n"

    assert [m.kind for m in parse("a.csv", table + ",ana,hi,7,,\n")] == ["system", "message"]


def test_a_youtube_chat_of_one_line_is_read(parse, cases):
    (sample,) = cases.glob("youtube-live-chat/*.live_chat.json")
    line = next(each for each in sample.read_text("utf-8").split("\n") if "TextMessage" in each)

    assert len(parse("chat.json", line)) == 1


def test_the_link_to_a_slack_reply_names_its_thread(cases):
    root, reply, *_ = read(cases / "slack-dump-replies/C07BUILD01.json")

    assert root.url == "https://slack.com/archives/C07BUILD01/p1712048400000100"
    assert reply.url.endswith("/p1712048640000100?thread_ts=1712048400.000100&cid=C07BUILD01")
    assert root.channel == "builds"


def test_a_deleted_slack_file_is_a_system_line(parse):
    posts = [post("1.1", "hi"), post("2.1", "", files=[{"mode": "tombstone"}])]

    assert [(m.kind, m.text) for m in parse("a.json", posts)][1] == ("system", "[deleted]")


def test_the_ids_in_a_matrix_link_are_percent_encoded(parse):
    said = event(1, {"body": "hi"}, room_id="!a:x.org") | {"event_id": "$Qm9v/a2Vl+cGVy"}

    assert (
        parse("a.json", [said])[0].url
        == "https://matrix.to/#/!a:x.org/$Qm9v%2Fa2Vl%2BcGVy?via=x.org"
    )


def youtube_line(renderer, item, **beside):
    action = {"addChatItemAction": {"item": {renderer: {"id": renderer} | item}}}
    return json.dumps({"replayChatItemAction": {"actions": [action]}} | beside) + "\n"


HELLO = {"authorName": {"simpleText": "ana"}, "message": {"runs": [{"text": "hi"}]}}


@pytest.mark.parametrize(
    ("beside", "end"), [({"videoOffsetTimeMsec": "75400"}, "&t=75s"), ({}, "")]
)
def test_a_youtube_chat_saved_while_live_links_to_its_offset(parse, beside, end):
    line = youtube_line("liveChatTextMessageRenderer", HELLO, isLive=True, **beside)

    (message,) = parse("Sky [aB3dE5fG7hI].live_chat.json", line)

    assert message.url == f"https://www.youtube.com/watch?v=aB3dE5fG7hI{end}"


def test_youtube_gifts_have_their_giver_and_their_words(parse):
    header = {"authorName": {"simpleText": "raj"}, "primaryText": {"runs": [{"text": "Sent 5"}]}}
    memberships = {"header": {"liveChatSponsorshipsHeaderRenderer": header}}
    gift = {"authorName": {"content": "lee "}, "text": {"content": "sent Star"}}
    lines = youtube_line("liveChatTextMessageRenderer", HELLO)
    lines += youtube_line("liveChatSponsorshipsGiftPurchaseAnnouncementRenderer", memberships)
    lines += youtube_line("giftMessageViewModel", gift)

    assert [m[:2] for m in parse("a.json", lines)[1:]] == [("raj", "Sent 5"), ("lee", "sent Star")]


def test_telegram_lists_and_rich_messages_keep_all_their_words(cases, parse):
    export = sample(cases, "telegram-poll-todo-rich")
    _, todo, rich = export["messages"]
    todo["todo_list"]["answers"] = [{"text": "Dig", "id": 1}, {"text": ["Wa", {"text": "ter"}]}]
    item = {"blocks": [{"type": "paragraph", "text": {"type": "plain", "text": "Bring cans"}}]}
    rich["rich_message"]["blocks"] += [{"type": "divider"}, {"type": "list", "items": [item]}]

    assert [m.text for m in parse("result.json", export)[1:]] == [
        "Jobs for the weekend\nDig\nWater",
        "The water is off until Friday\nBring cans",
    ]


def test_telegrams_bad_escapes_are_mended_all_through_a_long_file(parse):
    record = r'{"id": %d, "type": "message", "date": "2021-05-03", "from_id": 1, "text": "\x01%s"}'
    records = ",\n".join(record % (number, "a" * 200) for number in range(3000))

    messages = parse("result.json", f'{{"messages": [\n{records}\n]}}')

    assert [m.text for m in messages] == ["\x01" + "a" * 200] * 3000


def test_a_discord_embed_gives_its_title_and_each_field(cases, parse):
    export = sample(cases, "discord-embed-fields")
    fields = [{"name": "Queue", "value": "40 minutes"}, {"name": "Disk", "value": "full"}]
    export["messages"][1]["embeds"] = [{"title": "Status", "fields": fields}]

    assert parse("a.json", export)[1].text == "Status\nQueue\n40 minutes\nDisk\nfull"
