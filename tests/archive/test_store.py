"""The store against a stream, and what it leaves on disk."""

import random
import re
import sqlite3
from contextlib import closing

import pytest
from invented_chat import chat
from live_scorers import ByWords, Hashing, HashingWithHeads
from serving import bytes_on_disk, opened_store

import unbraid
from unbraid import Message, UnbraidError
from unbraid.archive import linkers, request_index
from unbraid.archive.request_list import Query


@pytest.mark.parametrize("held", [1, 2], ids=["rebuilt from rows", "kept in memory"])
@pytest.mark.parametrize(
    ("scorer", "ignore_replies"),
    [(HashingWithHeads(), False), (HashingWithHeads(), True), (Hashing(), False)],
)
def test_links_are_those_of_a_stream_that_saw_the_same_changes(
    db, monkeypatch, held, scorer, ignore_replies
):
    monkeypatch.setattr(linkers, "MOST_CHANNELS", held)
    monkeypatch.setattr(linkers, "_FORGET_EVERY", 7)
    rng = random.Random(0)
    stream = unbraid.Model(scorer, "test").stream(0, ignore_replies=ignore_replies)
    chats = {name: chat(240, seed=len(name), channel=name, marks=True) for name in ("a", "bb")}
    with opened_store(db, scorer, ignore_replies=ignore_replies) as store:
        for start in range(0, 240, 4):
            for name, messages in chats.items():
                block = messages[start : start + 4]
                assert store.add(name, block) == stream.extend(block)
                target = messages[rng.randint(max(start - 20, 0), start + 3)].id
                if rng.random() < 0.2:
                    store.delete(name, target)
                    stream.delete(target, channel=name)
                elif rng.random() < 0.3 and store.topic(name, target)[0].text:
                    target = store.topic(name, target)[0].id
                    store.edit(name, target, f"changed at {start}")
                    stream.edit(target, f"changed at {start}", channel=name)


@pytest.mark.parametrize("held", [0, 1000], ids=["read from rows", "kept in memory"])
def test_the_questions_are_those_of_a_stream(db, monkeypatch, held):
    monkeypatch.setattr(request_index, "MOST_RECORDS", held)
    messages = chat(300, channel="help", marks=True)
    stream = unbraid.Model(HashingWithHeads(), "test").stream(0, questions=True)
    stream.extend(messages)
    with opened_store(db, HashingWithHeads()) as store:
        for start in range(0, 300, 10):
            store.add("help", messages[start : start + 10])

        listed = tuple(store.all_questions(Query(limit=7)))

    assert len(listed) > 20 and listed == stream.questions()


def test_no_deleted_or_replaced_text_stays_in_any_file(db, store):
    rng, texts = random.Random(0), {}

    def text(name):
        return f"<{name}>? " * rng.choice([1, 3, 10, 40, 900])

    for start in range(0, 400, 20):
        new = {f"m{n}": text(f"first {n}") for n in range(start, start + 20)}
        store.add("help", [Message("ana", new[id_], id_, channel="help") for id_ in new])
        texts |= new
        for id_ in rng.sample(sorted(texts), 6):
            texts[id_] = text(f"edit {id_} {start}")
            store.edit("help", id_, texts[id_])
        for id_ in rng.sample(sorted(texts), 6):
            del texts[id_]
            store.delete("help", id_)

    names = re.compile(rb"<(?:first|edit) [m\d ]+>")
    assert set(names.findall(bytes_on_disk(db))) == set(
        names.findall("".join(texts.values()).encode())
    )


def test_a_deletion_is_not_acknowledged_while_a_reader_keeps_the_text_on_disk(
    db, store, monkeypatch
):
    store.add("help", [Message("ana", "hunter2", "a", channel="help")])
    monkeypatch.setattr("unbraid.archive.store.ERASING_SECONDS", 0)
    with closing(sqlite3.connect(db)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM texts")
        with pytest.raises(UnbraidError, match="still on disk"):
            store.delete("help", "a")

    store.delete("help", "a")

    assert b"hunter2" not in bytes_on_disk(db)


def test_a_full_disk_stores_nothing_and_later_links_are_unharmed(db):
    messages = chat(400, channel="help", marks=True)
    with opened_store(db, Hashing()) as store:
        store.add("help", messages[:10])
        store._db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(UnbraidError, match="was not stored"):
            store.add("help", messages[10:])
        assert store.length("help") == 10
        store._db.execute("PRAGMA max_page_count = 100000")

        records = store.add("help", messages)

    assert records == unbraid.Model(Hashing(), "test").stream(0).extend(messages)


@pytest.mark.parametrize(("limit", "value"), [("MOST_CHANNELS", 3), ("MOST_CHARACTERS", 25)])
def test_idle_channels_leave_memory(store, monkeypatch, limit, value):
    monkeypatch.setattr(linkers, limit, value)

    for name in map(str, range(10)):
        store.add(name, [Message("ana", "ten chars.", "a", channel=name)])

    assert list(store._linkers._held) == ["7", "8", "9"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [("user_version = 99", "version 99.*Upgrade"), ("application_id = 7", "another program's")],
)
def test_a_database_that_is_not_ours_to_write_is_refused_and_left_alone(db, change, cause):
    with opened_store(db, ByWords()) as store:
        store._db.execute(f"PRAGMA {change}")
    before = db.read_bytes()

    with pytest.raises(UnbraidError, match=cause), opened_store(db, ByWords()):
        pass

    assert db.read_bytes() == before


def test_an_export_given_as_the_database_is_refused_and_left_alone(db):
    db.write_text("[10:00] <ana> hello\n" * 100)

    with pytest.raises(UnbraidError, match="unbraid add"), opened_store(db, ByWords()):
        pass

    assert db.read_text() == "[10:00] <ana> hello\n" * 100
