"""Exports that overlap, repeat or come out of order, and a server at work beside them."""

import json
import random
from dataclasses import replace

import pytest
from invented_chat import as_irc, as_json, as_whatsapp, chat, irc_lines, without_times
from live_scorers import ByWords, HashingWithHeads, said
from serving import bytes_on_disk, load_into, opened_store

import unbraid
from unbraid import Message
from unbraid.archive import stretches
from unbraid.archive.request_list import Query
from unbraid.archive.store import Archive

CHAT = chat(240, channel="help", marks=True)
SPOKEN = [each for each in chat(120, channel="help") if each.kind == "message"]


def texts(store, channel="help"):
    return [record.text for record in store.records(channel, None, 1000)]


def assert_whole(store):
    """Check that the links can be read back, and that the index has the requests of the rows."""
    result = unbraid.read_results(store.path)
    assert list(result) == [r for name in store.channels() for r in store.records(name, None, 999)]
    # In a log without dates, the room that a cut-off run has left counts as time that has passed.
    listed, found = (
        {each.id: replace(each, too_recent=False) for each in questions}
        for questions in (store.all_questions(Query()), result.questions())
    )
    assert listed == found


@pytest.fixture
def no_lookahead():
    scorer = HashingWithHeads()
    scorer.lookahead = 0
    return scorer


def test_exports_in_order_have_the_links_of_one_split(db, tmp_path, no_lookahead, monkeypatch):
    monkeypatch.setattr(stretches, "LONGEST_STRETCH", 50)
    with opened_store(db, no_lookahead) as store:
        spans = [(0, 100), (60, 170), (60, 170), (170, 240)]
        added = [load_into(store, as_json(tmp_path / "a.jsonl", CHAT[i:j])) for i, j in spans]

        assert added == [100, 70, 0, 70]
        whole = unbraid.Model(no_lookahead, "test").disentangle(CHAT)
        assert store.records("help", None, 999) == list(whole)


@pytest.mark.parametrize("write", [as_json, as_whatsapp, as_irc, without_times])
@pytest.mark.parametrize("order", ["0 1 2", "2 1 0", "1 0 2 1", "1 3 0 2"])
def test_each_message_is_stored_once_and_in_its_place(store, tmp_path, write, order):
    parts = [SPOKEN[:40], SPOKEN[37:75], SPOKEN[60:], SPOKEN]
    for number in map(int, order.split()):
        load_into(store, write(tmp_path / "help.txt", parts[number]))

    assert texts(store) == [each.text for each in SPOKEN]
    assert_whole(store)


@pytest.mark.parametrize("write", [as_whatsapp, as_irc, without_times])
def test_exports_that_only_follow_one_another_lose_nothing(store, tmp_path, write):
    first, second = SPOKEN[:20], SPOKEN[20:40]
    second[0] = first[-1]._replace(text="sent in the same minute")
    second[9] = second[9]._replace(speaker=first[9].speaker, text=first[9].text)

    added = [load_into(store, write(tmp_path / "help.txt", each)) for each in (first, second)]

    assert added == [20, 20]


def test_a_log_without_dates_is_found_in_a_much_longer_channel(store, tmp_path):
    lines = irc_lines(400)
    for start, stop in [(0, 380), (100, 130), (370, 400)]:
        (tmp_path / "help.log").write_bytes(b"".join(lines[start:stop]))
        load_into(store, tmp_path / "help.log")

    assert store.length("help") == 400


def test_an_export_with_another_clock_and_other_names_is_known_by_its_texts(store, tmp_path):
    load_into(store, as_whatsapp(tmp_path / "help.txt", SPOKEN[:50]))
    renamed = [each._replace(speaker=each.speaker.title()) for each in SPOKEN[30:]]

    load_into(store, as_whatsapp(tmp_path / "help.txt", renamed, hours=-9))

    assert texts(store) == [each.text for each in SPOKEN]


@pytest.mark.parametrize("seed", range(3))
def test_older_messages_fill_gaps_and_only_marked_replies_change_parents(db, tmp_path, seed):
    rng = random.Random(seed)
    partial = [each for each in CHAT[80:] if rng.random() < 0.8]
    with opened_store(db, HashingWithHeads()) as store:
        load_into(store, as_json(tmp_path / "a.jsonl", partial))
        before = {record.id: record for record in store.records("help", None, 999)}
        request = next(store.all_questions(Query(["open"]))).id
        store.mark("help", request, "handled")

        load_into(store, as_json(tmp_path / "a.jsonl", CHAT))

        records = {record.id: record for record in store.records("help", None, 999)}
        assert [each.id for each in store.all_questions(Query(["handled"]))] == [request]
        assert_whole(store)
        later = [Message("ana", "hm", f"x{n}", channel="help", reply_to=f"m{n}") for n in range(9)]
        assert [r.thread for r in store.add("help", later)] == [
            records[each.reply_to].thread for each in later
        ]
    assert list(records) == [each.id for each in CHAT]
    whole = list(unbraid.Model(HashingWithHeads(), "test").disentangle(CHAT))
    assert list(records.values())[:80] == whole[:80]
    for record in records.values():
        if record.export_thread:
            assert record.thread == records[record.export_thread].thread
        elif record.reply_to:
            assert (record.parent, record.source) == (record.reply_to, "export")
        elif record.id in before:
            assert record.parent == before[record.id].parent


