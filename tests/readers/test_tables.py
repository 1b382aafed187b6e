import csv
import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from unbraid import Message, read
from unbraid.core.errors import InputError, UnbraidWarning
from unbraid.readers import as_log
from unbraid.readers.objects import Checker

CLEAN = "time,speaker,text\n2024-03-21 09:00,Zoë,“ça va?”\n2024-03-21 09:01,Raj,yes\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("time,speaker,text", "Time (UTC), SPEAKER ,Message Text"),
        CLEAN.replace("\n", "\n,,\n\n"),
        "Chat export,,\nMarch, all rooms\n\n" + CLEAN,
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("time", "date,time").replace(" 09", ",09"),
        CLEAN.replace("2024-03-21", "3/21/24"),
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(parse, content):
    assert parse("chat.csv", content) == parse("chat.csv", CLEAN)


def test_a_table_in_a_named_encoding_reads_as_the_clean_one(parse):
    assert parse("chat.csv", CLEAN.encode("cp1252"), encoding="cp1252") == parse("chat.csv", CLEAN)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2024-03-21T10:00:00.5+01:00", "2024-03-21T09:00:00.500Z"),
        ("2024-03-21 09:00:00 UTC", "2024-03-21T09:00:00Z"),
        ("Thu, 21 Mar 2024 10:00:00 +0100", "2024-03-21T09:00:00Z"),
        ("March 21st, 2024 at 9:00 p.m.", "2024-03-21T21:00:00"),
        ("21-Mar-24 09:00", "2024-03-21T09:00:00"),
        ("21.03.2024 09.00", "2024-03-21T09:00:00"),
        ("2024/3/21", "2024-03-21T00:00:00"),
        ("20240321090000", "2024-03-21T09:00:00"),
        ("45372.375", "2024-03-21T09:00:00"),
        (1711011600, "2024-03-21T09:00:00Z"),
        (1711011600.25, "2024-03-21T09:00:00.250Z"),
        ("1711011600000", "2024-03-21T09:00:00Z"),
        ("1.7110116E+12", "2024-03-21T09:00:00Z"),
        (1711011600000000000, "2024-03-21T09:00:00Z"),
        ("9:05 PM", "21:05:00"),
        ("", None),
    ],
)
def test_a_time_of_each_form(parse, written, time):
    assert parse("a.jsonl", lines({"speaker": "a", "text": "b", "time": written}))[0].time == time


def test_a_bad_time_costs_only_the_time(parse):
    with pytest.warns(UnbraidWarning, match="a.csv:2: 'soon' is not a time"):
        (message,) = parse("a.csv", "time,speaker,text\nsoon,ana,hi\n")

    assert (message.text, message.time) == ("hi", None)


def test_dated_rows_are_sorted_stably_and_keep_their_record_numbers(parse):
    stamps = ["09:00:05.5Z", "09:00:05Z", None, "10:00:00+01:00", "09:00:05Z"]
    rows = ({"speaker": "a", "text": "b", "time": s and f"2024-03-21T{s}"} for s in stamps)

    assert [m.id for m in parse("a.jsonl", lines(*rows))] == ["3", "1", "2", "4", "0"]


def test_rows_without_dates_keep_their_order(parse):
    messages = parse("a.csv", "time,speaker,text\n23:59,ana,one\n00:01,raj,two\n")

    assert [m.text for m in messages] == ["one", "two"]


def test_ids_never_pass_through_floats(parse):
    big = 2**63 + 1
    first, second = parse(
        "a.jsonl",
        f'{{"id": {big}, "speaker": "a", "text": "b"}}\n'
        f'{{"id": 101.0, "speaker": "a", "text": 7, "reply_to": {big}.0}}\n',
    )

    assert (first.id, second.id, second.reply_to, second.text) == (str(big), "101", str(big), "7")


def test_the_messages_may_be_under_any_name(parse):
    document = {"ok": True, "result": {"chat_log": [{"user": "ana", "body": "hi"}]}}

    assert parse("a.json", document)[0][:2] == ("ana", "hi")


def test_a_regular_file_reads_as_an_irregular_one_does(parse):
    rows = [
        {"id": n, "room": " a ", "user": "ci-bot ", "text": "hi", "ts": 10**9 + n, "reply_to": None}
        for n in range(3)
    ]

    assert parse("a.jsonl", lines(*rows)) == parse("a.jsonl", "\n" + lines(*rows))


