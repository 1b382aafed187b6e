"""Filling a database from an export, and corrections on their way in and out."""

import json

import pytest
from invented_chat import chat, irc_lines
from live_scorers import ByWords, HashingWithHeads, said
from serving import HELP, load_into, ok, opened_store

import unbraid


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_loading_again_adds_only_what_is_new_and_warns_of_another_log(store, tmp_path):
    def load(lines):
        (tmp_path / "help.log").write_bytes(b"".join(lines))
        return load_into(store, tmp_path / "help.log")

    assert [load(irc_lines(count)) for count in (30, 30, 45)] == [30, 0, 15]
    with pytest.warns(unbraid.UnbraidWarning, match="other messages are stored under their ids"):
        load(irc_lines(20, seed=1))


def test_half_an_emoji_in_an_export_is_replaced(store, tmp_path):
    load_into(store, saved(tmp_path / "help.jsonl", [said("1", "ana", "cut \ud83d")]))

    assert store.records("help", None, 1)[0].text == "cut \ufffd"


def test_corrections_apply_to_the_messages_that_are_new(db, tmp_path):
    messages = [message._asdict() for message in chat(60, channel="help")]
    rows = [{"id": "m50", "gold_parent": "m2"}, {"id": "m55", "gold_request": True}]
    fixes = saved(tmp_path / "fixes.jsonl", rows)
    log = saved(tmp_path / "help.jsonl", messages)
    stream = unbraid.Model(HashingWithHeads(), "test").stream(0, corrections=fixes)
    with opened_store(db, HashingWithHeads()) as store:
        load_into(store, saved(tmp_path / "start.jsonl", messages[:40]))

        load_into(store, log, corrections=fixes)

        records = store.records("help", None, 60)
        assert records == stream.extend(messages)
        assert (records[50].parent, records[50].source) == ("m2", "correction")
        with pytest.warns(unbraid.UnbraidWarning, match="1 of the corrections are not applied"):
            load_into(store, log, corrections=saved(fixes, [{"id": "m9", "gold_parent": "m1"}]))


def test_the_downloaded_marks_give_the_same_waiting_list_from_an_export(client, tmp_path):
    messages = [said(id_, id_, "how?", channel="help") for id_ in ("ana", "raj", "mia")]
    ok(client.post(f"{HELP}/messages", json=messages))
    ok(client.put(f"{HELP}/questions/ana/status", json="handled"))
    ok(client.put(f"{HELP}/questions/raj/status", json="dismissed"))
    (marks := tmp_path / "marks.jsonl").write_bytes(client.get("/v1/corrections").content)

    result = unbraid.Model(ByWords(), "test").disentangle(messages, corrections=marks)

    served = ok(client.get("/v1/questions"))["questions"]
    for questions in (served, result.questions()):
        assert [(q["id"], q["solved"]) for q in questions] == [("ana", True), ("mia", False)]
