import json
import subprocess
import sys
import threading

import pytest
from made_up import jsonl, records, row

CHAT = [
    ("Ana Silva", "wifi drops after suspend, any ideas?", "- Q"),
    ("raj", "how do I list open ports?", "- Q"),
    ("lee", "reload the driver, Ana", "{wifi} A{wifi}"),
    ("Ana Silva", "that worked", "{reload} S{wifi}"),
    ("lee", "speaking of drivers, is there one for tablets?", "{that} T Q"),
    ("mia", "yes, in the main repository", "{speaking} A{speaking}"),
]
FIELDS = ("gold_parent", "gold_topic", "gold_request", "gold_answers", "gold_solves")
EXPECTED = [
    (None, "m0", True, None, None),
    (None, "m1", True, None, None),
    ("m0", "m0", False, "m0", None),
    ("m2", "m0", False, None, "m0"),
    ("m3", "m4", True, None, None),
    ("m4", "m4", False, "m4", None),
]


@pytest.fixture
def log(tmp_path, mock):
    mock.labels = {text: label for _, text, label in CHAT}
    rows = [
        {"id": f"m{n}", "time": f"2031-03-01T09:0{n}:00Z", "speaker": speaker, "text": text}
        for n, (speaker, text, _) in enumerate(CHAT)
    ]
    (tmp_path / "help.jsonl").write_bytes(jsonl(rows))
    return tmp_path / "help.jsonl"


@pytest.fixture
def arguments(log, mock, output):
    return ["label", str(log), "--llm", mock.url, "--llm-model", "tiny", "-o", str(output)]


def rows_in(output):
    return [json.loads(line) for line in output.read_bytes().splitlines()]


def gold_in(output):
    return [tuple(each.get(name, "absent") for name in FIELDS) for each in rows_in(output)]


@pytest.mark.parametrize("size", [100, 2])
def test_the_labels_name_messages_by_id_however_the_log_is_cut(run, arguments, output, size):
    outcome = run(*arguments, "--sheet-size", size)

    assert outcome.exit_code == 0 and "tokens to send" in outcome.stderr
    assert gold_in(output) == EXPECTED
    assert rows_in(output)[1] == {
        **{"channel": "help", "id": "m1", "time": "2031-03-01T09:01:00Z", "speaker": "raj"},
        **{"text": CHAT[1][1], "reply_to": None, **dict(zip(FIELDS, EXPECTED[1], strict=True))},
    }


def test_the_labels_serve_as_gold_and_as_corrections(run, arguments, log, output):
    run(*arguments)
    corrected = output.with_name("corrected.jsonl")
    run("split", log, "--model", "previous", "--corrections", output, "-o", corrected)

    scores = json.loads(run("eval", output, "--pred", corrected, "--json").stdout)

    assert {scores[key] for key in ("link_f1", "topic_exact_f1", "request_f1")} == {100}


