import json
import random
import re
import sqlite3
from collections import OrderedDict
from contextlib import closing

import pytest
from click.testing import CliRunner
from invented_chat import chat
from live_scorers import ByWords, HashingWithHeads, said
from serving import HELP, bytes_on_disk, client_of, ok, opened_store

import unbraid
from unbraid.archive.corrections import Rank
from unbraid.archive.search import ArchiveSearch
from unbraid.archive.search_index import SearchIndex
from unbraid.cli import main
from unbraid.core.messages import Message
from unbraid.insights.words.sentences import Gist, packed_if_cached


@pytest.fixture
def path(tmp_path):
    return tmp_path / "chat.db"


@pytest.fixture
def archive(path):
    with opened_store(path, HashingWithHeads()) as store:
        yield store


def say(archive, id_, text, channel="help"):
    archive.add(channel, [Message("ana", text, id_, channel=channel)])


def excerpts(index, words):
    return [hit["excerpt"] for hit in index.search(words)]


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "not stored yet"])
def test_a_search_sees_each_addition_edit_and_deletion(path, archive, stored):
    index = ArchiveSearch(path)
    changes = [
        (lambda: None, []),
        (lambda: say(archive, "a", "the zorblat is stuck"), ["the zorblat is stuck"]),
        (lambda: archive.edit("help", "a", "the zorblat works"), ["the zorblat works"]),
        (lambda: archive.edit("help", "a", "never mind"), []),
        (lambda: say(archive, "b", "a zorblat!", "dev"), ["a zorblat!"]),
        (lambda: archive.delete("dev", "b"), []),
    ]
    for change, expected in changes:
        change()
        archive.update_search(beyond=0 if stored else 99)
        assert excerpts(index, "zorblat") == excerpts(ArchiveSearch(path), "zorblat") == expected


def test_an_index_that_grew_in_steps_gives_the_hits_of_one_made_at_once(path, monkeypatch):
    monkeypatch.setattr("unbraid.insights.search.index._SEGMENT", 16)
    messages, index = chat(300, channel="help", marks=True), ArchiveSearch(path)
    queries = [each.text for each in messages[::40]]
    with opened_store(path, HashingWithHeads()) as archive:
        for start in range(0, 300, 50):
            archive.add("help", messages[start : start + 50])
            archive.update_search(beyond=start % 100 * 9)
            index.search("anything")
    whole = unbraid.disentangle(path)

    def scores(source, words):
        return {hit["topic"]: hit["score"] for hit in source.search(words, limit=300)}

    assert any(scores(whole, words) for words in queries)
    for words in queries:
        assert scores(index, words) == pytest.approx(scores(whole, words), abs=0.002)


def test_no_deleted_or_replaced_word_stays_in_the_index_on_disk(path, archive):
    rng, words = random.Random(0), {}
    for step in range(6):
        for id_ in (f"{step}n{n}" for n in range(8)):
            words[id_] = f"secret{id_}z"
            say(archive, id_, f"{words[id_]}? " * rng.choice([1, 10, 900]))
        archive.update_search()
        edited, moved, *deleted = rng.sample(sorted(words), 4)
        words[edited] = f"secret{edited}e{step}z"
        archive.edit("help", edited, words[edited])
        archive.correct("help", {moved: {"gold_parent": None}}, Rank.FILE)
        for id_ in (moved, *deleted):
            del words[id_]
            archive.delete("help", id_)

        assert set(re.findall(r"secret\w+?z", bytes_on_disk(path).decode("latin-1"))) == set(
            words.values()
        )


def test_a_report_uses_the_stored_vectors_and_a_deletion_erases_them(path, monkeypatch):
    with opened_store(path, ByWords()) as archive:
        asked = said("q", "ana", "why does the zorblat stick?", channel="help")
        archive.add("help", [Message(**asked)])
        archive.update_search()
        [gist] = [Gist(each.text) for each in unbraid.disentangle(path).questions()]
        stored = packed_if_cached([gist])
        monkeypatch.setattr("unbraid.insights.words.sentences._cache", OrderedDict())
        monkeypatch.setattr("unbraid.insights.words.sentences.bundled_encoder", None)

        assert len(unbraid.disentangle(path).report()["waiting"]) == 1
        assert stored and stored in bytes_on_disk(path)
        archive.delete("help", "q")
        assert stored[:16] not in bytes_on_disk(path) and stored[-16:] not in bytes_on_disk(path)


