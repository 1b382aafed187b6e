"""A Discord server's files read together: titles, threads, names and links."""

import json

import pytest
from discord_exports import SERVER, id_at, said, save_html, save_json, stand_in, user_id

import unbraid
from unbraid import UnbraidWarning, read

HELP = "900000000000000000"
ASKED = "my wifi drops after suspend, how do I fix it?"
THREAD = [stand_in(2, "lee", 1), said(3, "lee", "turn off power saving")]


def upload(channel):
    link = f"https://cdn.discordapp.com/attachments/{channel}/{id_at(9)}/a.png"
    return f"<div class=chatlog__attachment><a href={link}></a></div>"


def link_ids(log):
    return {c.name: (url := c.messages[-1].url) and url.split("/")[-2] for c in log.channels}


@pytest.mark.parametrize("kind", ["json", "renamed html"])
def test_a_thread_starts_with_the_message_that_it_was_opened_on(tmp_path, kind):
    parent, title = [said(1, "ana", ASKED, html=upload(HELP))], ASKED[:30]
    if kind == "json":
        save_json(tmp_path, "help", HELP, parent)
        save_json(tmp_path, title, id_at(1), THREAD, within=(HELP, "help"), thread=True)
    else:
        save_html(tmp_path, "a", "Support / help", title, THREAD)
        save_html(tmp_path, "b", "Support", "help", parent)

    first, reply = read(tmp_path, channel=title)

    assert (first.speaker, first.speaker_id, first.text) == ("ana", user_id("ana"), ASKED)
    assert (first.id, first.reply_to, reply.reply_to) == (id_at(2), id_at(1), id_at(2))
    assert reply.channel_category == "Support / help"
    assert reply.url == f"https://discord.com/channels/{SERVER}/{id_at(1)}/{id_at(3)}"


def test_without_its_starter_a_thread_opens_with_its_title_from_nobody(tmp_path):
    path = save_json(tmp_path, "wifi drops", id_at(1), THREAD, within=(HELP, "help"), thread=True)

    assert next(iter(read(path)))[:2] == ("", "wifi drops")


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("No GPS fix", "No GPS fix\nsee above, any ideas?"),
        ("See above, any...", "see above, any ideas?"),
        (".", "see above, any ideas?"),
    ],
)
def test_a_title_is_part_of_the_first_message_if_it_adds_to_it(tmp_path, title, text):
    post = [said(1, "ana", "see above, any ideas?"), said(2, "lee", "go outside")]
    save_json(tmp_path, title, id_at(1), post, thread=True)
    save_json(tmp_path, title, id_at(1), post[::-1], thread=True)

    assert [m.text for m in read(tmp_path)] == [text, "go outside"]


def test_an_export_from_a_later_date_gives_no_other_message_the_title(tmp_path):
    later, after = [said(500, "lee", "still there?")], {"after": "2031-02-28"}
    one = save_json(tmp_path, "No fix", id_at(1), later, thread=True, dateRange=after)
    other = save_html(tmp_path, "a", "Forums / gps", "No fix", later, below="After 2031-02-28 0:00")

    assert [m.text for m in read(one)] == ["still there?"]
    with pytest.warns(UnbraidWarning, match="no links"):
        assert [m.text for m in read(other)] == ["still there?"]


@pytest.mark.parametrize(
    ("category", "name", "text"),
    [
        ("Forums / regions", "Albury / Wodonga", "Albury / Wodonga\nhi"),
        ("Help / Support", "general", "hi"),
    ],
)
def test_names_that_hold_a_slash_stay_whole(tmp_path, category, name, text):
    [message] = read(save_html(tmp_path, f"a [{HELP}]", category, name, [said(1, "ana", "hi")]))

    assert (message.channel_category, message.channel, message.text) == (category, name, text)


def test_a_text_export_gives_its_whole_name_and_its_title(parse):
    rule = "=" * 62
    text = f"{rule}\nGuild: Forge\nChannel: Forums / regions / Albury / Wodonga\n{rule}\n\n"
    text += f"[2031-03-01 09:00] ana\nhi\n\n\n{rule}\nExported 1 message(s)\n{rule}\n"

    assert [(m.channel, m.text) for m in parse("a.txt", text)] == [
        ("Albury / Wodonga", "Albury / Wodonga\nhi")
    ]


def test_renamed_pages_get_links_from_the_ids_that_they_hold(tmp_path):
    link = f"see https://discord.com/channels/{SERVER}/900000000000000007/{id_at(20)}"
    save_html(tmp_path, "a", "Chat", "pets", [said(10, "ana", link, html=upload(HELP))])
    save_html(tmp_path, "b", "Chat", "linked", [said(20, "ana", "hi")])
    save_html(tmp_path, "c", "Forums / gps", "A post", [said(30, "ana", "hi")])
    save_html(tmp_path, "d", "Chat / pets", "A thread", [said(40, "ana", "hi")])
    save_html(tmp_path, "e", "Chat", "plain", [said(50, "ana", "hi")])

    with pytest.warns(UnbraidWarning, match="A thread and 1 more .* no links") as warned:
        log = read(tmp_path)

    assert len(warned) == 1
    assert link_ids(log) == {
        **{"pets": HELP, "linked": "900000000000000007", "A post": id_at(30)},
        **{"A thread": None, "plain": None},
    }


def test_the_result_of_a_poll_is_a_system_line(tmp_path):
    fields = {"poll_question_text": "Which day?", "victor_answer_votes": "5", "total_votes": "6"}
    html = "".join(
        f"<p class=chatlog__embed-field-name>{name}</p>"
        f"<p class=chatlog__embed-field-value>{value}</p>"
        for name, value in fields.items()
    )
    embeds = [{"fields": [{"name": name, "value": value} for name, value in fields.items()]}]
    poll = said(
        1, "ana", "", type="46", embeds=embeds, html=f"<div class=chatlog__embed>{html}</div>"
    )
    chat = [poll, said(2, "lee", "hi")]

    for path in (
        save_html(tmp_path, f"a [{HELP}]", "Chat", "help", chat),
        save_json(tmp_path, "help", HELP, chat),
    ):
        assert next((m.kind, m.text) for m in read(path)) == (
            "system",
            "Ended the poll: Which day?",
        )


def test_corrections_follow_a_channel_whose_name_has_changed(tmp_path):
    chat = [said(1, "ana", "hi"), said(2, "lee", "yo"), said(3, "mia", "hey")]
    save_html(tmp_path, "a", "Forums / regions", "Albury / Wodonga", chat)
    other = save_html(tmp_path, "b", "Forums / regions", "Wodonga", [said(9, "raj", "hi")])
    row = {"channel": "Wodonga", "id": id_at(3), "gold_parent": id_at(1)}
    (corrections := tmp_path / "mine.jsonl").write_text(json.dumps(row))

    result = unbraid.disentangle([tmp_path / "a.html", other], corrections=corrections)

    assert (result.records[2].parent, result.records[2].source) == (id_at(1), "correction")
