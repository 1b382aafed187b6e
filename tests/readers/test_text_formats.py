"""The text exports of Discord, Element, LINE, KakaoTalk, Meet, Signal and Twitch."""

import pytest

from unbraid import read
from unbraid.core.errors import InputError, UnbraidWarning

RULE = "=" * 62


def said(messages):
    return [(m.speaker, m.text) for m in messages if m.kind != "system"]


def discord(*blocks, count=None):
    body = "".join(f"{block}\n\n\n" for block in blocks)
    footer = f"{RULE}\nExported {count or len(blocks)} message(s)\n{RULE}\n"
    return f"{RULE}\nGuild: G\nChannel: Text / help\nTopic: a\nb\n{RULE}\n\n{body}{footer}"


@pytest.mark.parametrize(
    "stamp",
    [
        "5/23/2024 2:05\u202fPM",
        "23.05.2024 14:05",
        "23/05/2024, 14:05",
        "23-May-24 02:05 PM",
        "2024-05-23 14:05",
        "23.5.2024 14.05",
        "2024. 5. 23. 오후 2:05",
        "2024. 05. 23. 14:05",
        "2024/5/23 下午 02:05",
        "23/5/2024 2:05 p. m.",
        "2024-05-23 14 h 05",
        "23.5.2024 г. 14:05",
        "23/5/2567 14:05",
    ],
)
def test_a_discord_stamp_of_each_locale(parse, stamp):
    (message,) = parse("a.txt", discord(f"[{stamp}] Ana Lu#0042\nsee: this"))

    assert message[:5] == ("Ana Lu", "see: this", "7", "2024-05-23T14:05:00", "help")


def test_discord_keeps_a_pasted_log_and_fills_a_message_without_words(parse):
    paste = "it says\n\n[2024-05-23 09:00:00] starting\n[23.05.2024 09:00] bo\nthen stops"
    texts = [paste, "\n\n{Attachments}\nhttps://example.org/a/b.png?ex=1", "\n\n{Embed}\nBuilt"]
    texts.append("\n\n{Forwarded Message}\nread this\nOriginally sent: 23.05.2024 08:00")

    messages = parse("a.txt", discord(*(f"[23.05.2024 14:05] ana\n{text}" for text in texts)))

    assert [m.text for m in messages] == [paste, "[b.png]", "Built", "read this"]


def test_discord_checks_its_own_count_and_joins_its_parts(save, tmp_path):
    block = "[23.05.2024 14:05] ana\nhi"
    save("G - help [900000000000000011].txt", discord(block, count=2))
    save("G - help [900000000000000011] [part 2].txt", discord(block).partition(f"{RULE}\nExp")[0])

    with pytest.warns(UnbraidWarning, match="has 2 messages, but 1 were|may be cut") as caught:
        (channel,) = read(tmp_path).channels

    assert (len(channel.messages), len(caught)) == (2, 2)


@pytest.mark.parametrize(
    "stamp",
    [
        "Tue, Apr 16, 2024, 5:20:07 PM",
        "Tue, 16 Apr 2024 at 17:20:07",
        "Di., 16. Apr. 2024, 17:20:07",
        "mar. 16 avr. 2024, 17:20:07",
        "ter., 16 de abr. de 2024, 17:20:07",
        "вт, 16 апр. 2024 г., 17:20:07",
        "ti 16.4.2024 klo 17.20.07",
        "2024. ápr. 16., K 17:20:07",
        "2024年4月16日周二 17:20:07",
        "2024년 4월 16일 (화) 17시 20분 7초",
        "4/16/2024, 5:20:07 PM",
        "16.4.2024, 17:20:07",
    ],
)
def test_an_element_stamp_of_each_locale(save, stamp):
    log = read(save("a.txt", f"{stamp} - @ana:example.org: see: this\n"))
    (message,) = log

    assert (log.format, *message[:4]) == ("matrix", "ana", "see: this", "0", "2024-04-16T17:20:07")