def test_deleting_an_answer_in_another_topic_erases_the_vector_that_it_went_into(path):
    with opened_store(path, ByWords()) as archive:
        chat = said("q", "ana", "why does the zorblat stick?"), said("a", "raj", "it wants oil")
        archive.add("help", [Message(**each, channel="help") for each in chat])
        archive.correct("help", {"a": {"gold_answers": "q"}}, Rank.FILE)
        archive.update_search()
        stored = packed_if_cached([Gist(*(each["text"] for each in chat))])

        assert stored and stored in bytes_on_disk(path)
        archive.delete("help", "a")
        assert stored[:16] not in bytes_on_disk(path) and stored[-16:] not in bytes_on_disk(path)


def test_an_archive_without_an_index_is_searched_and_gets_one_when_opened(path):
    with opened_store(path, HashingWithHeads()) as archive:
        say(archive, "a", "the zorblat is stuck")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM indexes WHERE name = 'search'")
        db.execute("DELETE FROM search_stale")
    index = ArchiveSearch(path)

    assert excerpts(index, "zorblat") == ["the zorblat is stuck"]
    with opened_store(path, HashingWithHeads()) as archive:
        archive.edit("help", "a", "the zorblat works")
        assert excerpts(index, "zorblat") == ["the zorblat works"]


def test_add_stores_the_index_and_the_command_searches_chosen_channels(path, tmp_path):
    rows = [
        {"channel": name, "id": "1", "speaker": "ana", "text": "zorblat?", "time": time}
        for name, time in (("help", "2031-03-01T09:00:00Z"), ("dev", "2031-03-09T09:00:00Z"))
    ]
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    CliRunner().invoke(main, ["add", str(path), str(log)], catch_exceptions=False)

    def found(*options):
        done = CliRunner().invoke(main, ["search", "zorblat", str(path), *options])
        return sorted(json.loads(line)["channel"] for line in done.stdout.splitlines())

    with closing(sqlite3.connect(path)) as db:
        assert (SearchIndex(db).count_stale(), len(list(SearchIndex(db).stored(0)))) == (0, 2)
    assert found() == found("--pseudonymize") == ["dev", "help"]
    assert found("--exclude-channel", "dev") == found("--until", "2031-03-01") == ["help"]
    assert found("--since", "2d") == ["dev"]


@pytest.fixture
def client(path):
    with opened_store(path, ByWords()) as store:
        yield client_of(store)


def test_the_routes_find_topics_and_earlier_answers_to_a_request(client):
    messages = [
        said(
            "q1", "ana", "why does my laptop wifi drop after suspend?", time="2031-03-01T09:00:00Z"
        ),
        said("a1", "lee", "try the other driver", "q1", time="2031-03-01T09:01:00Z"),
        said("q2", "raj", "laptop wifi drops after a suspend, why?", time="2031-03-05T09:00:00Z"),
        said("q3", "mia", "is the laptop battery replaceable?", time="2031-03-09T09:00:00Z"),
    ]
    ok(client.post(f"{HELP}/messages", json=messages))

    def ids(route, **query):
        return [hit["id"] for hit in ok(client.get(route, params=query))["hits"]]

    assert ids("/v1/search", q="wireless", channel="help") == ["q1", "q2"]
    assert ids("/v1/search", q="wifi", answered=True) == ["q1"]
    assert ids("/v1/search", q='" AND (') == ids("/v1/search") == []
    assert [ids(f"{HELP}/questions/{id_}/similar") for id_ in ("q1", "q2", "q3")] == [
        [],
        ["q1"],
        [],
    ]
    assert client.get(f"{HELP}/questions/a1/similar").status_code == 404
    assert client.get("/v1/search?q=wifi&channel=nowhere").status_code == 422
    [hit] = ok(client.get("/v1/search?q=driver"))["hits"]
    schemas = ok(client.get("/openapi.json"))["components"]["schemas"]
    assert list(hit) == list(schemas["Hit"]["properties"])
