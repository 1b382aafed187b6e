import json
import re
import threading

import pytest
from made_up import jsonl, records
from support_chat import answers, asks, says

from unbraid import Message
from unbraid.labelling.roles import Roles, UnusableReplyError, as_corrections, roles_in
from unbraid.labelling.sheets import Sheet

CHAT = [
    asks("01T09:00", "ben", "ancient question?"),  # 0
    asks("10T09:00", "ana", "wifi drops after suspend?"),
    asks("10T09:01", "raj", "who even does that, lol?"),
    says("10T09:02", "mia", "blank page since the update", request_probability=0.2),
    says("10T09:03", "lee", "reload the driver"),
    asks("11T09:00", "noor", "ports that are open?"),  # 5
    answers("11T09:01", "raj", "no idea, sorry", 5),
    says("13T09:00", "lee", "good night"),
]
LABELS = {
    "wifi drops after suspend?": "- Q",
    "blank page since the update": "- Q",
    "reload the driver": "- A{wifi}",
    "ports that are open?": "- Q",
}


@pytest.fixture
def log(tmp_path, mock):
    mock.labels = dict(LABELS)
    (tmp_path / "help.jsonl").write_bytes(jsonl(records(CHAT)))
    return tmp_path / "help.jsonl"


@pytest.fixture
def questions(run, log, mock):
    llm = "--llm", mock.url, "--llm-model", "tiny"
    return lambda *more: run("questions", log, "--since", "2031-03-10", *llm, *more)


def statuses(outcome):
    return {each["id"]: each["status"] for each in map(json.loads, outcome.stdout.splitlines())}


@pytest.mark.parametrize("size", [150, 2])
def test_the_model_finds_drops_closes_and_reopens_requests(questions, size):
    outcome = questions("--sheet-size", size)

    assert statuses(outcome) == {"1": "answered", "3": "open", "5": "open"}
    assert outcome.stderr.index("tokens to send") < outcome.stderr.index("2 added, 2 taken off")


def test_nothing_is_sent_without_both_options(run, log, mock):
    assert statuses(run("questions", log))["2"] == "open"
    assert run("questions", log, "--llm", mock.url).exit_code == 2
    assert mock.sheets == []


def test_what_followed_the_period_is_read_for_its_answers(questions, mock):
    outcome = questions("--until", "2031-03-10 09:01")

    assert statuses(outcome) == {"1": "answered"}
    assert mock.sheets[0].endswith("Label messages 1 to 7.")


def test_of_a_quiet_channels_past_only_the_end_and_what_is_replied_to_is_sent(questions, log, mock):
    old = [says("01T09:00", "ben", f"old{n}") for n in range(20)]
    log.write_bytes(jsonl(records([*old, says("10T09:00", "ana", "late", 3)])))

    questions()

    assert re.findall(r"old(\d+)", mock.sheets[0]) == ["3", "15", "16", "17", "18", "19"]


def test_a_second_run_pays_only_for_new_and_edited_messages(questions, log, mock):
    first = questions()
    assert questions().stdout == first.stdout and len(mock.sheets) == 1
    mock.labels["use ss"] = "- A{ports}"
    log.write_bytes(jsonl(records([*CHAT, says("14T09:00", "mia", "use ss")])))

    assert statuses(questions())["5"] == "answered"
    assert mock.sheets[1].endswith("Label messages 8.")
    log.write_bytes(log.read_bytes().replace(b"blank page since the update", b"never mind"))
    assert "3" not in statuses(questions())


def test_a_persons_corrections_come_first(questions, tmp_path):
    rows = [{"id": "3", "gold_request": False}, {"id": "4", "gold_answers": "2"}]
    (tmp_path / "mine.jsonl").write_bytes(jsonl(rows))

    outcome = questions("--corrections", tmp_path / "mine.jsonl")

    assert statuses(outcome) == {"1": "open", "2": "answered", "5": "open"}


def test_an_archive_keeps_the_labels_below_peoples_corrections(run, log, mock, tmp_path):
    archive, llm = tmp_path / "chat.db", ("--llm", mock.url, "--llm-model")
    (tmp_path / "mine.jsonl").write_bytes(jsonl([{"id": "5", "gold_request": False}]))
    run("add", archive, log, "--model", "previous", "--corrections", tmp_path / "mine.jsonl")

    helped = statuses(run("questions", archive, *llm, "tiny"))

    assert helped == statuses(run("questions", archive)) == {"1": "answered", "3": "open"}
    del mock.labels["blank page since the update"]
    assert statuses(run("questions", archive, *llm, "larger")) == {"1": "answered"}