def test_element_tells_pictures_and_replies_from_notices(parse):
    events = [
        "Ana Lu sent an image. (Media omitted)",
        "Bo: ok",
        "Cy: ok",
        'Ana Lu: <@bo:example.org "ok"> good',
        'Bo: <@ana:example.org "sent an image."> nice',
        "Ana Lu banned Dee: spam",
        "Cy: Message deleted",
    ]

    messages = parse("a.txt", "".join(f"Tue, Apr 16, 2024, 18:00:02 - {e}\n" for e in events))

    assert [(m.text, m.reply_to) for m in messages if m.kind != "system"] == [
        ("[image]", None),
        ("ok", None),
        ("ok", None),
        ("good", "1"),
        ("nice", "0"),
    ]


@pytest.mark.parametrize(
    ("title", "day", "clock"),
    [
        ("[LINE] Chat history in Club\nSaved on: 06/20/2024, 08:00", "Tue, 06/04/2024", "3:05 PM"),
        ("[LINE] Chat history with Club\nSaved on: 20/06/2024 08:00", "Tue, 04/06/2024", "15:05"),
        ("Chat history with Club\nSaved on: 2024/06/20", "2024.06.04 Tuesday", "03:05pm"),
        ("[LINE] 與Club的聊天記錄\n儲存日期：2024/06/20 08:00", "2024/06/04（二）", "下午03:05"),
        ("[LINE] Clubとのトーク履歴\n保存日時：2024/06/20 08:00", "2024/6/4(火)", "午後3:05"),
        ("[LINE] Club님과의 대화\n저장 날짜: 2024. 6. 20.", "2024. 6. 4.(화)", "오후 3:05"),
        ("[LINE] ประวัติการแชทกับ Club\nบันทึกเมื่อ: 20/6/2567", "อ. 24/06/2567 BE", "15.05"),
        ("[LINE] Chat history in Club", "Tuesday, June 4, 2024", "15:05"),
    ],
)
def test_a_line_chat_of_each_locale(parse, title, day, clock):
    (message,) = parse("a.txt", f"{title}\n\n{day}\n{clock}\tAna Lu\thi\tthere\n")

    assert (*message[:2], message.channel) == ("Ana Lu", "hi\tthere", "Club")
    assert message.time == f"2024-06-{'24' if 'BE' in day else '04'}T15:05:00"


def test_lines_quotes_hold_anything_but_a_typed_quote_swallows_nothing(parse):
    pasted = 'he wrote\n\n2024/01/01(Mon)\n08:00\tCy\t""hello""\nodd'
    lines = [f'09:00\tAna\t"{pasted}"', '09:01\tBo\t"unclosed', "09:02\tAna\tyes"]
    lines += ['09:03\tBo\t"so" he said', '09:04\tAna\t"again', "09:05\t\tBo unsent a message."]

    messages = parse("a.txt", "2024/06/04(Tue)\n" + "\n".join(lines))

    assert [m.text for m in messages[:5]] == [
        pasted.replace('""', '"'),
        *('"unclosed', "yes", '"so" he said', '"again'),
    ]
    assert [(m.id, m.kind) for m in messages[4:]] == [("9", "message"), ("10", "system")]


def test_line_on_windows_has_its_names_worked_out_with_a_warning(parse):
    lines = ["Ana Lu where is it?", "Bo in the shed\nleft shelf", "Ana Lu thanks", "Bo sure"]
    lines.append("Cy joined the group.")

    with pytest.warns(UnbraidWarning, match="only spaces between names and texts"):
        messages = parse("a.txt", "2024.06.04 Tuesday\n" + "".join(f"16:23 {e}\n" for e in lines))

    assert said(messages) == [
        ("Ana Lu", "where is it?"),
        ("Bo", "in the shed\nleft shelf"),
        ("Ana Lu", "thanks"),
        ("Bo", "sure"),
    ]


