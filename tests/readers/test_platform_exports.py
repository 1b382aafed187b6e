"""Discord's API, Messenger, Google Chat, Teams, Zulip, Mattermost, Rocket.Chat and Signal."""

import json
import shutil

import pytest

from unbraid import read
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers.files.grouping import exports

GUID = "062cc59e-f7fa-4a1f-a99e-bf5f58aed949"
COMMENTS = {"comments_v2": [{"data": [{"author": "Ana", "comment": "nice"}]}]}


@pytest.fixture
def sample(cases):
    return lambda pattern: json.loads(next(cases.glob(pattern)).read_bytes())


def as_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(folder):
    return shutil.make_archive(folder, "zip", folder)


@pytest.mark.parametrize(
    "pattern",
    ["messenger-parts/c*", "messenger-encrypted/D*", "googlechat-*/T*", "teams-channel/m*"],
)
def test_a_deleted_message_is_a_system_line(cases, pattern):
    assert [m.kind for m in read(next(cases.glob(pattern))) if m.text == "[deleted]"] == ["system"]


def test_discords_api_gives_links_forwards_and_only_typed_mentions(sample, parse):
    records = sample("discord-api/messages.json")
    records[0] |= {
        "type": 0,
        "content": "",
        "message_snapshots": [{"message": {"content": "sale"}}],
    }
    records[0]["author"]["bot"] = True

    messages = parse("art.json", records)

    assert messages[-1][:2] == ("halvard", "sale")
    assert (messages[-1].reply_to, messages[-1].bot, messages[-1].channel) == (None, True, "art")
    assert [m.mentions for m in messages if m.mentions] == [("halvard", "Noor 🌙")]
    assert messages[1].url.endswith(f"/740000000000000000/740000000000000005/{messages[1].id}")


def sent(second, content, name="Ana Lu"):
    return {
        "sender_name": name,
        "timestamp_ms": 1_700_000_000_000 + 1000 * second,
        "content": content,
    }


@pytest.mark.parametrize("activity", ["", "your_facebook_activity/", "your_instagram_activity/"])
def test_only_the_chats_of_a_whole_meta_download_are_read(save, tmp_path, activity):
    for box, title in (("inbox", "Club"), ("archived_threads", "Caf\u00c3\u00a9")):
        chat = {"messages": [sent(0, "hi")], "title": title}
        save(f"meta/{activity}messages/{box}/{box}_1/message_1.json", chat)
    save(f"meta/{activity}messages/inbox/inbox_1/files/notes.txt", "[09:00] <ana> hi\n")
    save(f"meta/{activity}messages/autofill_information.json", {"autofill": {}})
    save(f"meta/{activity}comments_and_reactions/comments.json", COMMENTS)
    save("meta/ads_information/advertisers.json", {"advertisers": []})

    for path in (
        tmp_path / "meta",
        zipped(tmp_path / "meta"),
        tmp_path / f"meta/{activity}messages",
    ):
        assert [channel.name for channel in read(path).channels] == ["Café", "Club"]


def test_another_chat_beside_a_meta_download_is_still_read(save, tmp_path, sample):
    save("messages/inbox/club_1/message_1.json", {"messages": [sent(0, "hi")]})
    save("work/chat.json", sample("teams-chat/chat.json"))

    assert read(tmp_path).format == "messenger, teams"


def test_messages_of_one_millisecond_keep_their_order_and_differ_in_id(parse):
    messages = parse("a.json", [sent(1, "c"), sent(0, "b"), sent(0, "a")])

    assert [m.text for m in messages] == ["a", "b", "c"]
    assert [m.id for m in messages[:2]] == ["20231114T221320", "20231114T221320-2"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("Ana added Raj Rao to the group.", "system"),
        ("You set the nickname for Raj to R.", "system"),
        ("Ana Lu left the group.", "system"),
        ("Ana reacted 👍 to your message ", "reaction"),
        ("Raj left the group.", "message"),
        ("You left the oven on.", "message"),
        ("é is sound already", "message"),
    ],
)
def test_a_messenger_notice_is_told_by_its_wording_and_its_sender(parse, content, kind):
    assert parse("a.json", [sent(1, content), sent(0, "hi")])[1].kind == kind


def test_an_instagram_edit_replaces_the_text_that_it_resembles(parse):
    texts = ["is it blue? (edited)", "see you at five (edited)", "ok", "see you at fvie"]

    messages = parse("a.json", [sent(9 - at, text) for at, text in enumerate(texts)])

    assert [m.text for m in messages if m.kind == "message"] == [
        "see you at five",
        "ok",
        "is it blue?",
    ]


