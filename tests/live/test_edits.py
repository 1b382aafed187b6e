"""Edits and deletions in a stream."""

import json
import random

import pytest
from invented_chat import chat
from live_scorers import HashingWithHeads

import unbraid

MODEL = unbraid.Model(HashingWithHeads(), "hashing")


@pytest.mark.parametrize("lookahead", [0, 3])
def test_a_restart_after_any_change_gives_the_links_and_events_of_an_unbroken_run(lookahead):
    rng, messages = random.Random(1), chat(150, marks=True)
    unbroken, restarted = (MODEL.stream(lookahead, questions=True) for _ in range(2))
    for at, message in enumerate(messages):
        assert restarted.push(message) == unbroken.push(message)
        target, change = messages[rng.randint(max(at - 12, 0), at)].id, rng.random()
        for stream in (unbroken, restarted):
            if change < 0.2:
                assert stream.edit(target, f"changed at {at}")
            elif change < 0.4:
                assert stream.delete(target)
        assert restarted.events() == unbroken.events()
        state = json.loads(json.dumps(restarted.state()))
        restarted = MODEL.stream(lookahead, state=state, questions=True)


def test_later_messages_are_scored_with_the_new_text():
    messages = chat(40)
    at = max(at for at in range(20) if messages[at].kind == "message")
    edited, untouched = MODEL.stream(0), MODEL.stream(0)
    edited.extend(messages[:20])
    edited.edit(messages[at].id, "other words")
    always_so = [*messages[:at], messages[at]._replace(text="other words"), *messages[at + 1 :]]

    later = [record.request_probability for record in edited.extend(messages[20:])]

    assert later == [r.request_probability for r in MODEL.stream(0).extend(always_so)[20:]]
    assert later != [r.request_probability for r in untouched.extend(messages)[20:]]


def test_a_waiting_message_comes_out_as_it_was_changed():
    stream = MODEL.stream(3)
    stream.extend([{"id": n, "speaker": "ana", "text": "first words"} for n in (1, 2)])

    stream.edit(1, "second words")
    stream.delete(2)

    assert [record.text for record in stream.flush()] == ["second words", ""]


@pytest.mark.parametrize("later", [0, 2, 30], ids=["waiting", "in the window", "in a thread"])
@pytest.mark.parametrize("questions", [False, True])
def test_a_deleted_text_leaves_the_state(later, questions):
    stream = MODEL.stream(2, questions=questions)
    secret = unbraid.Message("ana", "hunter2", "s", channel="help", export_thread="s")
    stream.extend([secret._replace(mentions=("hunter3",)), *chat(later, channel="help")])
    assert "hunter" in json.dumps(stream.state())

    assert stream.delete("s", channel="help")

    assert "hunter" not in json.dumps(stream.state())


def test_a_change_to_an_unknown_message_says_so():
    stream = MODEL.stream(0)
    stream.push({"id": "a", "channel": "help", "speaker": "ana", "text": "hi"})

    assert not stream.delete("a")
    assert not stream.edit("b", "new", channel="help")
    with pytest.raises(unbraid.UnbraidError, match="not a string"):
        stream.edit("a", None, channel="help")
