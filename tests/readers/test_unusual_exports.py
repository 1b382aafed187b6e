"""Exports in which something is missing, mixed, or written in an uncommon way."""

import json

import pandas
import pytest

import unbraid
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.core.messages import REPLIES_MISSING

ANDROID = "23/05/2024, 14:0{} - Ana: a{}\n"
IOS = "[23/05/2024, 14:0{}:00] Bo: b{}\n"


def lines(layout, *minutes):
    return "".join(layout.format(minute, minute) for minute in minutes)


def said(messages):
    return [(message.speaker, message.text) for message in messages if message.kind != "system"]


def test_whatsapp_exports_of_two_phones_may_be_joined(parse):
    messages = parse("a.txt", lines(ANDROID, 1, 2) + lines(IOS, 3, 4) + lines(ANDROID, 5))

    assert [message.text for message in messages] == ["a1", "a2", "b3", "b4", "a5"]


def test_older_whatsapp_lines_in_another_layout_are_named(parse):
    with pytest.warns(UnbraidWarning, match=r"a\.txt:3: lines in the layout of another phone"):
        assert len(parse("a.txt", lines(ANDROID, 7, 8) + lines(IOS, 1, 2, 3))) == 2


@pytest.mark.parametrize(
    "layout",
    [
        "2024-03-21 09:00:00 - <{}> {}",
        "21/03/2024 09:00 - <@{}> {}",
        "21.03.2024 09:00:00: <{}> {}",
        "[2024-03-21 09:00:00] < {}> {}",
        "[2024-03-21 09:00:00]  <{}> {}",
        "[2024-03-21 09:00:00] <{}>\t{}",
        "[2024-03-21 09:00:00] #help <{}> {}",
        "[2024-03-21 09:00:00] ({}) {}",
        "[2024-03-21 09:00:00] {}> {}",
        "[2024-03-21 09:00:00] <{}>: {}",
        "[2024/03/21-09:00:00] <{}> {}",
        "[2024-03-21 09:00:00 UTC] <{}> {}",
    ],
)
@pytest.mark.parametrize("text", ["hello", "lee: see http://example.org"])
def test_an_irc_log_with_dates_is_not_taken_for_whatsapp(parse, layout, text):
    chat = [("ana", text), ("lee", text)]

    messages = parse("a.log", "".join(layout.format(*each) + "\n" for each in chat))

    assert said(messages) == chat
    assert messages[0].time.startswith("2024-03-21T09:00:00")


@pytest.mark.parametrize(
    "clock", ["下午3:05", "午後3時05分", "오후 3:05:00", "下午3点05分", "PM 3:05"]
)
@pytest.mark.parametrize("day", ["2024/3/21", "2024-03-21", "2024年3月21日", "2024. 3. 21."])
def test_the_half_of_the_day_may_come_before_the_clock(parse, day, clock):
    tables = [f"time,name,text\n{day} {clock},a,b\n", f"日期,时间,name,text\n{day},{clock},a,b\n"]

    assert [parse("a.csv", table)[0].time for table in tables] == ["2024-03-21T15:05:00"] * 2