@pytest.mark.parametrize(
    "heading", ["", "Talk_2024.7.20 09:00-1.txt\nDate Saved : Jul 20, 2024\n\n"]
)
@pytest.mark.parametrize(
    "start",
    [
        "2024년 7월 9일 화요일\n2024. 7. 9. 오후 8:34: Bo님이 들어왔습니다.\n"
        "2024. 7. 9. 오후 8:34, Ana Lu : ",
        "2024. 7. 9. 20:34, Ana Lu : ",
        "2024年7月9日 午後8:34, Ana Lu : ",
        "July 9, 2024, 8:34 PM\nJuly 9, 2024, 8:34 PM, Ana Lu : ",
        "Tuesday, July 9, 2024\nJul 9, 2024 at 8:34\u202fPM, Ana Lu : ",
        "9 Jul 2024 20:34, Ana Lu : ",
        "8:34pm, July 9, 2024\n8:34pm, July 9, 2024, Ana Lu : ",
        "------- Tuesday, July 9, 2024 -------\nBo invited Ana Lu.\n[Ana Lu] [8:34 PM] ",
        "--------------- 2024년 7월 9일 화요일 ---------------\n[Ana Lu] [20:34] ",
    ],
)
def test_a_kakaotalk_chat_of_each_platform(save, heading, start):
    log = read(save("a.txt", f"{heading}{start}mix 3 : 1, then\nI invited Cy.\n"))

    assert (log.format, said(log)) == ("kakaotalk", [("Ana Lu", "mix 3 : 1, then\nI invited Cy.")])
    assert list(log)[-1].time == "2024-07-09T20:34:00"


def test_captions_are_not_a_meet_chat(parse):
    cues = "0:00:01.000,0:00:03.000\nwelcome back\n\n0:00:03.000,0:00:05.000\ntoday we bake\n"

    with pytest.raises(InputError, match="not recognised"):
        parse("a.sbv", cues)


def test_sigtop_reads_edits_attachments_and_notices_without_a_sender(parse):
    sent = "Sent: Tue, 15 Jul 2025 18:0{}:00 +0100".format
    ana = "From: Ana (Work) (+447700900111)\nType: incoming"
    blocks = [
        f"Conversation: Club (abc)\n\n{ana}\n{sent(1)}\nAttachment: map.png (image/png, 9 bytes)",
        f"From: You\nType: outgoing\n{sent(2)}\nEdited: 2 versions\n\n| Version: 2\n| {sent(3)}\n|"
        f"\n| > From: Ana (Work) (+447700900111)\n| > {sent(1)}\n|\n| thanks\n|\n| a lot\n|\n"
        f"| Version: 1\n| {sent(2)}\n|\n| thx",
        "Type: keychange\nReceived: Thu, 1 Jan 1970 01:00:00 +0100",
        f"{ana}\n{sent(4)}\n\nType: whatever you like",
    ]

    messages = parse("a.txt", "\n\n".join(blocks))

    assert [(*m[:2], m.kind, m.reply_to) for m in messages] == [
        ("Ana (Work)", "[map.png]", "message", None),
        ("You", "thanks\n\na lot", "message", "2"),
        ("", "keychange", "system", None),
        ("Ana (Work)", "Type: whatever you like", "message", None),
    ]


def test_sigtops_short_form_marks_replies(parse):
    lines = ["Ana Lu: lift?\nfrom town", "Bo: [group-v2-change message]", "Bo: [1 attachment]"]
    lines.append("You: [reply to Ana Lu on 2025-07-15 18:02, edited] yes")

    messages = parse("a.txt", "".join(f"2025-07-15 18:02 {line}\n" for line in lines))

    assert [(m.text, m.reply_to) for m in messages if m.kind != "system"] == [
        ("lift?\nfrom town", None),
        ("[1 attachment]", None),
        ("yes", "0"),
    ]