def in_google_chat(stamp, text="hi"):
    creator = {"name": "Ana", "user_type": "Human"}
    return {"creator": creator, "created_date": stamp, "text": text, "topic_id": text}


@pytest.mark.parametrize(
    "stamp",
    [
        "Wednesday, May 15, 2024 at 1:05:00\u202fPM UTC",
        "Wednesday, 15 May 2024 at 13:05:00 UTC",
        "Mittwoch, 15. Mai 2024 um 13:05:00 UTC",
        "mercredi 15 mai 2024 à 13:05:00 UTC",
        "miércoles, 15 de mayo de 2024, 1:05:00 p.\xa0m. UTC",
        "quarta-feira, 15 de maio de 2024 às 13:05:00 UTC",
        "среда, 15 мая 2024\u202fг. в 13:05:00 UTC",
        "keskiviikko 15. toukokuuta 2024 klo 13.05.00 UTC",
        "2024. május 15., szerda 13:05:00 UTC",
        "15 Mayıs 2024 Çarşamba 13:05:00 UTC",
        "2024年5月15日星期三 UTC 13:05:00",
        "2024年5月15日 星期三 下午1:05:00 [UTC]",
        "2024年5月15日水曜日 13時05分00秒 UTC",
        "2024년 5월 15일 수요일 오후 1시 5분 0초 UTC",
    ],
)
def test_google_chats_dates_are_read_in_the_accounts_language(parse, stamp):
    (message,) = parse("messages.json", {"messages": [in_google_chat(stamp)]})

    assert message.time == "2024-05-15T13:05:00Z"


def test_google_chat_gives_its_name_threads_mentions_and_links(cases, save, tmp_path):
    shutil.copytree(cases / "googlechat-takeout/Takeout", tmp_path / "Takeout")
    save("Takeout/archive_browser.html", "<html><body>Your data</body></html>")
    save("Takeout/Google Chat/Groups/Space AAAAq7Lm2Xc/File-notes.txt", "[09:00] <ana> hi\n")

    messages = list(read(zipped(tmp_path / "Takeout")))

    assert {m.channel for m in messages} == {"Office"}
    assert [m.export_thread for m in messages[:3]] == ["h2Kd9xPq0aE", None, "h2Kd9xPq0aE"]
    assert messages[5].mentions == ("Sofía Prado",)
    assert messages[2].url == "https://chat.google.com/room/AAAAq7Lm2Xc/h2Kd9xPq0aE/u6Yb3nVe7Lo"


def test_a_damaged_list_of_names_costs_only_the_names(save, tmp_path):
    save("Space A/group_info.json", '{"name": "Off')
    save("Space A/messages.json", {"messages": [in_google_chat("15 May 2024 13:05:00 UTC")]})

    with pytest.warns(UnbraidWarning, match=r"group_info\.json:1: .* names in that file"):
        assert [m.channel for m in read(tmp_path)] == ["Space A"]


def capitalised(value):
    if isinstance(value, dict):
        return {key[0].upper() + key[1:]: capitalised(item) for key, item in value.items()}
    return list(map(capitalised, value)) if isinstance(value, list) else value


def test_the_folder_of_microsofts_export_tool_is_read_with_its_channel_names(
    sample, save, tmp_path
):
    posts, chat = (
        sample("teams-channel/messages.json")["value"],
        sample("teams-chat/chat.json")["value"],
    )
    channel = {"id": posts[0]["channelIdentity"]["channelId"], "displayName": "Forms"}
    save(f"teams/{GUID}/messages_{GUID}.json", capitalised(posts + chat))
    save(f"teams/{GUID}/channels_{GUID}.json", capitalised([channel]))
    save(f"teams/{GUID}/teamMembers_{GUID}.json", [{"Id": "1"}])
    save("teams/teamsList.json", [{"Name": "Depot"}])
    save(f"users/{GUID}/messages_{GUID}.json", capitalised(chat))

    forms, group = read(tmp_path).channels

    assert (forms.name, len(forms.messages), len(group.messages)) == ("Forms", 8, 6)
    assert [m.mentions for m in forms.messages if m.mentions] == [("Priya Raman",)]
    assert [m.speaker for m in forms.messages if m.bot] == ["Backup Watch"]
    assert forms.messages[0].text == "members added"


def in_teams(html, **more):
    fields = {"id": "1", "createdDateTime": "2024-10-15T08:00:12.4170000Z", "chatId": "19:a"}
    fields["from"] = {"user": {"id": "u", "displayName": "Ana"}}
    return fields | {"body": {"contentType": "html", "content": html}} | more


