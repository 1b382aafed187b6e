import json

import pytest
from invented_chat import chat, irc_lines

from unbraid.batch.job import Job, Settings, digest
from unbraid.batch.read_inputs import survey, survey_head

RULE = ("--model", "time-gap")


def jsonl_lines(messages):
    return [json.dumps(message._asdict()).encode() + b"\n" for message in messages]


def approximately(records):
    """Sums of floats differ in their last digits with the size of a block."""
    for record in records:
        record["confidence"] = pytest.approx(record["confidence"], abs=2e-4)
        for candidate in record.get("candidates", ()):
            candidate["probability"] = pytest.approx(candidate["probability"], abs=2e-4)
    return records


def test_a_long_channel_is_cut_and_its_threads_run_across_the_cuts(folders):
    folders.put("room.log", irc_lines(3000))

    folders.batch("--part-size", 700)

    records = folders.records()
    assert records == approximately(folders.split())
    assert len(folders.parts()) == 5
    assert any(int(r["thread"]) // 700 < int(r["id"]) // 700 for r in records)


def test_the_early_read_finds_the_very_pieces_that_the_whole_read_does(tmp_path):
    log = tmp_path / "room.log"
    log.write_bytes(b"".join(irc_lines(3000)))
    settings = Settings(part_size=300)
    job = Job(settings, digest(settings.signature()), {}, tmp_path, tmp_path)

    early = survey_head([str(log)], 0.5, job)
    [whole], _ = survey([str(log)], True, None, job)

    assert len(early) >= 3
    assert early[:-1] == [part.piece for part in whole.parts[: len(early) - 1]]


def test_pieces_scored_while_the_log_is_still_being_read_change_nothing(folders):
    folders.put("room.log", irc_lines(9000))

    folders.batch("--part-size", 300, *RULE)

    assert folders.records() == folders.split(*RULE)


@pytest.mark.parametrize(
    "options", [RULE, ("--decoder", "thread-mass", "--candidates", 1), ("--ignore-replies",)]
)
def test_marks_hold_across_any_number_of_cuts(folders, options):
    messages = chat(700, marks=True, channel="help")
    # A root that does not say that it is one, and marks that point forward and outside the log.
    messages[600] = messages[600]._replace(export_thread="m1")
    messages[5] = messages[5]._replace(export_thread="m650", reply_to="m400")
    for at in (9, 690):
        messages[at] = messages[at]._replace(export_thread="absent")
    folders.put("help.jsonl", jsonl_lines(messages))

    said = folders.batch("--part-size", 90, *options)

    assert folders.records() == approximately(folders.split(*options))
    assert ("later message m400" in said) == ("--ignore-replies" not in options)


def test_an_archive_is_one_table_in_the_order_and_with_the_names_of_split(folders):
    for seed, name in enumerate(["a/chat.log", "a/other.log", "b/chat.log"]):
        folders.put(name, irc_lines(30, seed=seed))
    for day in (1, 2, 3):
        folders.put(f"daily/2031-03-0{day}.log", irc_lines(40, seed=day))
    rooms = [message for room in "xyz" for message in chat(20, channel=room)]
    folders.put("rooms.jsonl", jsonl_lines(rooms))

    folders.batch("--part-size", 50, *RULE)

    records = folders.records()
    assert records == folders.split(*RULE)
    assert len({(record["channel"], record["id"]) for record in records}) == 270
    manifest = folders.manifest()
    assert (manifest["complete"], manifest["model"]["names"]) == (True, ["time-gap"])
    assert (manifest["counts"]["files"], manifest["counts"]["records"]) == (7, 270)
    listed = [part["file"] for each in manifest["inputs"] for part in each["parts"]]
    assert listed == [path.name for path in folders.parts()]


def test_overlapping_exports_of_one_channel_are_merged(folders):
    lines = jsonl_lines(chat(40, channel="help"))
    folders.put("first.jsonl", lines[:25])
    folders.put("second.jsonl", lines[15:])

    folders.batch(*RULE)

    assert folders.records() == folders.split(*RULE)
    assert len(folders.records()) == 40


def test_saved_pages_of_an_api_are_one_channel_with_each_message_once(folders):
    def page(ids):
        known = {"type": "stream", "stream_id": 7, "subject": "wifi", "sender_full_name": "Ana"}
        messages = [known | {"id": at, "timestamp": 1e9 + at, "content": "hm"} for at in ids]
        return [json.dumps({"messages": messages}).encode()]

    folders.put("first.json", page(range(1, 8)))
    folders.put("second.json", page(range(5, 12)))

    folders.batch(*RULE)

    assert folders.records() == folders.split(*RULE)
    assert len(folders.records()) == 11


def test_a_decoder_that_needs_the_whole_channel_gets_it_uncut(folders):
    folders.put("room.log", irc_lines(60))

    folders.batch("--part-size", 20, "--decoder", "matching", *RULE)

    assert folders.records() == folders.split("--decoder", "matching", *RULE)
    assert len(folders.parts()) == 1


def test_a_channel_can_be_chosen_though_most_files_lack_it(folders):
    folders.put("one.log", irc_lines(10))
    folders.put("two.log", irc_lines(10))

    folders.batch("--channel", "two", *RULE)

    assert folders.records() == folders.split("--channel", "two", *RULE)


def test_pandas_reads_the_folder_of_parquet_parts_as_one_table(folders):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    folders.put("long.log", irc_lines(100))
    folders.put("short.log", irc_lines(10))

    folders.batch("--to", "parquet", "--part-size", 40, *RULE)

    table = pandas.read_parquet(folders.output)[["channel", "id", "thread"]]
    assert table.values.tolist() == [
        [record["channel"], record["id"], record["thread"]] for record in folders.split(*RULE)
    ]


def test_corrections_reach_across_the_cuts_and_a_change_to_them_is_noticed(folders, tmp_path):
    folders.put("help.log", irc_lines(700))
    path = tmp_path / "corrections.jsonl"
    for parent in (3, 5):
        rows = [
            {"id": 650, "gold_parent": parent},
            {"id": 420, "gold_topic": 10},
            {"id": 900, "gold_parent": 1, "gold_topic": 651},
        ]
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))

        assert "no message 900" in folders.batch("--corrections", path, "--part-size", 200)
        assert folders.records() == folders.split("--corrections", path)
        assert folders.records()[650]["parent"] == str(parent)


def test_a_channel_with_exactly_the_name_rules_out_the_others_as_in_split(folders):
    for name in ("help.log", "#Help.log"):
        folders.put(name, irc_lines(10))
    options = ("--channel", "help", "--model", "previous")

    folders.batch(*options)

    assert folders.records() == folders.split(*options)
    assert len(folders.records()) == 10