CAPTURE = [
    ":tmi.twitch.tv 001 guest :Welcome, GLHF!",
    "PING :tmi.twitch.tv",
    "@display-name=;id=a;tmi-sent-ts=1732046402000 :ana!ana@ana.tmi.twitch.tv PRIVMSG #one hi",
    "@display-name=Bo;id=b;login=bo;tmi-sent-ts=1732046403000 :tmi.twitch.tv USERNOTICE #one :yay",
    "@id=c;tmi-sent-ts=1732046404000 :cy!cy@cy.tmi.twitch.tv PRIVMSG #two :a :b \U000e0000",
    "@login=cy;target-msg-id=c;tmi-sent-ts=1732046405000 :tmi.twitch.tv CLEARMSG #two :a :b",
]


@pytest.mark.parametrize("content", ["\r\n".join(CAPTURE), {"messages": CAPTURE, "error": None}])
def test_twitch_captures_are_divided_by_channel_and_merged_by_id(save, content):
    log = read([save("a.txt", content), save("b.txt", content)])

    assert [(c.name, said(c.messages)) for c in log.channels] == [
        ("one", [("ana", "hi"), ("Bo", "yay")]),
        ("two", [("cy", "a :b")]),
    ]
    assert len(log) == 4


def test_chatterinos_days_are_one_channel_whatever_the_stamp(save, tmp_path):
    for day, stamp in (("14", "[8:00:15 PM]  "), ("15", "")):
        marker = f"# Start logging at 2024-12-{day} 20:00:01 CET"
        save(f"pond/pond-2024-12-{day}.log", f"{marker}\n{stamp}pond is live!\n{stamp}ana: hi\n")

    (channel,) = read(tmp_path).channels

    assert (channel.name, said(channel.messages)) == ("pond", [("ana", "hi")] * 2)
    assert channel.messages[2].time == "2024-12-14T20:00:15"


def test_a_heading_proves_the_format_of_one_long_message(parse):
    assert len(parse("a.txt", discord("[23.05.2024 14:05] mod\n" + "name, text\n" * 40))) == 1


def test_kakaotalks_table_has_its_notices_marked(parse):
    rows = '2024-07-19 17:03:00,"Bo","Bo님이 들어왔습니다."\n2024-07-19 17:04:00,"Bo","hi"\n'

    assert said(parse("KakaoTalk_Chat_Club.csv", "Date,User,Message\n" + rows)) == [("Bo", "hi")]


@pytest.mark.parametrize(
    ("lines", "format", "speaker"),
    [
        ("[2024-03-1 09:00:02] #pond ana: hi", "chatterino", "ana"),
        ("[20:00:21] ゆきみ yukimi_art: hi", "chatterino", "ゆきみ"),
        ("[20:00:21] ana: hi", "irc", "ana"),
        ("2025-07-15 18:02 Ana Lu: hi", "signal", "Ana Lu"),
        ("2025-07-15 06:02 PM - Ana Lu: hi", "whatsapp", "Ana Lu"),
        ("[2024-05-23 14:05:00] Ana Lu: hi", "whatsapp", "Ana Lu"),
        ("5/23/24, 2:05:01 PM - Ana Lu: is the room free?", "whatsapp", "Ana Lu"),
    ],
)
def test_formats_that_look_alike_are_told_apart(save, lines, format, speaker):
    log = read(save("a.txt", lines))

    assert (log.format, [m.speaker for m in log]) == (format, [speaker])


def test_kakaotalk_tells_a_date_that_opens_a_day_from_one_that_was_typed(parse):
    plan = "we meet on\n\nFriday, July 12, 2024"
    chat = f"Jul 9, 2024 at 20:34, Ana : {plan}\nJul 9, 2024 at 20:35, Bo : fine\n\n"
    chat += "Wednesday, July 10, 2024\nJul 10, 2024 at 08:00, Cy : ok\n"

    assert [m.text for m in parse("a.txt", chat)] == [plan, "fine", "ok"]