CARD = json.dumps({"type": "AdaptiveCard", "body": [{"type": "TextBlock", "text": "Build failed"}]})


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (in_teams("<p>It drops</p>", subject="Wifi"), "Wifi\nIt drops"),
        (in_teams('ok&nbsp;<emoji alt="🙂"></emoji>'), "ok 🙂"),
        (in_teams('<p><img alt="image" src="a"></p>'), "[image]"),
        (in_teams("<attachment></attachment>", attachments=[{"name": "a.pdf"}]), "[a.pdf]"),
        (in_teams("<attachment></attachment>", attachments=[{"content": CARD}]), "Build failed"),
        (in_teams('<blockquote itemtype="s/Reply" itemid="0">hi</blockquote><p>yo</p>'), "yo"),
    ],
)
def test_what_a_teams_message_shows_is_its_text(parse, record, text):
    assert [m.text for m in parse("a.json", record)] == [text]


def test_the_words_of_a_split_teams_mention_are_one_name(parse):
    def mention(at, id_, word):
        return {"id": at, "mentioned": {"user": {"id": id_, "displayName": word}}}

    html = '<at id="0">Raj</at>&nbsp;<at id="1">Rao</at>&nbsp;<at id="2">Lee</at> hi'
    mentions = [mention(0, "r", "Raj"), mention(1, "r", "Rao"), mention(2, "l", "Lee")]

    (message,) = parse("a.json", [in_teams(html, mentions=mentions)])

    assert (message.text, message.mentions) == ("@Raj Rao @Lee hi", ("Raj Rao", "Lee"))


def in_zulip(id_, content, **more):
    fields = {"id": id_, "timestamp": 1_700_000_000 + id_, "sender_full_name": "Ana"}
    return fields | {"content": content} | more


@pytest.mark.parametrize("record", [in_teams("<b>" * 50_000), in_zulip(1, "<div>" * 50_000)])
def test_html_that_is_nested_too_deeply_in_a_record_is_refused(parse, record):
    with pytest.raises(InputError, match=r"record 1: .* nested deeper than the limit"):
        parse("a.json", [record])


def test_a_tag_with_too_many_attributes_in_a_record_is_refused(parse):
    with pytest.raises(InputError, match=r"record 1: .* 1,000 attributes"):
        parse("a.json", [in_teams("<b " + "a='>' " * 1001 + ">")])


def test_a_zulip_quotation_is_a_mark_and_leaves_no_trace_in_the_text(sample, parse):
    typed = "@_**Tove Ek|13** [sagte](https://z.org/#narrow/channel/7-a/topic/b/near/5003):\n"
    typed += "````quote\n@**Lee** try\n```\nls\n```\n````\nThat was it, @**Raj Rao|4**"

    rendered = parse("a.json", sample("zulip-api/messages.json"))[4]
    (raw,) = parse("a.json", [in_zulip(1, typed, content_type="text/x-markdown")])

    assert (rendered.text, rendered.mentions, rendered.reply_to) == ("That was it", (), "5003")
    assert (raw.text, raw.mentions, raw.reply_to) == ("That was it, @Raj Rao", ("Raj Rao",), "5003")


def test_a_zulip_topic_has_one_root_across_pages_and_within_its_channel(save):
    def said(id_, channel, topic):
        return in_zulip(id_, "<p>hi</p>", display_recipient=channel, subject=topic)

    direct = said(4, [{"id": 1, "full_name": "Ana"}, {"id": 2, "full_name": "Raj"}], "")
    later = save(
        "a.json", {"messages": [said(2, "help", "✔ Wifi"), said(3, "dev", "wifi"), direct]}
    )
    earlier = save("b.json", {"messages": [said(1, "help", "wifi")]})

    assert [(m.channel, m.id, m.export_thread) for m in read([later, earlier])] == [
        ("help", "1", "1"),
        ("help", "2", "1"),
        ("dev", "3", "3"),
        ("Ana, Raj", "4", None),
    ]


@pytest.mark.parametrize("name", [".E2.9C.94.20wifi.json", ".28no.20topic.29.json", "license.json"])
def test_no_topic_of_a_zulip_archive_is_passed_over_for_its_name(cases, save, tmp_path, name):
    shutil.copytree(cases / "zulip-archive/zulip_json", tmp_path / "all")
    save(f"all/12-data-tools/{name}", [in_zulip(999, "<p>hi</p>")])

    (channel,) = read(tmp_path / "all").channels

    assert (channel.name, len(channel.messages)) == ("data tools", 7)
    assert list(map(len, exports([tmp_path / "all"]))) == [3]


