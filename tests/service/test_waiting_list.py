"""What the waiting list relies on: marks, one clock, and messages that come out of order."""

import json
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from click.testing import CliRunner
from invented_chat import as_json, help_chat
from live_scorers import ByWords, said
from serving import HELP, all_records, client_of, ok, opened_store

import unbraid
from unbraid.cli import main
from unbraid.service import server

ANSWERED = [
    said("q", "ana", "why does my wifi drop?", channel="help"),
    said("a", "lee", "try a reboot", "q", channel="help"),
    said("t", "ana", "it works", "a", channel="help"),
]


def post(client, messages, channel=HELP):
    return ok(client.post(f"{channel}/messages", json=messages))["records"]


def mark(client, id_, status, **more):
    return client.put(f"{HELP}/questions/{id_}/status", json={"status": status, **more})


def page(client, **query):
    return ok(client.get("/v1/questions", params=query))


def statuses(client, **query):
    return {each["id"]: each["status"] for each in page(client, **query)["questions"]}


def ago(**length):
    return (datetime.now(UTC) - timedelta(**length)).isoformat()


def test_a_wrongly_answered_request_is_reopened_until_its_next_answer(client, tmp_path):
    post(client, ANSWERED)

    reopened = ok(mark(client, "q", "reopened"))

    assert (reopened["status"], reopened["mark"]) == ("open", "reopened")
    (marks := tmp_path / "marks.jsonl").write_bytes(client.get("/v1/corrections").content)
    result = unbraid.Model(ByWords(), "test").disentangle(ANSWERED, corrections=marks)
    assert [each.status for each in result.questions()] == ["open"]
    post(client, [said("b", "mia", "try the new driver", "q")])
    assert page(client)["questions"][0]["answers"] == ["b"]


def test_reopening_can_be_taken_back(client):
    post(client, ANSWERED)
    ok(mark(client, "q", "reopened"))

    question = ok(mark(client, "q", "open"))

    assert (question["status"], question["mark"]) == ("solved", None)
    assert client.get("/v1/corrections").text == ""


def test_an_old_undo_does_not_erase_another_persons_mark(client):
    post(client, ANSWERED[:1])
    ok(mark(client, "q", "handled", if_status="open"))
    ok(mark(client, "q", "dismissed"))

    undo = mark(client, "q", "open", if_status="handled")

    assert (undo.status_code, "dismissed by now" in undo.json()["detail"]) == (409, True)
    assert statuses(client, status="dismissed") == {"q": "dismissed"}


def test_handling_a_recent_request_does_not_lower_the_answer_rate(client, store):
    post(client, [each | {"time": ago(hours=3)} for each in ANSWERED])
    post(client, [said("r", "raj", "how do I print?", time=ago(minutes=1))])

    def rate():
        return unbraid.read_results(store.path).report()["health"]["answer_rate"]

    before = rate()
    ok(mark(client, "r", "handled"))

    assert rate() == before == 1


def test_an_older_export_has_the_clock_of_its_latest_message(client):
    times = ("2024-03-01T09:00:00", "2024-03-20T09:00:00+09:00", "2024-03-21T00:00:00Z")
    post(client, [said(str(n), f"u{n}", f"why {n}?", time=each) for n, each in enumerate(times)])

    found = page(client, since="7d")

    assert found["clock"] == {"time": "2024-03-21T00:00:00Z", "live": False}
    assert [each["age_seconds"] for each in found["questions"]] == [86_400, 0]


def test_a_live_chat_has_the_clock_of_the_present(client, monkeypatch):
    post(client, [said("old", "ana", "why?", time=ago(days=6)), said("new", "raj", "how?")])
    in_two_days = time.time() + 2 * 86_400
    monkeypatch.setattr(time, "time", lambda: in_two_days)

    found = page(client, since="7d")

    assert found["clock"]["live"]
    assert [(q["id"], round(q["age_seconds"] / 3600)) for q in found["questions"]] == [("new", 48)]


@pytest.mark.parametrize("channel", [HELP, "/v1/channels/other"])
def test_a_mistyped_year_hides_nothing(client, channel):
    post(client, [ANSWERED[0] | {"time": "2025-03-01T10:00:00Z"}])
    post(client, [said("x", "lee", "good morning", time="2205-03-01T10:00:00Z")], channel)

    assert statuses(client, since="7d") == {"q": "open"}
    if channel == HELP:
        assert "wifi" in client.get("/report").text
    ok(client.delete(f"{channel}/messages/x"))
    assert page(client)["clock"]["time"] == "2025-03-01T10:00:00Z"