def test_columns_can_be_named_even_inside_objects(parse):
    row = {"who": {"alias": "ana"}, "said": "hi", "text": "other", "n": 4}
    columns = {"speaker": "who.alias", "text": "Said", "id": "n"}

    assert parse("a.json", {"data": [row]}, columns=columns)[0][:3] == ("ana", "hi", "4")


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", CLEAN), ("a.jsonl", '{"user":"a","text":""}')]
)
def test_a_named_column_must_be_there(parse, name, content):
    with pytest.raises(InputError, match=r"no column 'key' was found.*text.*--id-column"):
        parse(name, content, columns={"id": "key"})


def test_a_row_of_totals_is_not_a_message(parse):
    with pytest.warns(UnbraidWarning, match="a.csv:3: this record has no speaker, no text"):
        assert len(parse("a.csv", "id,speaker,text,likes\n1,ana,hi,2\nTotal,,,2\n")) == 1


def test_a_stray_quote_swallows_no_rows(parse):
    messages = parse("a.csv", 'speaker,text\nana,"open\nraj,"big" one\nlee,one, two\n')

    assert [m.text for m in messages] == ['"open', '"big" one', "one, two"]


@pytest.mark.parametrize("odd", ['{"speaker": "a", "te', "[1]", '{"speaker": "a"}', "oops"])
@pytest.mark.parametrize("at", [0, 1, 2])
def test_an_odd_line_is_skipped_with_its_number(save, odd, at):
    rows = ['{"speaker": "a", "text": "b"}'] * 2
    rows.insert(at, odd)

    with pytest.warns(UnbraidWarning, match=f"a.jsonl:{at + 1}: "):
        log = read(save("a.jsonl", "\n".join(rows)))

    assert (len(log), log.not_understood) == (2, 1)


def test_different_messages_with_one_id_are_both_kept(parse):
    with pytest.warns(UnbraidWarning, match="different messages have the id 1"):
        messages = parse("a.csv", "id,speaker,text\n1,ana,one\n1,raj,two\n1~2,lee,three\n")

    assert [m.id for m in messages] == ["1", "1~3", "1~2"]


def test_tables_of_one_channel_merge_unless_their_ids_clash(save):
    header = "channel,id,speaker,text\n"
    first = save("a/chat.csv", header + "help,1,ana,one\nhelp,2,raj,two\n")
    later = save("b/chat.csv", header + "help,2,raj,two\nhelp,3,ana,three\n")
    other = save("c/chat.csv", header + "help,1,lee,else\n")

    assert [m.id for m in read([first, later])] == ["1", "2", "3"]
    assert [channel.name for channel in read([first, other]).channels] == ["a/help", "c/help"]


def test_gold_columns_become_labels(save):
    table = "speaker,text,gold_parent,gold_thread\na,x,,t\nb,y,0.0,t\nc,z,0;1,\n"

    (channel,) = read(save("a.csv", table)).channels

    assert channel.gold_parents == {"0": ("0",), "1": ("0",), "2": ("0", "1")}
    assert channel.gold_threads == {"0": "t", "1": "t"}


def test_a_frame_and_its_parquet_file_read_alike(tmp_path):
    frame = pd.DataFrame(
        {
            "ID": [2**60 + 1, 7],
            "Author": ["raj", "ana"],
            "Content": [None, "hi"],
            "created_at": pd.to_datetime(
                ["2024-03-21 09:01:00.000000001", "2024-03-21 09:00:00.0"], utc=True
            ),
            "reply_to": [7, np.nan],
        }
    )
    frame.to_parquet(tmp_path / "chat.parquet")
    expected = [
        Message("ana", "hi", "7", "2024-03-21T09:00:00Z", "chat"),
        Message("raj", "", str(2**60 + 1), "2024-03-21T09:01:00Z", "chat", reply_to="7"),
    ]

    assert list(as_log(frame)) == list(read(tmp_path / "chat.parquet")) == expected


def test_dicts_and_messages_are_normalised_and_keep_their_order():
    late = datetime(2024, 3, 21, 9, tzinfo=UTC)
    log = as_log(
        [
            {"user": "ana", "body": "hi", "id": 5, "ts": late},
            Message("raj", "yo", time=0, reply_to=5),
        ]
    )

    assert list(log) == [
        Message("ana", "hi", "5", "2024-03-21T09:00:00Z"),
        Message("raj", "yo", "1", "1970-01-01T00:00:00Z", reply_to="5"),
    ]


def test_a_message_is_left_as_it_is():
    message = Message("helpbot", " hi ", "None", None, "a", "action", "9", False, ("b, c",))

    assert Checker().check(message, 0) == message


def test_equal_dicts_are_all_kept():
    with pytest.warns(UnbraidWarning, match="have the id 1"):
        log = as_log([{"speaker": "ana", "text": "hi", "id": 1}] * 2)

    assert [m.id for m in log] == ["1", "1~2"]


