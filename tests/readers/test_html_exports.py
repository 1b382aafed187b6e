"""Exported web pages, in the layouts of other versions and languages than their samples'."""

import pytest

from unbraid import read
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers.files import html_page
from unbraid.readers.files.grouping import exports
from unbraid.readers.files.html_text import parse_snippet, visible_text
from unbraid.readers.files.limits import LONGEST_RECORD

ID = 1252427594117287938


def page(body):
    return f"<!DOCTYPE html><html><body>{body}</body></html>"


def discord(inside, number=0, author="ana"):
    header = f"<span class=chatlog__author title={author}_7 data-user-id=7>{author}</span>"
    opening = f"<div class=chatlog__message-container data-message-id={ID + number}>"
    return f"{opening}<div class=chatlog__message>{header}{inside}</div></div>\n"


def content(html):
    return f"<div class=chatlog__content><span class=chatlog__markdown-preserve>{html}</span></div>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>one</p>\n<p>two<br>\nthree</p>", "one\ntwo\nthree"),
        ("a\n   <b>b</b>\n   c&nbsp;d", "a b c d"),
        ("one<br><br>  two  three", "one\n\n  two  three"),
        ("<p>run</p>\n<pre>if a:\n    b()\n</pre>\n<p>it</p>", "run\nif a:\n    b()\nit"),
        (
            "<ul>\n<li>a</li><li>b</li></ul><table><tr><td>1</td><td>2</td></tr></table>",
            "a\nb\n1 2",
        ),
        ("a<script>b</script><!-- c --> &lt;d&gt; \ud800", "a <d> ?"),
        ("", ""),
    ],
)
def test_html_is_read_as_its_visible_text(html, text):
    assert visible_text(parse_snippet(html)) == text


@pytest.mark.parametrize(
    ("inside", "text"),
    [
        (content("<img class=chatlog__emoji alt=gem_2> <b>ok</b>"), ":gem_2: ok"),
        (
            content("try<code class=chatlog__markdown-pre--multiline>a\n b</code>it"),
            "try\n```\na\n b\n```\nit",
        ),
        (content("see") + "<div class=chatlog__embed><p class=chatlog__embed-title>T</div>", "see"),
        (
            "<div class=chatlog__embed><div class=chatlog__embed-title>Status</div>"
            "<div class=chatlog__embed-field-name>Disk</div>"
            "<div class=chatlog__embed-field-value>full</div></div>",
            "Status\nDisk\nfull",
        ),
        (
            "<div class=chatlog__attachment><a href='https://c/1/a%20b.png?e=1'></a></div>",
            "[a b.png]",
        ),
        ("<div class=chatlog__sticker title=Wave></div>", "[Wave]"),
        ("<div class=chatlog__embed><a href=https://c/a.gif><img></a></div>", "https://c/a.gif"),
        ("<em>Forwarded</em><div class=chatlog__forwarded-content>sale</div>", "sale"),
    ],
)
def test_what_a_discord_message_shows_is_its_text(parse, inside, text):
    assert [m.text for m in parse("a.html", page(discord(inside)))] == [text]


def test_a_discord_page_gives_its_channel_mentions_and_bots(cases):
    (path,) = cases.glob("discord-html/*.html")

    messages = list(read(path))

    assert {m.channel for m in messages} == {"help"}
    assert [m.speaker for m in messages if m.bot] == ["Tuner"]
    assert [m.mentions for m in messages if m.mentions] == [("Rook [mod]",)]
    assert [m.text for m in messages if m.kind == "system"] == ["pinned a message to this channel."]


def test_the_parts_of_a_discord_page_are_one_channel_with_links(save):
    icon = "<img class=preamble__guild-icon src=https://cdn.discordapp.com/icons/42/a.png>"
    stem = "Club - help [700000000000000001]"
    one = save(f"{stem}.html", page(icon + discord(content("hi"))))
    save(f"{stem} [part 2].html", page(icon + discord(content("yo"), 1 << 30)))
    save(f"{stem}.html_Files/pasted.log", "[09:00] <ana> hi\n")

    (channel,) = read(one.parent).channels

    assert [m.text for m in channel.messages] == ["hi", "yo"]
    assert channel.messages[0].url == f"https://discord.com/channels/42/700000000000000001/{ID}"


