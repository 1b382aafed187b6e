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
        assert store.corrections() == CONTENTS["corrections"]
        for id_, status in CONTENTS["statuses"].items():
            found = ok(client.get("/v1/questions", params={"channel": "desk", "status": status}))
            assert id_ in [question["id"] for question in found["questions"]]
    earlier_threads = {record["thread"] for record in CONTENTS["records"]["help"]}
    assert any(record["thread"] in earlier_threads for record in later)


def test_under_its_own_model_it_goes_on_as_it_did(db):
    with opened_store(db, str(STORED / "v1/bundled/model")) as store, client_of(store) as client:
        later = ok(client.post(f"{HELP}/messages", json=CONTENTS["later_messages"]))["records"]

    assert_as_stored(later, CONTENTS["later_links"])
