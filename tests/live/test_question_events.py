"""What a stream reports of requests."""

import json

import pytest
from click.testing import CliRunner
from invented_chat import chat
from live_scorers import ByWords, HashingWithHeads, said

import unbraid
from unbraid.cli import main
from unbraid.live import question_events

ASKED = said("q", "ana", "how do I list open ports?")
ANSWERED = said("a", "lee", "try ss -tlnp", "q")
SOLVED = said("s", "ana", "thanks, that works", "a")


@pytest.fixture
def stream():
    return unbraid.Model(ByWords(), "by words").stream(0, questions=True)


def reported(stream):
    return [(kind, message, question.id) for kind, message, question in stream.events()]


def test_each_step_of_a_request_is_reported_once(stream):
    stream.extend([ASKED, said("x", "raj", "same here", "q"), ANSWERED, SOLVED])
    stream.push(said("b", "mia", "or try lsof", "q"))

    assert reported(stream) == [("opened", "q", "q"), ("answered", "a", "q"), ("solved", "s", "q")]
    assert reported(stream) == []


def test_deleting_the_answer_reopens_and_deleting_the_request_withdraws(stream):
    stream.extend([ASKED, ANSWERED])
    stream.events()

    stream.delete("a")
    assert reported(stream) == [("reopened", "a", "q")]
    stream.delete("q")
    [event] = stream.events()
    assert (event.kind, event.question.id, event.question.text) == ("withdrawn", "q", "")


def test_an_edited_message_is_judged_again(stream):
    stream.push(said("q", "ana", "hello"))

    stream.edit("q", "hello, why is my disk full?")
    stream.edit("q", "never mind")

    assert reported(stream) == [("opened", "q", "q"), ("withdrawn", "q", "q")]


def test_the_events_add_up_to_the_questions_of_the_whole_log():
    model, messages = unbraid.Model(HashingWithHeads(), "hashing"), chat(300)
    stream = model.stream(questions=True)
    stream.extend(messages)
    stream.flush()

    latest = {question.id: question for _, _, question in stream.events()}

    whole = model.disentangle(messages).questions()
    assert len(whole) > 20
    assert {id_: (q.answered, q.solved) for id_, q in latest.items()} == {
        q.id: (q.answered, q.solved) for q in whole
    }


def test_old_records_are_dropped_without_false_events(stream, monkeypatch):
    monkeypatch.setattr(question_events, "CHANNEL_RECORDS", 20)
    stream.extend([ASKED, ANSWERED])
    stream.events()

    stream.extend(said(f"r{n}", "raj", "chatter", "q") for n in range(30))
    stream.extend(said(f"n{n}", "raj", "chatter") for n in range(30))

    assert reported(stream) == []
    assert len(stream.state()["topics"][""]) <= 25


def test_a_stream_that_does_not_watch_says_how_to():
    with pytest.raises(unbraid.UnbraidError, match="questions=True"):
        unbraid.load("previous").stream().events()


def test_follow_prints_the_events_and_goes_on_from_its_state(tmp_path):
    command = ["follow", "-", "--questions", "--model", "previous", "--state", tmp_path / "state"]

    def events(*messages):
        done = CliRunner().invoke(main, command, input="\n".join(map(json.dumps, messages)))
        return [json.loads(line) for line in done.stdout.splitlines()]

    [opened], [answered, solved] = events(ASKED), events(ANSWERED, SOLVED)

    assert (opened["event"], opened["id"], opened["text"]) == ("opened", "q", ASKED["text"])
    assert (answered["event"], answered["answered_by"]) == ("answered", ["lee"])
    assert (solved["event"], solved["message"]) == ("solved", "s")