@pytest.mark.parametrize(
    "timed",
    [
        lambda second: {"arrival": f"2031-03-01T09:00:0{second}Z"},
        lambda second: {"meta": {"sentTs": 1930122000000 + second * 1000}, "seq": 1930000000},
        lambda second: {"body": {"text": str(second), "at": f"2031-03-01T09:00:0{second}Z"}},
        lambda second: {"postedOn": 1930122000 + second, "editedOn": 1940000000},
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_time_under_an_unknown_name_is_found_by_its_values(parse, timed, name):
    rows = [{"from": "ana", "body": str(second), **timed(second)} for second in (2, 1)]
    content = rows if name == "a.json" else "\n".join(map(json.dumps, rows))

    found = [(message.text, message.time) for message in parse(name, content)]

    assert found == [("1", "2031-03-01T09:00:01Z"), ("2", "2031-03-01T09:00:02Z")]


@pytest.mark.parametrize("clock", ["15.00", "午後3時", "오후 3시"])
def test_a_dotted_clock_or_a_whole_hour_joins_its_date(parse, clock):
    (message,) = parse("a.csv", f"date,time,name,text\n2024-03-21,{clock},a,b\n")

    assert message.time == "2024-03-21T15:00:00"


def test_an_irc_log_with_dashes_is_not_taken_for_elements_text(parse):
    rests = ("*** ana has joined #a", "<ana> note: hi", "* ana waves")

    messages = parse("a.log", "".join(f"2024-03-21 09:00:00 - {rest}\n" for rest in rests))

    assert said(messages) == [("ana", "note: hi"), ("ana", "waves")]


def test_a_table_with_two_such_times_is_refused(parse):
    with pytest.raises(InputError, match=r"in start or end\. .*--time-column"):
        parse("a.csv", "from,body,start,end\nana,hi,2031-03-01 09:00,2031-03-01 09:01\n")


@pytest.mark.parametrize("start", ["<!DOCTYPE html>", "<html>", '<div class="chat">'])
@pytest.mark.parametrize("body", ["name,message\nana,hi<br>", "09:00 ana: hi<br>\n09:01 bo: yes"])
def test_an_unknown_web_page_is_refused(parse, start, body):
    with pytest.raises(InputError, match="is a web page"):
        parse("a.html", f"{start}\n{body}\n")


@pytest.mark.parametrize(
    "content",
    [
        "09:00 -!- ana [~a@example.org] ist #a beigetreten\n",
        "23/05/2024, 14:05 - Ana joined using this group's invite link\n",
        '{"speaker": "", "text": "Ana kam herein", "kind": "system"}\n',
    ],
)
def test_a_log_of_joins_alone_is_read(parse, content):
    assert [message.kind for message in parse("a.log", content)] == ["system"]


@pytest.mark.parametrize("topic", ["general chat", "(no topic)", ""])
def test_zulip_messages_without_a_topic_are_no_thread(parse, topic):
    record = {"sender_full_name": "Ana", "timestamp": 1930000000, "content": "hi", "stream_id": 5}

    messages = parse("a.json", [{**record, "id": id_, "subject": topic} for id_ in (1, 2)])

    assert [message.export_thread for message in messages] == [None, None]


def rocket(id_, name, text, **fields):
    time = f"2031-03-01T09:0{id_}:00.000Z"
    user = {"_id": name, "username": name}
    return {"_id": id_, "rid": "R", "msg": text, "ts": time, "u": user, **fields}


ROOT = rocket("1", "ana", "my wifi drops, how do I fix it?", tcount=3, replies=["ana", "lee"])


def test_a_request_whose_replies_were_not_exported_is_not_called_unanswered(save):
    result = unbraid.disentangle(save("a.json", {"messages": [ROOT]}))

    assert result.records[0].text == ROOT["msg"] + REPLIES_MISSING
    assert list(result.questions()) == []


@pytest.mark.parametrize("other", ["a.json", "c.json"])
def test_those_replies_may_be_in_another_file(save, other):
    save(other, {"messages": [rocket("2", "lee", "try iw", tmid="1")]})

    log = unbraid.read(save("b.json", {"messages": [ROOT]}).parent)

    assert [message.text for message in log] == [ROOT["msg"], "try iw"]


def test_a_rocketchat_export_names_its_room(parse):
    export = {"roomId": "R", "roomName": "help", "messages": [rocket("1", "ana", "hi")]}

    assert parse("exportedMessages-1.json", export)[0].channel == "help"


def test_a_message_that_signal_export_flags_as_deleted(parse):
    record = {"date": "2031-03-01T09:00:00", "sender": "Ana", "quote": "", "reactions": []}

    _, deleted = parse(
        "a.json", [{**record, "body": "hi"}, {**record, "body": "", "deleted": True}]
    )

    assert (deleted.kind, deleted.text) == ("system", "[deleted]")


def test_skypes_quotations_files_edits_and_deletions(parse):
    def record(id_, content, type_="RichText", **properties):
        time = f"2031-03-01T09:0{id_}:00Z"
        fields = {"id": id_, "originalarrivaltime": time, "messagetype": type_, "content": content}
        return {**fields, "from": "8:live:tove", "displayName": None, "properties": properties}

    quote = '<quote messageid="1"><legacyquote>[9] Tove: </legacyquote>eight?</quote>'
    records = [
        record("1", 'eight?<e_m ts="1"></e_m>'),
        record("2", "eigth?", isserversidegenerated="True"),
        record("3", f'{quote}<at id="8:emil">Emil</at> yes\n<ss type="smile">:)</ss>'),
        record("4", '<URIObject>See <OriginalName v="a.png"/></URIObject>', "RichText/UriObject"),
        record("5", quote),
        record("6", "", deletetime="1930000000000"),
    ]
    chats = [
        {"id": "8:emil", "displayName": None, "MessageList": records[::-1]},
        {"id": "48:calllogs", "MessageList": []},
    ]

    messages = parse("messages.json", {"userId": "8:t", "exportDate": "", "conversations": chats})

    assert [(message.text, message.reply_to) for message in messages] == [
        ("eight?", None),
        ("@Emil yes\n:)", "1"),
        ("[a.png]", None),
        ("eight?", None),
        ("[deleted]", None),
    ]
    assert (messages[1].channel, messages[1].speaker) == ("emil", "tove")
    assert messages[1].mentions == ("Emil",)


@pytest.mark.parametrize(
    "written",
    [
        lambda at: {"seconds": at, "nanos": 5_000_000},
        lambda at: {"_seconds": str(at), "_nanoseconds": 5_000_000},
        lambda at: {"$date": {"$numberLong": f"{at}005"}},
        lambda at: f"/Date({at}005+0100)/",
    ],
)
def test_the_times_that_libraries_write_put_an_unknown_export_in_order(parse, written):
    rows = [{"name": "ana", "text": "hi", "date": written(1_930_000_000 + at)} for at in (9, 0)]

    times = [message.time for message in parse("a.json", rows)]

    assert times == ["2031-02-27T23:06:40.005Z", "2031-02-27T23:06:49.005Z"]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("day", "order"), [("10-26", "abcd"), ("10-27", "acdb")])
def test_a_table_keeps_its_order_when_the_clocks_go_back(parse, day, order, step):
    clocks = {"a": "01:40 CEST", "b": "02:50 CEST", "c": "02:10 CET", "d": "02:20 CET"}
    rows = [f"2031-{day} {clock},ana,{text}\n" for text, clock in clocks.items()]

    messages = parse("a.csv", "".join(["time,speaker,text\n", *rows[::step]]))

    assert "".join(message.text for message in messages) == order


@pytest.mark.parametrize("form", ["frame", "dicts", "csv", "parquet", "jsonl"])
def test_replies_find_long_ids_that_pandas_has_rounded(tmp_path, form):
    ids = [1234567890123456789, 1234567990123456781, 1234568090123456783]
    frame = pandas.DataFrame({"id": ids, "speaker": "ana", "text": "hi"})
    frame["reply_to"] = [float("nan"), *map(float, ids[:2])]
    path = tmp_path / f"chat.{form}"
    if form == "jsonl":
        rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif form in ("csv", "parquet"):
        getattr(frame, f"to_{form}")(path, index=False)

    source = {"frame": frame, "dicts": frame.to_dict("records")}.get(form, path)
    log = unbraid.disentangle(source, model="previous")

    assert [message.reply_to for message in log] == [None, *map(str, ids[:2])]