def test_an_edit_takes_the_models_label_off_its_message(run, log, mock, tmp_path):
    archive = tmp_path / "chat.db"
    run("add", archive, log, "--model", "previous")
    assert "3" in statuses(run("questions", archive, "--llm", mock.url, "--llm-model", "tiny"))

    log.write_bytes(log.read_bytes().replace(b"blank page since the update", b"lovely day"))
    run("add", archive, log, "--model", "previous")

    assert statuses(run("questions", archive)) == {"1": "answered", "5": "open"}


def test_sheets_go_out_several_at_a_time(questions, mock):
    together = threading.Barrier(4, timeout=60)
    mock.faults = [lambda text: (together.wait(), (text, "stop"))[1]] * 4

    assert questions("--sheet-size", 2).exit_code == 0 and not together.broken


def test_an_error_loses_no_reply(questions, mock):
    mock.faults = [None, None, None, 400]

    failed = questions("--sheet-size", 2)
    mock.sheets.clear()

    assert (failed.exit_code, failed.stdout) == (1, "") and "status 400" in failed.stderr
    assert statuses(questions("--sheet-size", 2))["1"] == "answered" and len(mock.sheets) == 1


@pytest.mark.parametrize(
    "reply", ["Sure! Here is a poem.", "1 open\n3 op", "1 09:00 <ana> hi\nEND"]
)
def test_an_unusable_reply_leaves_the_list_as_it_was_and_says_so(questions, mock, reply):
    mock.faults = [lambda text: (reply, "stop")] * 2

    outcome = questions()

    assert statuses(outcome) == {"1": "open", "2": "open", "5": "answered"}
    assert "warning: tiny gave no usable labels for 7 of 7" in outcome.stderr


@pytest.mark.parametrize("size", [150, 1])
@pytest.mark.parametrize(
    ("labels", "fault"),
    [
        ({}, "missed 12 of 12"),
        ({"why": "- Q"}, "saw no answer to 12 of 12"),
        ({"why": "- Q", "because": "- A{why#}", "hello": "- Q"}, "requests look nothing like one"),
    ],
)
def test_a_model_that_contradicts_what_is_plain_is_not_used(
    questions, log, mock, labels, fault, size
):
    chat = []
    for n in range(12):
        chat += [
            asks("10T09:00", f"asker{n}", f"why{n}", 0.99),
            says("10T09:00", "lee", f"because{n}", len(chat), answer_probability=0.99),
            *(says("10T09:00", f"{name}{n}", f"hello{n}") for name in "abcd"),
        ]
    log.write_bytes(jsonl(records(chat)))
    mock.labels = {
        f"{word}{n}": label.replace("#", str(n))
        for word, label in labels.items()
        for n in range(12)
    }

    outcome = questions("--sheet-size", size)

    assert list(statuses(outcome).values()) == ["answered"] * 12
    assert "gave no usable labels for 72 of 72" in outcome.stderr
    assert fault in outcome.stderr


MESSAGES = [Message(name, "hi", id=f"m{n}") for n, name in enumerate(["ana", "raj", "lee", "ana"])]


def test_a_reply_is_read_in_any_case_and_spacing():
    roles = roles_in("Requests:\n```\n0: a2, S3\r\n- 1 open\nend\n```", Sheet(MESSAGES, 1))

    assert roles == [Roles(request=True), Roles(answers=["m0"]), Roles(solves=["m0"])]


@pytest.mark.parametrize("reply", ["9 open\nEND", "0 A3 S1 A9\nEND", "0 maybe\nEND", ""])
def test_a_reply_with_an_unsound_line_is_not_taken(reply):
    with pytest.raises(UnusableReplyError):
        roles_in(reply, Sheet(MESSAGES, 0))


def test_one_answer_to_two_requests_leaves_neither_waiting():
    roles = dict(enumerate(roles_in("0 A2\n1 A2\nEND", Sheet(MESSAGES, 0))))

    rows = as_corrections(MESSAGES, {f"m{n}": n for n in range(4)}, roles)

    assert (rows["m2"]["gold_answers"], rows["m0"]["gold_solves"]) == ("m1", "m0")
