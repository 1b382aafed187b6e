"""The routes, as a bot uses them."""

import json
import re
from urllib.parse import quote

import pytest
from invented_chat import chat
from live_scorers import HashingWithHeads, said
from serving import HELP, all_records, client_of, ok, opened_store

import unbraid

CHAT = [
    said("q1", "ana", "why does my wifi drop?", time="2031-03-01T09:00:00Z"),
    said("q2", "raj", "how do I list ports?", time="2031-03-05T09:00:00Z"),
    said("a2", "lee", "try ss", "q2", time="2031-03-05T09:01:00Z"),
    said("q3", "mia", "is the disk full?", time="2031-03-09T09:00:00Z"),
]


def post(client, messages, channel=HELP):
    return ok(client.post(f"{channel}/messages", json=messages))["records"]


def listed(client, **query):
    return [each["id"] for each in ok(client.get("/v1/questions", params=query))["questions"]]


def test_records_come_back_and_can_be_paged_through(client):
    records = post(client, CHAT)

    assert [record["parent"] for record in records] == [None, None, "q2", None]
    assert all_records(client, "help", limit=3) == records
    assert ok(client.get(f"{HELP}/records?limit=4"))["next"] is None
    assert ok(client.get(f"{HELP}/topics/q2"))["records"] == records[1:3]


def test_sending_again_changes_nothing_even_after_an_edit_or_a_deletion(client):
    post(client, CHAT[:3])
    ok(client.patch(f"{HELP}/messages/q1", json={"text": "why does it drop?"}))
    ok(client.delete(f"{HELP}/messages/a2"))

    again = post(client, [*CHAT, CHAT[3]])

    assert [r["text"] for r in again[:3]] == ["why does it drop?", CHAT[1]["text"], ""]
    assert all_records(client, "help") == again[:4]
    assert again[2]["parent"] == "q2"
    assert ok(client.delete(f"{HELP}/messages/a2")) == again[2]
    assert client.patch(f"{HELP}/messages/a2", json={"text": "back"}).status_code == 409


def test_the_waiting_list_follows_answers_edits_and_deletions(client):
    post(client, CHAT)
    assert listed(client, unanswered=True) == ["q1", "q3"]

    client.delete(f"{HELP}/messages/a2")
    client.delete(f"{HELP}/messages/q1")
    client.patch(f"{HELP}/messages/q3", json={"text": "never mind"})

    assert listed(client, unanswered=True) == ["q2"]


def test_questions_are_filtered(client):
    post(client, CHAT)
    post(client, [said("o", "tess", "anyone?", time="2031-03-02")], "/v1/channels/other")

    assert listed(client, channel="", since="") == ["q1", "o", "q2", "q3"]
    assert listed(client, channel="other") == ["o"]
    assert listed(client, since="2031-03-05") == listed(client, since="5d") == ["q2", "q3"]
    assert listed(client, status="answered") == ["q2"]


@pytest.mark.parametrize(
    ("order", "ids"), [("oldest", "q1 q2 q3"), ("newest", "q3 q2 q1"), ("surest", "q1 q3 q2")]
)
def test_questions_are_paged_through_in_order(client, order, ids):
    post(client, CHAT)

    first = ok(client.get("/v1/questions", params={"order": order, "limit": 2}))
    rest = ok(client.get("/v1/questions", params={"order": order, "after": first["next"]}))

    assert [each["id"] for each in first["questions"] + rest["questions"]] == ids.split()
    assert (first["total"], rest["next"]) == (3, None)


@pytest.mark.parametrize("order", ["oldest", "newest", "surest"])
def test_small_pages_keep_the_order_among_ties_and_requests_that_are_too_recent(tmp_path, order):
    asked = ["how do I list ports?", "my wifi drops, any ideas?", "can someone help with grub?"]
    messages = [
        {"id": f"m{n}", "speaker": f"user{n}", "text": asked[n % 3], "time": time}
        for n in range(18)
        for time in [f"2031-03-01T09:{n // 2:02}:00Z"]
    ]
    with opened_store(tmp_path / "chat.db", "default") as store:
        client = client_of(store)
        post(client, messages)
        whole = ok(client.get("/v1/questions", params={"order": order}))["questions"]
        paged, after = [], ""
        while after is not None:
            query = {"order": order, "after": after, "limit": 1}
            page = ok(client.get("/v1/questions", params=query))
            paged, after = paged + page["questions"], page["next"]

    assert {each["too_recent"] for each in whole} == {False, True}
    assert [each["id"] for each in paged] == [each["id"] for each in whole]


def test_marks_outlast_later_messages_and_become_corrections(client):
    post(client, CHAT)

    ok(client.put(f"{HELP}/questions/q1/status", json={"status": "handled"}))
    ok(client.put(f"{HELP}/questions/q3/status", json="dismissed"))
    post(client, [said("x", "raj", "same", "q1"), said("y", "raj", "same", "q3")])

    assert (listed(client, unanswered=True), listed(client)) == ([], ["q1", "q2"])
    assert list(map(json.loads, client.get("/v1/corrections").text.splitlines())) == [
        {"channel": "help", "id": "q1", "gold_request": True, "gold_solves": "q1"},
        {"channel": "help", "id": "q3", "gold_request": False},
    ]
    ok(client.put(f"{HELP}/questions/q3/status", json={"status": "open"}))
    assert listed(client, unanswered=True) == ["q3"]


