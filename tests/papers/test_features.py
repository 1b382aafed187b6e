import numpy as np
import pytest
from invented_chat import chat

import unbraid
from unbraid import Message
from unbraid.papers.features.addressees import MEMORY, Addressees
from unbraid.papers.features.names import NAMES
from unbraid.papers.features.table import FeatureTable


def features(messages, child, parent):
    (row,) = FeatureTable(messages).all(np.array([child]), np.array([parent]))
    return {name: value for name, value in zip(NAMES, row.tolist(), strict=True) if value}


def test_there_are_77_with_different_names():
    assert len(set(NAMES)) == len(NAMES) == 77


def test_a_reply(labels):
    # 8: "[09:09] <lee> ana: reload the driver", 10: "[09:11] <ana> lee: wifi is back"
    assert features(labels.messages, 10, 8) == pytest.approx(
        {
            "year_2012": 1,
            "messages_a_minute_1_to_3": 1,
            "message_hour": 9 / 24,
            "message_addresses": 1,
            "message_spoke_before": 1,
            "message_lines_since_5_to_20": 1,
            "message_minutes_since_2_to_10": 1,
            "candidate_hour": 9 / 24,
            "candidate_addresses": 1,
            "candidate_spoke_before": 1,
            "candidate_earlier_addressed": 1,
            "candidate_lines_since_5_to_20": 1,
            "candidate_minutes_since_2_to_10": 1,
            "lines_apart": 0.02,
            "more_than_one_apart": 1,
            "minutes_apart": 0.02,
            "minutes_apart_1_to_5": 1,
            "candidate_addresses_speaker": 1,
            "message_addresses_candidate": 1,
            "speaker_silent_between": 1,
            "candidate_silent_between": 1,
            "candidate_calls_speaker_before": 1,
            "shared_words_none": 1,
        }
    )


def test_a_self_link_blanks_what_describes_another_message(labels):
    found = features(labels.messages, 8, 8)

    assert {name for name in found if not name.startswith(("message", "year"))} == {
        "candidate_hour",
        "candidate_minutes_since_2_to_10",
        "self_link",
        "minutes_apart_0_to_1",
        "same_speaker",
    }


def test_shared_words_are_those_of_the_whole_lines(labels):
    found = features(labels.messages, 9, 8)  # Both have "09:09" and "the", of six.

    assert found["shared_words_of_message"] == found["shared_words_of_candidate"]
    assert found["shared_words_of_message"] == pytest.approx(2 / 6)
    assert found["shared_words_over_one"] == 1


def test_speaker_features_equal_a_plain_search_of_the_log():
    messages = chat(40, seed=3)
    finder = Addressees()
    called = [{each.name for each in finder.read(message)} for message in messages]
    who = [message.speaker or at for at, message in enumerate(messages)]
    children, parents = np.tril_indices(40, -1)
    table = dict(zip(NAMES, FeatureTable(messages).all(children, parents).T, strict=True))

    for row, (child, parent) in enumerate(zip(children, parents, strict=True)):
        between = range(parent + 1, child)
        spans = {"before": range(parent), "between": between, "after": range(child + 1, 40)}
        for when, span in spans.items():
            calls = any(who[at] == who[child] and who[parent] in called[at] for at in span)
            assert table[f"speaker_calls_candidate_{when}"][row] == calls
            calls = any(who[at] == who[parent] and who[child] in called[at] for at in span)
            assert table[f"candidate_calls_speaker_{when}"][row] == calls
        assert table["speaker_silent_between"][row] == all(who[a] != who[child] for a in between)
        assert table["shared_addressee"][row] == bool(called[child] & called[parent])


def test_time_difference_is_the_distance_and_one_of_five_ranges(labels):
    table = FeatureTable(labels.messages).time(np.array([7, 1]), np.array([4, 0]))

    assert table == pytest.approx(np.array([[0.03, 0, 0, 0, 1, 0], [0.01, 0, 1, 0, 0, 0]]))


def test_a_log_without_times_has_no_minutes_apart():
    found = features([Message("ana", "hello"), Message("raj", "")], 1, 0)

    assert found["minutes_apart_none"] == 1
    assert "minutes_apart" not in found


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Ana_: try this", ["ana_"]),
        ("ana:try this", ["ana_"]),
        ("ask @jo or ana", ["jo", "ana_"]),
        ("jo is too short to be a name here", []),
        ("omar, and Omar Haddad again", ["Omar Haddad"]),
        ("lee: talking to myself", []),
    ],
)
def test_addressees(text, named):
    finder = Addressees()
    for name in ("ana_", "jo", "Omar Haddad", "lee"):
        finder.read(Message(name, "hello"))

    assert [each.name for each in finder.read(Message("lee", text))] == named


def test_last_mention_follows_names_and_else_the_message_before(labels):
    scores = unbraid.evaluate([labels], unbraid.load("last-mention"))
    records = list(unbraid.load("last-mention").disentangle(labels.messages))

    parents = [None, "0", "0", None, "1", "4", "4", "6", "5", "7", "8", "9"]
    assert [record.parent for record in records] == parents
    assert scores["link_f1"] == 75


def test_last_mention_forgets_a_name_beyond_its_declared_reach():
    def parent_after(silence):
        log = [Message("ana", "hi"), *[Message("raj", "hm")] * silence, Message("lee", "ana: hi")]
        return int(list(unbraid.load("last-mention").disentangle(log))[-1].parent)

    assert parent_after(MEMORY - 1) == 0
    assert parent_after(MEMORY) == MEMORY