@pytest.mark.parametrize("write", [as_json, as_whatsapp])
@pytest.mark.parametrize("stop", [30, 40], ids=["same end", "later end"])
def test_a_newer_exports_edits_apply_and_an_older_one_does_not_undo_them(
    db, store, tmp_path, write, stop
):
    old = [each._replace(text=f"text {n}.") for n, each in enumerate(SPOKEN[:40])]
    new = list(old[:stop])
    new[5], new[6] = new[5]._replace(text="but why?"), new[6]._replace(text="[deleted]")
    load_into(store, write(tmp_path / "help.txt", old[:30]))
    store.delete("help", store.records("help", None, 9)[7].id)

    for messages in (new, old[:30]):
        load_into(store, write(tmp_path / "help.txt", messages))

    assert texts(store) == [*(each.text for each in new[:7]), "", *(m.text for m in new[8:])]
    assert [each.text for each in store.all_questions(Query())] == ["but why?"]
    assert not any(f"text {n}.".encode() in bytes_on_disk(db) for n in (5, 6, 7))


def test_an_export_that_comes_late_does_not_bring_an_earlier_text(store, tmp_path):
    for stop, text in [(20, "second"), (10, "first")]:
        messages = [SPOKEN[0]._replace(text=text), *SPOKEN[1:stop]]
        load_into(store, as_json(tmp_path / "a.jsonl", messages))
    store.edit("help", SPOKEN[1].id, "edited in the server")
    load_into(store, as_json(tmp_path / "a.jsonl", [SPOKEN[1]._replace(text="x"), *SPOKEN[2:20]]))

    assert texts(store)[:2] == ["second", "edited in the server"]


def test_row_numbers_do_not_make_different_messages_one(store, tmp_path):
    for part in (SPOKEN[:30], SPOKEN[20:60], SPOKEN[20:60]):
        rows = [m._replace(id=str(n), reply_to=n and str(n - 1)) for n, m in enumerate(part)]
        load_into(
            store, as_json(tmp_path / "a.jsonl", [rows[0]._replace(reply_to=None), *rows[1:]])
        )

    records = store.records("help", None, 99)
    assert [record.text for record in records] == [each.text for each in SPOKEN[:60]]
    assert [record.parent for record in records[1:]] == [record.id for record in records[:-1]]


@pytest.mark.parametrize("write", [as_whatsapp, as_irc])
def test_a_file_under_a_new_name_goes_on_in_the_same_channel(store, tmp_path, write):
    load_into(store, write(tmp_path / "help.txt", SPOKEN[:40]))
    load_into(store, write(tmp_path / "help (1).txt", SPOKEN[30:]))
    load_into(store, write(tmp_path / "other.txt", chat(9, seed=5)[:2]))

    assert list(store.channels()) == ["help", "other"]
    assert texts(store) == [each.text for each in SPOKEN]


def test_another_chat_under_the_same_name_is_kept_apart(store, tmp_path):
    other = [each for each in chat(60, seed=1) if each.kind == "message"]
    load_into(store, as_whatsapp(tmp_path / "chat.txt", SPOKEN[:40]))

    with pytest.warns(unbraid.UnbraidWarning, match=r"this one is chat \(2\)"):
        load_into(store, as_whatsapp(tmp_path / "chat.txt", other[:30]))
    load_into(store, as_whatsapp(tmp_path / "chat.txt", other[20:]))

    assert texts(store, "chat") == [each.text for each in SPOKEN[:40]]
    assert texts(store, "chat (2)") == [each.text for each in other]


def test_discord_channels_go_by_their_ids_and_not_by_their_names(store, tmp_path):
    def add(channel_id, name, numbers):
        messages = [
            {
                "id": str(10**18 + n),
                "type": "Default",
                "timestamp": f"2031-03-01T09:{n:02}:00+00:00",
                "content": f"line {n}",
                "author": {"id": "7", "name": "ana"},
            }
            for n in numbers
        ]
        export = {"guild": {"id": "1"}, "channel": {"id": channel_id, "name": name}}
        (tmp_path / "export.json").write_text(json.dumps(export | {"messages": messages}))
        load_into(store, tmp_path / "export.json")

    add("900000000000000001", "help", [1, 2])
    add("900000000000000001", "support", [5])
    with pytest.warns(unbraid.UnbraidWarning, match="another chat"):
        add("900000000000000002", "help", [7])

    assert {name: store.length(name) for name in store.channels()} == {"help": 3, "help (2)": 1}