def test_a_zulip_organizations_export_gets_its_names_from_the_realm(save, tmp_path):
    def said(id_, sender):
        fields = {"id": id_, "sender": sender, "recipient": 9, "subject": "wifi", "content": "*hi*"}
        return fields | {"rendered_content": "<p>hi</p>", "date_sent": 1_700_000_000.5 + id_}

    realm = {
        "zerver_userprofile": [{"id": 1, "full_name": "Ana"}],
        "zerver_userprofile_crossrealm": [{"id": 2, "email": "notification-bot@zulip.com"}],
        "zerver_recipient": [{"id": 9, "type": 2, "type_id": 3}],
        "zerver_stream": [{"id": 3, "name": "help"}],
    }
    save("realm.json", realm)
    save(
        "messages-000001.json",
        {"zerver_message": [said(1, 1), said(2, 2)], "zerver_usermessage": []},
    )

    assert [(m.channel, m.speaker, m.text, m.kind, m.export_thread) for m in read(tmp_path)] == [
        ("help", "Ana", "hi", "message", "1"),
        ("help", "Notification Bot", "hi", "system", "1"),
    ]


def test_mattermosts_zip_gives_teams_direct_posts_and_webhooks(save, tmp_path):
    def post(type_="post", **more):
        return {"type": type_, type_: {"user": "ana", "message": "hi", "create_at": 10**12} | more}

    hook = {"from_webhook": "true", "override_username": "CI", "attachments": [{"text": "red"}]}
    lines = as_lines(
        {"type": "version", "version": 1},
        post(team="a", channel="ops", replies=None),
        post(team="b", channel="ops", message="", props=hook),
        post("direct_post", channel_members=["raj", "ana"], user="raj", message="@ana yo"),
    )
    save("bulk/import.jsonl", lines)
    save("bulk/data/20240917/pasted.log", "[09:00] <ana> hi\n")

    assert [(m.channel, *m[:2], m.bot, m.mentions) for m in read(zipped(tmp_path / "bulk"))] == [
        ("a/ops", "ana", "hi", False, ()),
        ("b/ops", "CI", "red", True, ()),
        ("ana, raj", "raj", "@ana yo", False, ("ana",)),
    ]


def test_rocketchat_reads_a_database_dump_with_files_ciphertext_and_removals(parse):
    def said(number, **more):
        stamp = {"$date": {"$numberLong": str(10**12 + number)}}
        return {"_id": f"m{number}", "ts": stamp, "u": {"username": "ana"}, "msg": ""} | more

    lines = as_lines(
        said(1, attachments=[{"title": "map.png"}]),
        said(2, attachments=[{"title": "map.png", "description": "the hill"}]),
        said(3, t="e2e", msg="AwgAEnAC"),
        said(4, t="rm"),
    )

    assert [(m.text, m.kind) for m in parse("a.json", lines)] == [
        ("[map.png]", "message"),
        ("the hill", "message"),
        ("[encrypted]", "message"),
        ("[deleted]", "system"),
    ]


def test_a_rocketchat_message_that_only_looks_like_a_quotation_is_kept(parse):
    text = "[ ](" + "?msg=a" * 50_000

    assert parse("a.json", [{"msg": text, "ts": 10**12, "u": {"name": "ana"}}])[0].text == text


def test_a_table_with_rocketchats_column_names_stays_a_table(save):
    rows = [{"username": "ana", "msg": "hi", "ts": 1_700_000_000, "type": "question"}]

    assert read(save("a.json", rows)).format == "json"


def test_a_signal_chat_is_named_by_its_folder_and_read_once(save, tmp_path):
    def said(second, body, **more):
        fields = {"date": f"2024-08-20T17:00:0{second}", "sender": "Me", "body": f"{body}  "}
        return fields | {"quote": "", "sticker": "", "reactions": [], "attachments": []} | more

    lines = as_lines(
        said(1, "run ls"),
        said(2, "", attachments=[{"name": "cat.jpg"}], quote="\n\n> run `ls`\n\n"),
        said(3, "(This message was deleted)"),
        said(4, "Missed voice call"),
    )
    save("Flat3/data.json", lines)
    save("Flat3/chat.md", "[2024-08-20 17:00:01] Me: run ls  \n")
    save("Flat3/index.html", "<html><body>run ls</body></html>")

    first, reply, *notices = read(tmp_path)

    assert (first.channel, reply.text, reply.reply_to) == ("Flat3", "[cat.jpg]", first.id)
    assert [m.kind for m in notices] == ["system", "system"]


def test_an_older_signal_folder_is_read_from_its_markdown(save, tmp_path):
    save("Flat3/chat.md", "[2024-08-20 17:00] Me: run ls  \n[2024-08-20 17:01] Piet: done  \n")
    save("Flat3/index.html", "<html><body>run ls</body></html>")

    assert [(m.channel, m.text) for m in read(tmp_path)] == [("Flat3", "run ls"), ("Flat3", "done")]