def test_nothing_is_sent_without_llm(run, log, mock, output, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", mock.url)

    outcome = run("label", log, "--llm-model", "tiny", "-o", output)

    assert outcome.exit_code == 2 and "tokens to send" in outcome.stderr
    assert (mock.sheets, list(log.parent.iterdir())) == ([], [log])


def test_limits_errors_cut_replies_and_nonsense_are_all_got_past(run, arguments, mock, output):
    mock.faults = [
        429,
        503,
        b"<html>a proxy's page</html>",
        lambda text: (text[: text.index(" A0")], "length"),
        lambda text: ("Sure! Here are the labels:\n2 5\n3 3\n99 0", "stop"),
        lambda text: (f"<think>\n2 1\n</think>\n```\n{text}\n```", "stop"),
    ]

    assert run(*arguments).exit_code == 0
    assert gold_in(output) == EXPECTED
    assert len(mock.sheets) == 6 and mock.sheets[-1].endswith("Label messages 2 to 5.")


def test_a_line_that_never_comes_is_reported_and_asked_for_by_the_next_run(
    run, arguments, mock, output
):
    mock.labels[CHAT[1][1]] = "nonsense"

    outcome = run(*arguments)

    assert outcome.exit_code == 1 and "1 message got no sound label line" in outcome.stderr
    assert rows_in(output)[1]["context"] and gold_in(output)[2:] == EXPECTED[2:]
    mock.labels[CHAT[1][1]], mock.sheets = "- Q", []
    assert run(*arguments).exit_code == 0 and gold_in(output) == EXPECTED
    assert [sheet.splitlines()[-1] for sheet in mock.sheets] == ["Label messages 1."]


def test_a_model_that_gives_only_nonsense_ends_the_run_early(run, arguments, mock, output):
    mock.faults = [lambda text: ("I like \x1b[2J turtles", "stop")] * 50

    outcome = run(*arguments, "--sheet-size", 1)

    assert outcome.exit_code == 1 and "gives no usable label line" in outcome.stderr
    assert len(mock.sheets) == 6 and not output.exists() and "\x1b" not in outcome.stderr


def test_pseudonymize_keeps_names_from_the_endpoint(run, arguments, mock):
    run(*arguments, "--pseudonymize")

    assert "<person3> reload the driver, person1" in mock.sheets[0]
    assert not any(name in mock.sheets[0] for name in ("Ana", "Silva", "raj", "lee", "mia"))


def test_a_killed_run_goes_on_where_it_was(run, arguments, mock, output):
    arrived, killed = threading.Event(), threading.Event()
    mock.faults = [None, lambda text: (arrived.set(), killed.wait(120), (text, "stop"))[-1]]
    command = [sys.executable, "-m", "unbraid", *arguments, "--sheet-size", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        assert arrived.wait(120)
        assert "another run is using this file" in run(*arguments).stderr
        first.kill()
    killed.set()
    with output.with_name(".labels.jsonl.progress").open("ab") as file:
        file.write(b'\n{"sheet": "half a li')
    assert not output.exists()
    mock.sheets.clear()

    outcome = run(*arguments, "--sheet-size", 2)

    assert "2 of them done by an earlier run" in outcome.stderr
    assert len(mock.sheets) == 2 and gold_in(output) == EXPECTED
    assert "nothing to send" in run(*arguments, "--sheet-size", 2).stderr


def test_another_model_is_asked_afresh(run, arguments, mock):
    run(*arguments)
    run(*arguments, "--llm-model", "larger")

    assert len(mock.sheets) == 2


def test_only_waiting_sends_only_the_topics_of_open_requests(run, arguments, log, mock, output):
    chat = [
        row("ana", "how do I mount a disk?"),
        row("lee", "use udisksctl", 0),
        row("raj", "how do I list open ports?"),
        row("raj", "never mind, ss does it", 2),
        row("mia", "good night all"),
    ]
    saved = [
        each | {"request_probability": float("?" in each["text"]), "answer_probability": 0.9}
        for each in records(chat)
    ]
    log.write_bytes(jsonl(saved))
    mock.labels["never mind, ss does it"] = "{how} S{how}"

    run(*arguments, "--only-waiting")

    (sheet,) = mock.sheets
    assert "ports" in sheet and "disk" not in sheet and "night" not in sheet
    assert [each.get("context") for each in rows_in(output)] == [True, True, None, None, True]
    assert gold_in(output)[2:4] == [
        ("absent", "absent", True, None, None),
        ("2", "2", False, None, "2"),
    ]


def test_the_marks_of_the_export_and_the_guide_overrule_the_model(
    run, arguments, log, mock, output
):
    chat = [
        {"speaker": "ana", "text": "why?", "export_thread": "0"},
        {"speaker": "raj", "text": "hello"},
        {"speaker": "lee", "text": "because", "export_thread": "0"},
        {"speaker": "", "text": "mia has joined", "kind": "system"},
        {"speaker": "ana", "text": "hi", "reply_to": "1"},
        {"speaker": "lee", "text": "done"},
    ]
    log.write_bytes(jsonl(chat))
    mock.labels = {"why?": "- Q", "because": "1 T A1", "hi": "0 A0", "done": "- S0"}

    outcome = run(*arguments)

    assert "5 fields went against" in outcome.stderr
    assert gold_in(output)[2:] == [
        ("0", "0", False, None, None),
        ("absent",) * 5,
        ("1", "1", False, None, None),
        (None, "5", False, None, None),
    ]


@pytest.mark.parametrize("name", ["help.jsonl", "labels.csv", "absent/labels.jsonl"])
def test_a_bad_output_is_refused_before_anything_is_sent(run, arguments, log, mock, name):
    assert run(*arguments, "-o", log.parent / name).exit_code == 1
    assert mock.sheets == []


@pytest.mark.parametrize("url", ["127.0.0.1/v1", "http://127.0.0.1:99999", "http://a:b@127.0.0.1"])
def test_a_bad_url_is_a_usage_error(run, arguments, url):
    outcome = run(*arguments, "--llm", url)

    assert outcome.exit_code == 2 and "base URL" in outcome.stderr
