"""An answer closes its request even where the links put it in another topic."""

import math
from dataclasses import replace

import numpy as np
import pytest
from invented_chat import as_json, help_chat
from live_scorers import HashingWithHeads
from made_up import jsonl, loaded, records, result_of, row
from serving import HELP, client_of, load_into, ok, opened_store

import unbraid
from unbraid.archive import reading
from unbraid.batch.scratch_files import load_links, save_links
from unbraid.core.scores import Scores, offsets_of
from unbraid.readers.choice import ChannelChoice
from unbraid.requests.whole_log import find_questions
from unbraid.result import links_of
from unbraid.scorers.base import WindowScorer


class Told(WindowScorer):
    """Reads its scores from the text: a role, then each parent as `index:probability:new topic`."""

    reach_back, lookahead, topic_logit = 10, 0, math.log(0.15 / 0.85)

    def open(self, *, lookahead):
        return ToldFeed()


class ToldFeed:
    count = 0

    def extend(self, messages):
        first, rows, roles = self.count, [], []
        for role, *told in (each.text.split() or [""] for each in messages):
            pairs = [tuple(map(float, each.split(":"))) for each in told]
            rows.append([(self.count, 1 - sum(p for _, p, _ in pairs), 0.5), *pairs])
            roles.append([0.9 * (role == name) for name in ("asks", "answers", "solves")])
            self.count += 1
        parents, shares, starts = np.reshape([pair for own in rows for pair in own], (-1, 3)).T
        offsets = offsets_of(np.array(list(map(len, rows)), np.int64))
        scores = Scores(first, offsets, parents.astype(np.int64), np.float32(np.log(shares)))
        margins = np.float32(np.log(starts / (1 - starts)) - Told.topic_logit)
        return replace(scores, topic_starts=margins, roles=np.float32(roles).reshape(-1, 3))

    def release(self, stop):
        return Scores.empty(self.count)


MODEL = unbraid.Model(Told(), "test")


def told(last, **fields):
    """Return two requests and a third person's message."""
    lines = [("ana", "asks"), ("raj", "asks"), ("lee", last)]
    chat = [{"id": str(at), "speaker": who, "text": text} for at, (who, text) in enumerate(lines)]
    return [*chat[:2], chat[2] | fields]


TORN = told("answers 1:0.55:0.01 0:0.4:0.1")


def answers_of(questions):
    return {each.id: each.answers for each in questions}


@pytest.mark.parametrize(
    ("chat", "expected"),
    [
        (TORN, {"id": "0", "probability": 0.36}),
        (told("answers 0:0.9:0.3"), {"id": "0", "probability": 0.63}),
        (told("answers 1:0.25:0.01 0:0.35:0.01"), {"id": "0", "probability": 0.346}),
        (told("answers 1:0.75:0.01 0:0.21:0.01"), None),
        (told("answers 0:0.9:0.8"), None),
        (told("chats 1:0.55:0.01 0:0.4:0.1"), None),
        (told("answers 1:0.55:0.01 0:0.4:0.1", reply_to="1"), None),
        (told("answers 1:0.55:0.01 0:0.4:0.1", export_thread="1"), None),
    ],
    ids=["runner-up", "cut", "best", "unlikely", "sure cut", "no answer", "reply", "thread"],
)
def test_a_likely_answer_names_its_likeliest_parent_in_another_topic(chat, expected):
    *_, last = MODEL.disentangle(chat)

    assert last.get("may_answer") == (expected and pytest.approx(expected, abs=0.002))


def said(speaker, parent=None, *, asks=0.0, answers=0.0, other=None, text="some words", **fields):
    roles = {"request_probability": asks, "answer_probability": answers, "solution_probability": 0}
    may_answer = other and {"id": other[0], "probability": other[1]}
    return row(speaker, text, parent, may_answer=may_answer, **roles, **fields)


ASKED = said("ana", asks=0.9)


def test_it_answers_the_nearest_request_by_another_person():
    result = result_of(
        ASKED, said("lee", 0, asks=0.9), said("mia", 1), said("lee", answers=0.8, other=("2", 0.5))
    )

    assert answers_of(result.questions()) == {"0": ("3",), "1": ()}
    assert result.questions()[0].best_answer == "3"


def test_it_lowers_waiting_as_an_answer_of_that_probability_would():
    [outside] = result_of(ASKED, said("lee", answers=0.8, other=("0", 0.5))).questions()
    [inside] = result_of(ASKED, said("lee", 0, answers=0.4)).questions()

    assert outside.waiting == inside.waiting < result_of(ASKED).questions()[0].waiting