@pytest.mark.parametrize("older", [False, True])
def test_a_run_that_is_cut_off_leaves_a_whole_archive_and_can_be_repeated(
    db, tmp_path, monkeypatch, no_lookahead, older
):
    monkeypatch.setattr(stretches, "LONGEST_STRETCH", 20)
    insert, lines = Archive.insert, as_irc(tmp_path / "help.txt", SPOKEN[:70]).read_bytes()

    def dies_at_the_second(self, channel, new, *rest):
        if new[0][0]:
            raise KeyboardInterrupt
        return insert(self, channel, new, *rest)

    with opened_store(db, no_lookahead) as store:
        if older:
            load_into(store, as_irc(tmp_path / "help.txt", SPOKEN[60:]))
        (tmp_path / "help.txt").write_bytes(lines)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Archive, "insert", dies_at_the_second)
            load_into(store, tmp_path / "help.txt")
        assert_whole(store)

        load_into(store, tmp_path / "help.txt")

        assert texts(store) == [each.text for each in (SPOKEN if older else SPOKEN[:70])]
        assert_whole(store)


def test_a_server_goes_on_from_what_another_process_has_added(db, tmp_path, no_lookahead):
    with opened_store(db, no_lookahead) as server, opened_store(db, no_lookahead) as adder:
        server.add("help", CHAT[:50])
        load_into(adder, as_json(tmp_path / "a.jsonl", CHAT[30:200]))

        records = server.add("help", CHAT[200:])

        assert records == list(unbraid.Model(no_lookahead, "test").disentangle(CHAT))[200:]
        assert_whole(server)


def test_what_is_posted_while_an_export_is_added_is_kept_once(db, tmp_path, monkeypatch):
    monkeypatch.setattr(stretches, "LONGEST_STRETCH", 20)
    insert, posts = Archive.insert, [[], SPOKEN[90:91], SPOKEN[79:80], SPOKEN[91:92]]

    def after_a_post(self, *arguments):
        server.add("help", posts.pop(0) if posts else [])
        return insert(self, *arguments)

    monkeypatch.setattr(Archive, "insert", after_a_post)
    with opened_store(db, ByWords()) as server, opened_store(db, ByWords()) as adder:
        load_into(adder, as_json(tmp_path / "a.jsonl", SPOKEN[:80]))

        ids = [record.id for record in server.records("help", None, 99)]
        assert_whole(server)

    assert ids[:79] == [each.id for each in SPOKEN[:79]]
    assert sorted(ids[79:]) == sorted(SPOKEN[at].id for at in (79, 90, 91))


def test_corrections_follow_the_ids_that_new_messages_get(store, tmp_path):
    load_into(store, as_irc(tmp_path / "help.txt", SPOKEN[:20]))
    fixes = tmp_path / "fixes.jsonl"
    fixes.write_text(json.dumps(said("12", "", "") | {"gold_parent": "3"}))

    load_into(store, as_irc(tmp_path / "help.txt", SPOKEN[10:30]), corrections=fixes)

    records = store.records("help", None, 30)
    assert records[22].parent == records[13].id


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(1, 5), (4, 9)], {"Club/Seeds": "134678", "Club/General": "25"}),
        ([(4, 9), (1, 9)], {"Club/Seeds": "13", "Club": "245678"}),
    ],
)
def test_a_telegram_forums_posts_are_stored_once_if_an_export_lacks_their_topics_start(
    store, tmp_path, spans, expected
):
    targets = {3: 1, 4: 1, 6: 3, 7: 6, 8: 1}
    posts = [
        {"id": n, "type": "message", "date": f"2031-03-01T09:0{n}:00", "text": f"line {n}"}
        | {"from": "ana", "from_id": "user7", "reply_to_message_id": targets.get(n)}
        for n in range(9)
    ]
    posts[1] |= {"type": "service", "action": "topic_created", "title": "Seeds"}
    header = {"name": "Club", "type": "public_supergroup", "id": 1234567}

    for start, stop in spans:
        (tmp_path / "result.json").write_text(json.dumps(header | {"messages": posts[start:stop]}))
        load_into(store, tmp_path / "result.json")

    stored = {name: store.records(name, None, 99) for name in store.channels()}
    assert {name: "".join(r.id for r in own) for name, own in stored.items()} == expected
    assert_whole(store)