@pytest.mark.parametrize("field", ["reply_to", "export_thread"])
@pytest.mark.parametrize("in_one_batch", [False, True])
def test_an_answer_that_comes_before_its_request_is_joined_to_it(client, field, in_one_batch):
    request, _, thanks = ANSWERED
    early = [said("x", "mia", "hi"), said("a", "lee", "try a reboot") | {field: "q"}, thanks]

    for batch in [[*early, request]] if in_one_batch else [early, [request]]:
        assert [each["id"] for each in post(client, batch)] == [each["id"] for each in batch]
    post(client, [said("b", "mia", "try a cable") | {field: "q"}])

    assert [(r["id"], r["topic"]) for r in all_records(client, "help")] == [
        ("x", "x"),
        *((id_, "q") for id_ in "qatb"),
    ]
    assert [(q["status"], q["answers"]) for q in page(client)["questions"]] == [
        ("solved", ["a", "b"])
    ]


def test_two_messages_that_reply_to_each_other_stay_in_order(client):
    post(client, [said("a", "ana", "one", "b")])
    post(client, [said("b", "lee", "two", "a")])

    assert [(r["id"], r["parent"]) for r in all_records(client, "help")] == [
        ("a", None),
        ("b", "a"),
    ]


def test_mentions_follow_an_edit(db):
    chat = [said(name, name, "hello") for name in ("ana", "kofi")]
    with opened_store(db, "default") as store, client_of(store) as client:
        post(client, [*chat, said("m", "lee", "@ana look", mentions=["ana"])])

        edited = ok(client.patch(f"{HELP}/messages/m", json={"text": "@kofi look"}))

    assert edited["mentions"] == ["kofi"]


@pytest.mark.parametrize("path", ["/v1/questions", f"{HELP}/records", "/v1/channels", "/report"])
def test_an_unknown_parameter_is_refused_by_name(client, path):
    response = client.get(path, params={"chanel": "help"})

    assert response.status_code == 422
    assert response.json()["detail"].startswith("query.chanel: ")


def test_a_browser_that_is_not_signed_in_is_told_what_to_enter(store):
    response = client_of(store, token="sesame").get("/", headers={"Accept": "text/html,*/*"})

    assert (response.status_code, response.headers["WWW-Authenticate"][:5]) == (401, "Basic")
    assert "token as the password" in response.text and "sesame" not in response.text


def test_posts_go_on_while_a_report_is_made(client, monkeypatch):
    started, may_end = threading.Event(), threading.Event()

    def slow_process(command, **options):
        started.set()
        assert may_end.wait(60)
        return subprocess.CompletedProcess(command, 0, b"the page")

    monkeypatch.setattr(subprocess, "run", slow_process)
    with ThreadPoolExecutor() as clients:
        report = clients.submit(client.get, "/report")
        assert started.wait(60)
        post(client, ANSWERED)
        may_end.set()

    assert report.result().text == "the page"


def test_on_a_full_disk_lists_are_read_and_a_deletion_says_so(client, store):
    class FullDisk:
        """A connection whose log cannot be moved into the file."""

        def __getattr__(self, name):
            return getattr(connection, name)

        def __enter__(self):
            return connection.__enter__()

        def __exit__(self, *fault):
            return connection.__exit__(*fault)

        def execute(self, statement, *values):
            if "checkpoint" in statement:
                raise sqlite3.OperationalError("disk I/O error")
            return connection.execute(statement, *values)

    post(client, ANSWERED)
    connection, store._db = store._db, FullDisk()

    with pytest.warns(unbraid.UnbraidWarning, match="still on disk"):
        assert client.delete(f"{HELP}/messages/t").status_code == 503
    connection.execute("PRAGMA query_only = ON")
    assert statuses(client) == {"q": "answered"}


def test_loaded_exports_give_the_requests_of_the_command(db, tmp_path, monkeypatch):
    exports = [str(as_json(tmp_path / f"{n}.jsonl", help_chat(80, channel=n))) for n in "ab"]
    monkeypatch.setattr(server, "run", lambda *_: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    done = CliRunner().invoke(main, ["serve", "--db", db, "--port", "0", "--load", *exports])

    assert "160 new records" in done.stderr
    lines = CliRunner().invoke(main, ["questions", *exports]).stdout.splitlines()
    with opened_store(db, ByWords()) as store, client_of(store) as client:
        served = sorted(page(client)["questions"], key=lambda each: each["channel"])
    for question, expected in zip(served, map(json.loads, lines), strict=True):
        assert {name: question[name] for name in expected} == expected