@pytest.mark.parametrize(("given", "id_"), [({}, "7"), ({"id": None}, "7"), ({"id": 0}, "0")])
def test_a_message_without_an_id_gets_its_position(given, id_):
    assert Checker().check({"speaker": "ana", "text": "hi"} | given, 7).id == id_


@pytest.mark.parametrize(
    ("item", "cause"),
    [({"speaker": "a"}, "has no text"), (7, "not a record"), (Message("a", "b", kind="x"), "kind")],
)
def test_an_odd_item_is_refused_by_its_number(item, cause):
    with pytest.raises(InputError, match=f"item 2: .*{cause}"):
        as_log([Message("a", "b"), item])


@pytest.mark.parametrize(
    "table",
    [
        {"speaker": {"0": "ana", "1": "bo"}, "text": {"0": "hi", "1": "yo"}},
        {"speaker": ["ana", "bo"], "text": ["hi", "yo"]},
        {"columns": ["speaker", "text"], "data": [["ana", "hi"], ["bo", "yo"]]},
        {"m1": {"speaker": "ana", "text": "hi"}, "m2": {"speaker": "bo", "text": "yo"}},
    ],
)
def test_a_json_table_may_be_laid_out_by_column_or_by_id(parse, table):
    assert [m[:2] for m in parse("chat.json", table)] == [("ana", "hi"), ("bo", "yo")]


def test_no_list_of_messages_in_a_json_object_is_lost_silently(parse):
    said = [{"speaker": "ana", "text": "hi"}]
    rooms = {"rooms": [{"name": name, "messages": said} for name in ("help", "dev")]}

    for content in ({"help": said, "dev": said}, rooms):
        assert [m.channel for m in parse("2024-03-05.json", content)] == ["help", "dev"]
    with pytest.warns(UnbraidWarning, match='"replies" looks like messages'):
        parse("chat.json", {"messages": said, "replies": said})


def test_an_odd_optional_field_does_not_cost_the_message(parse):
    record = {"speaker": "ana", "text": "hi", "reply_to": False, "mentions": [{"x": 1}, "bo"]}

    with pytest.warns(UnbraidWarning, match="read without it"):
        (message,) = parse("chat.json", [record])

    assert (message.reply_to, message.mentions) == (None, ("bo",))


def test_replies_show_that_rows_with_one_stamp_are_newest_first(parse):
    rows = ["c,09:01,ana,ok,b", "b,09:01,raj,intel,a", "a,09:00,ana,which card?,"]
    table = "\n".join(["id,time,speaker,text,reply_to", *rows]).replace(",09", ",2024-03-05 09")

    assert [m.id for m in parse("chat.csv", table)] == ["a", "b", "c"]


def test_a_long_cell_is_read_and_the_csv_modules_limit_is_left_alone(parse):
    before, text = csv.field_size_limit(), "a long line\n" * 20_000

    assert parse("a.csv", f'speaker,text\nana,"{text}"\nbo,ok\n')[0].text == text
    assert csv.field_size_limit() == before < len(text)


def test_a_quote_that_the_file_ends_in_draws_a_warning(parse):
    with pytest.warns(UnbraidWarning, match="a.csv:3: a quote is never closed"):
        assert len(parse("a.csv", 'speaker,text\nana,hi\nbo,"well, I was go')) == 2


def test_rows_may_end_in_a_carriage_return_and_cells_hold_line_feeds(parse):
    messages = parse("a.csv", 'speaker,text\rana,"one\ntwo"\rbo,ok\r')

    assert [m.text for m in messages] == ["one\ntwo", "ok"]


def test_rows_that_a_spreadsheet_sorted_by_falling_time_keep_their_ties(parse):
    rows = "".join(f"{n},2024-03-05 09:0{minute},ana,hi\n" for n, minute in ("21", "31", "10"))

    assert [m.id for m in parse("a.csv", "id,time,speaker,text\n" + rows)] == ["1", "2", "3"]


@pytest.mark.parametrize("store_schema", [True, False])
def test_a_parquet_file_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch, store_schema):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr("unbraid.readers.files.limits.FREE_EXPANSION", 1_000_000)
    texts = arrow.DictionaryArray.from_arrays([0] * 1000, ["x" * 20_000])
    table = arrow.table({"speaker": ["ana"] * 1000, "text": texts})
    parquet.write_table(table, tmp_path / "a.parquet", store_schema=store_schema)

    with pytest.raises(InputError, match="expands to more than the limit"):
        read(tmp_path / "a.parquet")
