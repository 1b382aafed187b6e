"""Filling a database from an export, and corrections on their way in and out."""

import json

import pytest
from invented_chat import chat
from live_scorers import ByWords, HashingWithHeads, said
from serving import HELP, load_into, ok, opened_store

import unbraid
from unbraid.archive import stretches
from unbraid.archive.corrections import Rank
from unbraid.archive.request_list import Query


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_half_an_emoji_in_an_export_is_replaced(store, tmp_path):
    load_into(store, saved(tmp_path / "help.jsonl", [said("1", "ana", "cut \ud83d")]))

    assert store.records("help", None, 1)[0].text == "cut \ufffd"


def test_corrections_apply_to_stored_and_new_messages_and_later_ones_follow_them(db, tmp_path):
    messages = chat(90, channel="help")
    rows = [
        {"id": "m9", "gold_parent": "m1"},
        {"id": "m50", "gold_parent": "m2"},
        {"id": "m55", "gold_request": True},
        {"id": "m58", "gold_parent": None},
        {"id": "m59", "gold_topic": "m59"},
    ]
    fixes = saved(tmp_path / "fixes.jsonl", rows)
    scorer = HashingWithHeads()
    scorer.lookahead = 0

    def load(count, **reading):
        log = saved(tmp_path / "help.jsonl", [each._asdict() for each in messages[:count]])
        load_into(store, log, **reading)

    with opened_store(db, scorer) as store:
        load(40)
        load(60, corrections=fixes)
    with opened_store(db, scorer) as store:
        store.add("help", messages[60:])
        records = store.records("help", None, 90)

    model = unbraid.Model(scorer, "test")
    assert records == list(model.disentangle(messages, corrections=fixes))
    assert records[60:] != list(model.disentangle(messages))[60:]


def test_a_loaded_export_has_the_links_of_split(db, tmp_path, monkeypatch):
    monkeypatch.setattr(stretches, "LONGEST_STRETCH", 70)
    messages = chat(200, channel="help", marks=True)
    with opened_store(db, HashingWithHeads()) as store:
        load_into(store, saved(tmp_path / "help.jsonl", [each._asdict() for each in messages]))

        records = store.records("help", None, 200)

    assert records == list(unbraid.Model(HashingWithHeads(), "test").disentangle(messages))


@pytest.mark.parametrize("mark", ["handled", "dismissed"])
def test_a_mark_does_not_hide_the_askers_next_question(client, tmp_path, mark):
    messages = [
        said("a", "ana", "my wifi drops?", channel="help"),
        said("b", "ana", "any ideas?", "a", channel="help"),
        said("c", "ana", "and how do I print?", "b", channel="help"),
    ]
    ok(client.post(f"{HELP}/messages", json=messages[:2]))
    ok(client.put(f"{HELP}/questions/a/status", json=mark))
    ok(client.post(f"{HELP}/messages", json=messages[2:]))
    (marks := tmp_path / "marks.jsonl").write_bytes(client.get("/v1/corrections").content)

    result = unbraid.Model(ByWords(), "test").disentangle(messages, corrections=marks)

    served = ok(client.get("/v1/questions?unanswered=true"))["questions"]
    for questions in (served, result.questions(unanswered=True)):
        assert [each["text"] for each in questions] == ["and how do I print?"]


def test_a_mark_can_be_taken_back_after_the_request_was_edited_away(client):
    ok(client.post(f"{HELP}/messages", json=[said("a", "ana", "why?")]))
    ok(client.put(f"{HELP}/questions/a/status", json="dismissed"))
    ok(client.patch(f"{HELP}/messages/a", json={"text": "nvm"}))
    assert ok(client.get("/v1/questions?status=dismissed"))["total"] == 1

    ok(client.put(f"{HELP}/questions/a/status", json="open"))

    assert client.get("/v1/corrections").text == ""


def test_a_language_models_labels_rank_below_a_persons_mark(store):
    store.add("help", [unbraid.Message("ana", "why?", "a", channel="help")])
    store.mark("help", "a", "handled")

    store.correct("help", {"a": {"gold_request": False}}, Rank.LANGUAGE_MODEL)

    assert [each.status for each in store.all_questions(Query())] == ["handled"]
    assert store.mark("help", "a", "open").question.status == "dismissed"
    assert store.corrections() == []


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