def test_the_report_covers_its_period_and_honours_the_marks(client):
    assert "Nothing to report" in client.get("/report").text
    post(client, [*CHAT, said("q4", "kofi", "where is my mail?", "q1", time=CHAT[3]["time"])])
    post(client, [said("o", "tess", "is there no time?")], "/v1/channels/other")

    def waiting(**query):
        page = client.get("/report", params=query).text
        section = re.split('<section id="waiting"|<div id="older"|<section id="repeats"', page)[1]
        return [word for word in ("ports", "disk", "mail") if word in section]

    assert waiting() == waiting(since="1d", channel="help") == ["disk", "mail"]
    client.put(f"{HELP}/questions/q3/status", json="handled")
    client.put(f"{HELP}/questions/q4/status", json="dismissed")
    assert waiting(since="1d") == []
    assert "no time?" in client.get("/report?channel=other").text


def test_any_name_id_and_text_is_kept_as_it_came(client):
    name, id_ = "team/messages/#100%25 ü?", "spaces/a/messages/b'; --"
    channel, text = f"/v1/channels/{quote(name, safe='')}", "\0 \x1b[2J '); DROP TABLE texts; 😀?"
    post(client, [said(id_, "ana", "hi")], channel)

    response = client.patch(f"{channel}/messages/{quote(id_, safe='')}", json={"text": text})

    assert [ok(response)[key] for key in ("channel", "id", "text")] == [name, id_, text]
    assert ok(client.get("/v1/channels")) == {"channels": [name]}
    assert listed(client, channel=name) == [id_]


def test_fields_are_read_as_a_stream_reads_them(client):
    messages = [
        {"id": 1, "speaker": " ana ", "text": "hi", "time": "2031-03-01 10:00:00+01:00"},
        {"id": 2, "speaker": "ubottu", "text": "", "timestamp": 1930000000.5, "replyTo": 1},
        {"id": 3, "speaker": "lee", "text": "yo", "time": "9:05", "reply_to": "", "colour": 4},
    ]
    fields = ("id", "speaker", "time", "reply_to", "bot")

    records = post(client, messages)

    streamed = unbraid.load("previous").stream().extend(messages)
    assert [[r[f] for f in fields] for r in records] == [[r[f] for f in fields] for r in streamed]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("id", None), ("id", " "), ("id", 1.5), ("id", True), ("id", "q1"), ("id", "x" * 501)],
        *[("speaker", None), ("text", 5), ("text", "\ud83d"), ("kind", "shout"), ("bot", "no")],
        *[("time", "soon"), ("time", "03/04/25 10:00"), ("time", []), ("time", 1e300)],
        *[("mentions", "ana"), ("reply_to", {}), ("url", 3)],
        pytest.param("text", "x" * 100_001, id="long text"),
    ],
)
def test_a_bad_field_is_named_and_nothing_of_its_batch_is_stored(client, field, value):
    body = json.dumps([CHAT[0], CHAT[1] | {field: value}])

    response = client.post(
        f"{HELP}/messages", content=body, headers={"Content-Type": "application/json"}
    )

    assert response.status_code == 422
    assert response.json()["detail"].startswith(f"body[1].{field}: ")
    assert len(response.text) < 300
    assert ok(client.get("/v1/channels"))["channels"] == []


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", f"{HELP}/messages", b"[{", 422, "not valid JSON"),
        ("POST", f"{HELP}/messages", b"{}", 422, "list"),
        ("POST", f"{HELP}/messages", b"[3]", 422, "body[0]"),
        ("POST", f"{HELP}/messages", b"\xff\xfe\xfd", 400, "body"),
        pytest.param("POST", "/v1/split", b"[" * 99_999, 400, "body", id="deep"),
        pytest.param("POST", f"{HELP}/messages", b"[%b0]" % (b"0," * 1000), 413, "1,000", id="big"),
        ("PATCH", f"{HELP}/messages/q1", b"{}", 422, "body.text"),
        ("PATCH", f"{HELP}/messages/zz", b'{"text": ""}', 404, "zz"),
        ("DELETE", f"{HELP}/messages/zz", None, 404, "zz"),
        ("PUT", f"{HELP}/questions/q1/status", b'"done"', 422, "body.status"),
        ("PUT", f"{HELP}/questions/a2/status", b'"handled"', 404, "does not open a request"),
        ("GET", f"{HELP}/records?limit=1001", None, 422, "limit"),
        ("GET", f"{HELP}/records?after=zz", None, 404, "after"),
        ("GET", "/v1/channels/zz/records", None, 404, "no such channel"),
        ("GET", "/v1/questions?since=then", None, 422, "since"),
        ("GET", "/v1/questions?after=é", None, 422, "after"),
    ],
)
def test_a_bad_request_gets_its_cause(client, method, path, body, status, cause):
    post(client, CHAT)

    response = client.request(
        method, path, content=body, headers={"Content-Type": "application/json"}
    )

    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_split_gives_the_links_of_a_whole_log_and_stores_nothing(db):
    messages = chat(60, channel="a", marks=True) + chat(20, channel="b")
    whole = unbraid.Model(HashingWithHeads(), "test").disentangle(messages)
    with opened_store(db, HashingWithHeads()) as store, client_of(store) as client:
        split = ok(client.post("/v1/split", json=[message._asdict() for message in messages]))

        assert split["records"] == list(map(dict, whole))
        assert ok(client.post("/v1/split", json=[])) == {"records": []}
        assert store.channels() == {}


def test_the_schema_describes_what_the_routes_give(client):
    [record, *_] = post(client, CHAT)
    page = ok(client.get("/v1/questions"))

    schemas = ok(client.get("/openapi.json"))["components"]["schemas"]

    assert record.keys() <= schemas["Record"]["properties"].keys()
    assert page["questions"][0].keys() == schemas["Question"]["properties"].keys()
    named = re.findall(r'#/components/schemas/([^"]+)', client.get("/openapi.json").text)
    assert {"Records", "QuestionPage", "Problem"} <= set(named) <= schemas.keys()
