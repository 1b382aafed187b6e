"""How a scorer's margins cut threads into topics."""

import json
from dataclasses import replace

import numpy as np
import pytest
from invented_chat import chat

import unbraid
from unbraid import Message
from unbraid.scorers.rules import certain


class Chain:
    """Links each message to the one before, and starts a topic wherever the text says "new"."""

    def score(self, messages, *, first=0):
        scores = certain(0, [max(at - 1, 0) for at in range(len(messages))])
        starts = np.array([1 if "new" in m.text else -1 for m in messages], np.float32)
        yield replace(scores, topic_starts=starts[scores.children])


def topics(*messages):
    return [record.topic for record in unbraid.Model(Chain(), "chain").disentangle(messages)]


def test_a_reply_stays_in_its_parents_topic():
    late_reply = Message("mia", "about the first", reply_to="0")

    assert topics(Message("ana", "a"), Message("lee", "new"), late_reply) == ["0", "1", "0"]


def test_a_marked_reply_can_start_a_topic():
    messages = Message("ana", "a"), Message("lee", "b"), Message("raj", "new", reply_to="0")

    assert topics(*messages) == ["0", "0", "2"]


def test_a_thread_that_the_export_marks_is_one_topic():
    marked = [Message("ana", text, export_thread="0") for text in ("a", "new", "new")]

    assert topics(*marked) == ["0", "0", "0"]


def test_a_state_saved_without_topics_goes_on_with_threads_as_topics():
    messages, stream = chat(60), unbraid.load("previous").stream()
    stream.extend(messages[:40])
    state = json.loads(json.dumps(stream.state()))
    reply = Message("ana", "yes", "last", reply_to="m39")

    with pytest.warns(unbraid.UnbraidWarning, match="another model"):
        [record] = unbraid.load().stream(lookahead=0, state=state).push(reply)

    assert record.topic == record.thread != "last"