def test_in_an_older_discord_page_the_group_has_the_author_and_the_reply(parse):
    def group(heading, *texts):
        messages = (
            f'<div class="chatlog__message " data-message-id="{ID + number}">\n'
            '  <div class="chatlog__content">\n    <div class="markdown">\n'
            f'      <span class="preserve-whitespace">{text}</span>\n'
            '      <span class="chatlog__edited-timestamp">(edited)</span>\n</div></div></div>'
            for number, text in texts
        )
        return f'<div class="chatlog__message-group">{heading}{"".join(messages)}</div>'

    name = '<span class="chatlog__author-name" title="x#1234">{}</span>'.format
    reply = (
        '<div class="chatlog__reference"><span class="chatlog__reference-name">Ana</span>'
        f"<span onclick=\"scrollToMessage(event, '{ID}')\">hi</span></div>"
    )
    bot = reply + name("Tuner") + '<span class="chatlog__bot-tag">BOT</span>'
    body = group(name("Ana"), (0, "hi")) + group(bot, (1, "yo"), (2, "more"))
    body += group(reply + name("Raj"), (3, "Pinned a message."))

    assert [(*m[:2], m.bot, m.reply_to, m.kind) for m in parse("a.html", page(body))] == [
        ("Ana", "hi", False, None, "message"),
        ("Tuner", "yo", True, str(ID), "message"),
        ("Tuner", "more", True, None, "message"),
        ("Raj", "Pinned a message.", False, None, "system"),
    ]


def test_the_oldest_discord_pages_have_only_the_times_that_they_show(parse):
    body = '<span class="chatlog__author-name">Ana</span>'
    body += '<span class="chatlog__timestamp">17-Sep-18 11:34 PM</span>'

    assert [m[:4] for m in parse("a.html", page(body + content("a") + content("b")))] == [
        ("Ana", "a", "0", "2018-09-17T23:34:00"),
        ("Ana", "b", "1", "2018-09-17T23:34:00"),
    ]


def test_a_tag_that_is_never_closed_loses_no_message(parse):
    body = discord(content("<div><div>a")) + discord(content("b"), 1 << 30, "raj")

    with pytest.warns(UnbraidWarning, match="cut short"):
        parse("a.html", f"<html><body>{body}")
    assert [m[:2] for m in parse("a.html", page(body))] == [("ana", "a"), ("raj", "b")]


@pytest.mark.parametrize(
    "name", ["discord-html/*.html", "telegram-html/Chat*", "matrix-html/*.zip"]
)
def test_restarting_the_parser_changes_nothing(cases, monkeypatch, name):
    (path,) = cases.glob(name)
    whole = list(read(path))
    monkeypatch.setattr(html_page, "RESTART_AFTER", 1)

    assert list(read(path)) == whole


def test_a_warning_names_the_line_of_the_file_after_a_restart(parse, monkeypatch):
    monkeypatch.setattr(html_page, "RESTART_AFTER", 1)
    body = discord(content("a")) + discord(content("b"), 1) + discord("").replace(str(ID), "x")

    with pytest.warns(UnbraidWarning, match=r"a\.html:3: this message has no id"):
        assert len(parse("a.html", page(body))) == 2


@pytest.mark.parametrize(
    ("inside", "limit"),
    [
        ("<div>" * 100_000, "nested deeper"),
        ("a" * (LONGEST_RECORD + 200_000), "longer than"),
        ("<br>" * 60_000, "HTML elements"),
        (f"<b {' '.join(f'a{n}' for n in range(1001))}>", "attributes"),
        # This tag never ends, so it can only be refused while it is being read.
        ("<b " + "a=1 " * 100_000 + "a='", "attributes"),
    ],
    ids=["deep", "long", "many", "attributes", "unfinished tag"],
)
def test_a_page_past_a_limit_is_refused(parse, inside, limit):
    with pytest.raises(InputError, match=rf"a\.html:1: .*{limit}"):
        parse("a.html", page(discord(content(inside))))


def telegram(number, inside="", name="Ana", stamp="18.10.2024 19:02:10"):
    heading = f'<div class="date details" title="{stamp}"></div><div class="from_name">{name}</div>'
    opening = f'<div class="message default clearfix" id="message{number}">'
    return f'{opening}<div class="body">{heading}{inside}</div></div>'


def telegram_page(*messages):
    return page(
        f'<div class="page_header"><div class="text bold">Club</div></div>{"".join(messages)}'
    )


def said(text, target=None):
    reply = f'<div class="reply_to"><a href="#go_to_message{target}">this</a></div>'
    return f'{reply if target else ""}<div class="text">\n{text}\n   </div>'


def test_telegram_pages_are_joined_by_number_in_whatever_order_they_are_given(save, tmp_path):
    paths = [
        save(
            f"messages{number}.html".replace("s1.", "s."),
            telegram_page(telegram(number, said(number))),
        )
        for number in (10, 2, 1)
    ]
    save("files/pasted.log", "[09:00] <ana> hi\n")

    assert [m.text for m in read(paths)] == [m.text for m in read(tmp_path)] == ["1", "2", "10"]
    assert len(exports([tmp_path])) == 1