def test_it_gives_way_to_an_answer_in_the_requests_own_topic():
    rows = ASKED, said("lee", answers=0.9, other=("0", 0.5)), said("mia", 0, answers=0.4)

    [question] = result_of(*rows).questions()

    assert (question.answers, [each.id for each in question.replies]) == (("2",), ["2"])


@pytest.mark.parametrize(
    "fields",
    [{"speaker": "ana"}, {"bot": True}, {"text": " "}, {"answers": 0.3}],
    ids=["the asker", "bot", "empty", "edited into no answer"],
)
def test_these_leave_the_request_open(fields):
    reply = said(**{"speaker": "lee", "answers": 0.8, "other": ("0", 0.5), **fields})

    assert result_of(ASKED, reply).questions()[0].is_open


def test_it_does_not_answer_what_is_asked_only_later():
    rows = said("ana"), said("lee", answers=0.8, other=("0", 0.5)), said("ana", 0, asks=0.9)

    assert answers_of(result_of(*rows).questions()) == {"2": ()}


@pytest.mark.parametrize(
    ("gold", "counts"),
    [
        ({"gold_parent": "1"}, True),
        ({"gold_parent": "1", "gold_topic": "1"}, True),
        ({"gold_parent": None}, False),
        ({"gold_topic": "2"}, False),
        ({"gold_answers": "1"}, False),
        ({"gold_answers": None}, False),
    ],
    ids=str,
)
def test_a_correction_overrides_it_unless_it_confirms_the_model(tmp_path, gold, counts):
    (path := tmp_path / "corrections.jsonl").write_bytes(jsonl([{"id": "2", **gold}]))

    assert MODEL.disentangle(TORN, corrections=path).questions()[0].answered == counts


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_saved_results_keep_it(tmp_path, ending):
    result = MODEL.disentangle(TORN)

    result.write(path := tmp_path / f"saved.{ending}")

    assert answers_of(unbraid.read_results(path).questions()) == {"0": ("2",), "1": ("2",)}


def test_a_batch_keeps_it_between_linking_and_writing(tmp_path):
    [links] = links_of(MODEL.disentangle(TORN))

    save_links(links, tmp_path / "links")

    assert list(load_links(tmp_path / "links", links.channel.messages)) == list(links)


def test_it_is_dropped_with_the_thread_that_it_names():
    unsure, answer = said("raj", confidence=0.1), {"answers": 0.8, "speaker": "lee"}
    rows = unsure, ASKED, said(other=("0", 0.5), **answer), said(other=("1", 0.5), **answer)

    kept = loaded(records(rows)).confident(0.5)

    assert [each.may_answer and each.may_answer.id for each in kept] == [None, None, "1"]


def test_a_stream_reports_it_after_a_restart_and_takes_it_back_once_deleted():
    stream = MODEL.stream(questions=True)
    stream.extend(TORN[:2])
    stream = MODEL.stream(questions=True, state=stream.state())
    stream.extend(TORN[2:])
    stream = MODEL.stream(questions=True, state=stream.state())
    assert answers_of(stream.questions()) == {"0": ("2",), "1": ("2",)}

    stream.delete("2")

    assert answers_of(stream.questions()) == {"0": (), "1": ()}


@pytest.fixture
def client(tmp_path):
    with opened_store(tmp_path / "chat.db", Told()) as store, client_of(store) as client:
        for message in TORN:
            ok(client.post(f"{HELP}/messages", json=[message]))
        yield client


def waiting(client):
    found = ok(client.get("/v1/questions", params={"unanswered": True}))["questions"]
    return sorted(each["id"] for each in found)


def test_reopening_leaves_it_the_answer_of_its_own_topic_and_can_be_taken_back(client):
    assert waiting(client) == []

    reopened = ok(client.put(f"{HELP}/questions/0/status", json={"status": "reopened"}))
    assert (reopened["mark"], waiting(client)) == ("reopened", ["0"])

    ok(client.put(f"{HELP}/questions/0/status", json={"status": "open"}))
    assert (client.get("/v1/corrections").text, waiting(client)) == ("", [])


def test_a_deleted_one_leaves_the_request_open_on_the_server(client):
    ok(client.delete(f"{HELP}/messages/2"))

    assert waiting(client) == ["0", "1"]


def test_part_of_an_archive_brings_the_answers_that_closed_its_requests(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "READ_WHOLE", 0)
    export = as_json(tmp_path / "help.jsonl", help_chat(600, seed=1))
    with opened_store(db := tmp_path / "chat.db", HashingWithHeads()) as store:
        load_into(store, export)

    whole, part = (reading.read_archive(db, ChannelChoice(), since) for since in (None, "1h"))

    assert len(part[0]) < len(whole[0])
    still_open = [[q.id for q in find_questions(each) if q.is_open] for each in (whole, part)]
    assert still_open[0] == still_open[1]
