import json
import socket
import traceback
from contextlib import closing

import pytest

from unbraid.labelling.endpoint import Endpoint, EndpointError, key_variable

SHEET = "0 09:00 <ana> hello\n\nLabel messages 0."
KEY = "sk-invented/0123456789"


@pytest.fixture
def ask(mock):
    def ask(sheet=SHEET, *, url=mock.url, timeout=30):
        with closing(Endpoint(url, "tiny", timeout=timeout)) as endpoint:
            return endpoint.ask("the guide", sheet).text, endpoint.tokens_sent

    return ask


def failure(ask, *arguments, **options):
    with pytest.raises(EndpointError) as caught:
        ask(*arguments, **options)
    return "".join(traceback.format_exception(caught.value))


def test_another_endpoint_gets_only_the_key_of_unbraids_own_variable(ask, mock, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    ask()
    monkeypatch.setenv("UNBRAID_LLM_KEY", KEY)
    ask()

    assert mock.keys == [None, f"Bearer {KEY}"]


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("https://EU.api.openai.com/v1", "OPENAI_API_KEY"),
        ("http://api.openai.com/v1", "UNBRAID_LLM_KEY"),
        ("https://api.openai.com.example/v1", "UNBRAID_LLM_KEY"),
        ("https://proxy.example/api.openai.com", "UNBRAID_LLM_KEY"),
    ],
)
def test_openais_variable_is_chosen_for_openai_alone(url, variable, monkeypatch):
    monkeypatch.delenv("UNBRAID_LLM_KEY", raising=False)

    assert key_variable(url) == variable


@pytest.mark.parametrize(
    "faults",
    [
        [401],
        [(200, {"error": {"code": 403, "message": "x" * 290 + KEY}})],
        [json.dumps(f"bad {KEY}").replace("/", "\\/").encode()] * 2,
    ],
)
def test_an_error_never_shows_the_key(ask, mock, monkeypatch, faults):
    monkeypatch.setenv("UNBRAID_LLM_KEY", KEY)
    mock.faults = faults

    assert "sk-inv" not in failure(ask)


def test_neither_does_a_reply_or_a_url_that_holds_it(ask, mock):
    mock.faults = [lambda text: (f"Invalid key {KEY}", "stop"), (401, {"error": KEY})]
    url = f"{mock.url}?key={KEY}"

    assert ask(url=url)[0] == "Invalid key [secret]"
    assert "sk-inv" not in failure(ask, url=url)


def test_content_in_parts_and_counts_as_strings_are_read(ask, mock):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "0 "}, {"text": "- Q"}]
    body = {"choices": [{"message": {"content": parts}}], "usage": {"prompt_tokens": "12"}}
    mock.faults = [(200, body)]

    assert ask() == ("0 - Q", 12)


@pytest.mark.parametrize("nest", [lambda body: body, lambda body: {"choices": [body]}])
def test_an_error_in_a_200_is_waited_out_and_then_shown(ask, mock, waits, nest):
    mock.faults = [(200, nest({"error": {"code": 429, "message": "Provider is busy"}}))] * 7

    assert "status 429: Provider is busy" in failure(ask)
    assert len(waits) == 6 and sum(waits) > 15


def test_a_delay_in_the_body_is_heeded_unless_it_is_hours(ask, mock, waits):
    mock.faults = [(429, [{"error": {"details": [{"retryDelay": "40s"}]}}])]
    assert ask()[0] == "0 -" and waits == [40]

    mock.faults = [(429, {"error": {"details": [{"retryDelay": "7200s"}]}})]
    assert "a wait of 120 minutes" in failure(ask) and waits == [40]


def test_spaces_that_keep_the_connection_alive_do_not_stop_the_timeout(ask, mock, waits):
    mock.faults = ["stall"] * 3

    assert "no reply came in 0.1 s" in failure(ask, timeout=0.1)


@pytest.mark.parametrize("body", [b"[" * 100_000 + b"]" * 100_000, b'{"choices": []}', b"{}"])
def test_a_reply_that_is_no_completion_is_a_clear_error(ask, mock, body):
    mock.faults = [body] * 2

    assert "its reply is no" in failure(ask)


def test_a_closed_port_is_a_clear_error(ask, waits):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "cannot be reached" in failure(
            ask, url=f"http://127.0.0.1:{unused.getsockname()[1]}"
        )


def words(messages):
    return sum(len(each["content"].split()) for each in messages)


@pytest.mark.parametrize(
    ("context", "length"), [(4096, 4100), (2050, 2100), (3000, 3100), (2500, 5000)]
)
def test_a_prompt_that_the_server_cut_stops_the_run(ask, mock, context, length):
    mock.count = lambda messages: min(words(messages), context)

    assert f"cut the prompt to {context:,} tokens" in failure(ask, "word\n" * length + SHEET)


def test_a_prompt_that_only_happens_to_have_a_contexts_length_is_not_cut(ask, mock):
    mock.count = words

    assert ask("word\n" * (4096 - 9) + SHEET)[0] == "0 -"