def test_each_topic_of_a_telegram_forum_is_a_channel(save, tmp_path):
    notice = '<div class="message service" id="message2"><div class="body details">{}</div></div>'
    created = notice.format("Ana created topic &laquo;Seeds&raquo;")
    save("messages.html", telegram_page(created, telegram(3, said("a", 2)), telegram(4, said("b"))))
    save("messages2.html", telegram_page(telegram(5, said("c", 3))))

    assert [(m.channel, m.text, m.reply_to) for m in read(tmp_path) if m.kind == "message"] == [
        ("Club/Seeds", "a", None),
        ("Club/Seeds", "c", "3"),
        ("Club/General", "b", None),
    ]


def test_telegram_names_media_polls_and_mentions(parse):
    poll = '<div class="question bold">When?</div><div class="answer">- Friday '
    poll += '<span class="details">2 votes</span></div>'
    mention = '<a href="" onclick="return ShowMentionName()">Ana</a> look'

    messages = parse(
        "messages.html",
        telegram_page(
            telegram(1, '<a class="photo_wrap"></a>', "Ana  via @pic"),
            telegram(2, poll, "Deleted Account "),
            telegram(3, said(mention), 'Raj<span class="details"> via @gif</span>'),
            telegram(4, '<div class="title">Sticker</div><div class="status">👍, 9 KB</div>'),
            telegram(5, '<div class="media media_call"></div>'),
        ),
    )

    assert [m[:2] for m in messages[:4]] == [
        ("Ana", "[photo]"),
        ("Deleted Account", "When?\nFriday"),
        ("Raj", "Ana look"),
        ("Ana", "👍"),
    ]
    assert (messages[0].time, messages[2].mentions) == ("2024-10-18T19:02:10", ("Ana",))
    assert messages[4].kind == "system"


def test_the_lists_of_a_whole_telegram_account_are_passed_over(save, tmp_path):
    save("chats/chat_01/messages.html", telegram_page(telegram(1, said("a"))))
    save("chats/chat_02/messages.html", telegram_page(telegram(1, said("b"))))
    save("export_results.html", page("Exported Data"))
    save("lists/contacts.html", page("Contacts"))

    assert [m.channel for m in read(tmp_path)] == ["chat_01/Club", "chat_02/Club"]


def element(inside, id_="$1", stamp="<span class=mx_MessageTimestamp>9:05</span>"):
    sender = "<span class=mx_SenderProfile_displayName>Ana</span>"
    sender += "<div class=mx_EventTile_avatar><img title=@ana:x.org></div>"
    return f"<div class=mx_Export_EventWrapper id={id_}>{sender}{stamp}{inside}</div>"


BODY = "<span class=mx_EventTile_body>one\ntwo</span>"


@pytest.mark.parametrize(
    "day", ["Mon, Mar 18 2024", "Mo., 18. März 2024", "lun. 18 mars 2024", "2024年3月18日周一"]
)
def test_elements_date_lines_are_read_in_the_users_language(parse, day):
    body = f"<h2 class=mx_DateSeparator><hr><div>{day}</div></h2>{element(BODY)}"

    assert [(m.text, m.time) for m in parse("a.html", page(body))] == [
        ("one\ntwo", "2024-03-18T09:05:00")
    ]


def test_a_date_that_is_not_understood_costs_only_the_time(parse):
    body = f"<h2 class=mx_DateSeparator>18 xyz 2024</h2>{element(BODY)}{element(BODY, '$2')}"

    with pytest.warns(UnbraidWarning, match="18 xyz 2024.* is not understood") as warned:
        assert [m.time for m in parse("a.html", page(body))] == [None, None]
    assert len(warned) == 1


def test_element_gives_pills_bots_media_links_and_deletions(parse, cases):
    pill = "<a href=https://matrix.to/#/@ana:x.org><i class=mx_BaseAvatar>A</i>Ana</a>: built"
    notice = f"<div class=mx_MNoticeBody><div class=mx_EventTile_body>{pill}</div></div>"
    image = "<div class=mx_MImageBody><img alt=map.png></div>"

    built, picture = parse("a.html", page(element(notice) + element(image, "$2")))
    sample = list(read(next(cases.glob("matrix-html/*.zip"))))

    assert (built.text, built.mentions, built.bot) == ("Ana: built", ("Ana",), True)
    assert (picture.text, picture.speaker_id) == ("[map.png]", "@ana:x.org")
    assert [m.text for m in sample if m.kind == "system"] == ["Mo joined the room", "[deleted]"]
    assert sample[1].url == f"https://matrix.to/#/!room:example.org/{sample[1].id}?via=example.org"


def test_messengers_page_is_turned_round_and_its_reactions_are_dropped(cases):
    messages = list(read(cases / "messenger-html/choir_42"))

    assert {m.channel for m in messages} == {"Choir"}
    assert [m.kind for m in messages] == ["system", "message", "message", "message"]
