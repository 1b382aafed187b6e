"""Who is let in. These tests call the application directly, and open no socket."""

import re

import pytest
from click.testing import CliRunner
from live_scorers import said
from serving import HELP, client_of, ok

from unbraid import UnbraidError
from unbraid.cli import main
from unbraid.service import server
from unbraid.service.guard import LARGEST_BODY, Access

BATCH = [said("a", "ana", "hello?")]
TOKEN = {"Authorization": "Bearer sesame"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "chat.example"])
def test_an_address_that_others_can_reach_needs_a_token(host):
    with pytest.raises(UnbraidError, match="needs a token"):
        Access(host)
    with pytest.raises(UnbraidError, match="needs a token"):
        Access(names=(host,), token="")
    assert Access(host, "sesame").token


def test_the_command_refuses_such_an_address_before_it_opens_anything(db, monkeypatch):
    monkeypatch.delenv("UNBRAID_TOKEN", raising=False)
    monkeypatch.setattr(server, "listening", lambda *_: pytest.fail("it tried to listen"))

    done = CliRunner().invoke(main, ["serve", "--db", db, "--host", "0.0.0.0"])

    assert (done.exit_code, db.exists()) == (1, False)
    assert "Set UNBRAID_TOKEN" in done.stderr


def test_every_route_but_the_health_check_needs_the_token(store):
    client = client_of(store, host="0.0.0.0", token="sesame")
    paths = ok(client.get("/openapi.json", headers=TOKEN))["paths"]
    routes = [(verb, re.sub(r"{\w+}", "x", path)) for path in paths for verb in paths[path]]
    routes += [("get", path) for path in ("/", "/docs", "/openapi.json", "/page/api.js", "/report")]

    let_in = [path for verb, path in routes if client.request(verb, path).status_code != 401]

    assert let_in == ["/healthz"]


def test_the_token_is_taken_as_a_bearer_or_as_a_password(store):
    client = client_of(store, token="sesame")

    assert client.get("/", headers=TOKEN).status_code == 200
    assert client.get("/", auth=("anyone", "sesame")).status_code == 200
    for wrong in (b"Bearer sesam", b"Bearer ", b"sesame", b"Basic =a", b"Bearer s\xe9same"):
        assert client.get("/", headers={b"Authorization": wrong}).status_code == 401


@pytest.mark.parametrize(
    ("bound", "header", "status"),
    [
        *[("127.0.0.1", name, 200) for name in ("localhost:8000", "[::1]:1", "Chat.example")],
        *[("127.0.0.1", name, 400) for name in ("other.example", "localhost.example", "", "[")],
        ("127.0.0.1", "192.0.2.1", 400),
        ("0.0.0.0", "192.0.2.1:8000", 200),
        ("0.0.0.0", "other.example", 400),
    ],
)
def test_the_host_header_has_to_name_the_server(store, bound, header, status):
    client = client_of(store, host=bound, token="sesame", names=("chat.example",))

    assert client.get("/healthz", headers={"Host": header}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_a_page_on_another_origin_can_neither_read_nor_write(client, store, headers):
    responses = [
        client.get("/v1/questions", headers=headers),
        client.options(f"{HELP}/messages", headers=headers),
        client.post(f"{HELP}/messages", json=BATCH, headers=headers),
    ]

    assert [each.status_code for each in responses] == [403] * 3
    assert not any("access-control-allow-origin" in each.headers for each in responses)
    assert store.channels() == {}


def test_the_own_page_and_a_link_to_it_are_let_in(client):
    ok(client.post(f"{HELP}/messages", json=BATCH, headers={"Origin": "http://127.0.0.1:8000"}))
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}

    assert client.get("/", headers=link).headers["X-Frame-Options"] == "DENY"


def test_a_body_has_to_be_json_and_within_the_limit(client):
    json_type, too_long = {"Content-Type": "application/json"}, b" " * LARGEST_BODY + b"[]"

    assert client.post("/v1/split", content=b"[]").status_code == 415
    assert client.post("/v1/split", content=too_long, headers=json_type).status_code == 413
    assert client.post("/v1/split", content=iter([too_long]), headers=json_type).status_code == 413
    assert client.post("/v1/split", content=too_long[2:], headers=json_type).status_code == 200
