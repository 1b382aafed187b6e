"""A database of schema version 1 has to open in every later release. Never remake it.

`stored/server-v1/chat.db` holds invented chat. The channel `help` was linked by the model in
`stored/v1/bundled`, and has marked threads, an edit and a deletion. The channel `desk` has the
probabilities of requests, a correction and people's marks. `contents.json` has what the routes
gave then, and the messages that came next with their links.
"""

import json
import shutil
from pathlib import Path

import pytest
from serving import HELP, all_records, client_of, ok, opened_store

STORED = Path(__file__).parent.parent / "stored"
CONTENTS = json.loads((STORED / "server-v1" / "contents.json").read_bytes())


@pytest.fixture
def db(tmp_path):
    return Path(shutil.copy(STORED / "server-v1" / "chat.db", tmp_path))


def assert_as_stored(records, expected):
    for record, stored in zip(records, expected, strict=True):
        assert {name: record[name] for name in stored} == stored


def test_it_opens_whole_and_goes_on_under_the_present_model(db):
    with opened_store(db, "default") as store, client_of(store) as client:
        later = ok(client.post(f"{HELP}/messages", json=CONTENTS["later_messages"]))["records"]

        assert_as_stored(all_records(client, "desk"), CONTENTS["records"]["desk"])
        assert_as_stored(all_records(client, "help"), CONTENTS["records"]["help"] + later)
        loaded = {"channel": "desk", "id": "q5", "gold_request": True}
        assert store.corrections() == [*CONTENTS["corrections"], loaded]
        for id_, status in CONTENTS["statuses"].items():
            found = ok(client.get("/v1/questions", params={"channel": "desk", "status": status}))
            assert id_ in [question["id"] for question in found["questions"]]
    earlier_threads = {record["thread"] for record in CONTENTS["records"]["help"]}
    assert any(record["thread"] in earlier_threads for record in later)


def test_corrections_and_marks_that_were_stored_together_are_both_kept(tmp_path):
    db = Path(shutil.copy(STORED / "v2" / "server" / "chat.db", tmp_path))
    contents = json.loads((STORED / "v2" / "server" / "contents.json").read_bytes())
    with opened_store(db, "default") as store, client_of(store) as client:
        assert_as_stored(all_records(client, "help"), contents["records"])
        assert all(mark in store.corrections() for mark in contents["corrections"])
        for id_, status in contents["statuses"].items():
            found = ok(client.get("/v1/questions", params={"status": status}))
            assert id_ in [question["id"] for question in found["questions"]]


def test_a_migrated_database_has_the_tables_of_a_new_one(db, tmp_path):
    def layout(path):
        with opened_store(path, "previous") as store:
            query = "SELECT type, name FROM sqlite_master WHERE type != 'trigger'"
            names = store._db.execute(query).fetchall()
            info = "SELECT name FROM pragma_{}_info(?)"
            return {
                name: store._db.execute(info.format(kind), [name]).fetchall()
                for kind, name in names
            }

    assert layout(db) == layout(tmp_path / "new.db")


def test_under_its_own_model_it_goes_on_as_it_did(db):
    with opened_store(db, str(STORED / "v1/bundled/model")) as store, client_of(store) as client:
        later = ok(client.post(f"{HELP}/messages", json=CONTENTS["later_messages"]))["records"]

    assert_as_stored(later, CONTENTS["later_links"])
