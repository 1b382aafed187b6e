"""How made-up probabilities on records become requests, answers and solutions."""

import pytest
from click.testing import CliRunner
from made_up import jsonl, records, result_of, row, written

from unbraid.cli import main


def said(speaker, text, parent=None, *, asks=0.0, answers=0.0, solves=0.0, **fields):
    roles = {"answer_probability": answers, "solution_probability": solves}
    return row(speaker, text, parent, request_probability=asks, **roles, **fields)


ASKED = said("ana", "the export hangs at 99%", asks=0.9)


def test_a_request_in_the_middle_of_a_thread_is_found_with_its_own_answer():
    first, second = result_of(
        ASKED,
        said("lee", "clear the cache", 0, answers=0.9),
        said("raj", "and where is the log kept", 1, asks=0.8, answers=0.1),
        said("lee", "in the home folder", 2, answers=0.7),
    ).questions()

    assert (first.id, first.answers, first.probability) == ("0", ("1",), 0.9)
    assert (second.id, second.answers, second.topic) == ("2", ("3",), "0")


def test_an_answer_counts_for_the_request_although_its_parent_is_another_message():
    [question] = result_of(
        ASKED,
        said("lee", "which version?", 0, answers=0.1),
        said("ana", "the latest", 1),
        said("lee", "then update the plugin", 2, answers=0.8),
    ).questions()

    assert (question.answers, question.answered_by) == (("3",), ("lee",))
    assert question.waiting < 0.2 < 0.7 < result_of(ASKED).questions()[0].waiting


@pytest.mark.parametrize(
    "reply",
    [
        said("lee", "same here", 0, answers=0.05),
        said("lee", " ", 0, answers=0.9),
        said("helpbot", "welcome, read the rules", 0, answers=0.7, bot=True),
        said("ana", "anyone?", 0, answers=0.9),
        said("lee", "never mind", 0, solves=0.9),
    ],
    ids=["bystander", "empty", "bot", "the asker", "solved by another"],
)
def test_these_leave_a_request_open(reply):
    [question] = result_of(ASKED, reply).questions(unanswered=True)

    assert (question.answers, question.best_answer, question.solved) == ((), None, False)


def test_a_bots_real_answer_counts():
    reply = said("helpbot", "clear the cache under Settings", 0, answers=0.95, bot=True)

    assert result_of(ASKED, reply).questions()[0].answered_by == ("helpbot",)


def test_a_request_that_its_asker_settled_alone_is_not_open():
    result = result_of(ASKED, said("ana", "never mind, a full disk", 0, solves=0.8))

    [question] = result.questions()
    assert (question.solved, question.answered) == (True, False)
    assert result.questions(unanswered=True) == ()


def test_a_request_over_several_messages_is_one_and_starts_where_it_is_stated():
    [question] = result_of(
        said("ana", "hello", asks=0.02),
        said("ana", "the export hangs", 0, asks=0.35),
        said("ana", "any ideas?", 1, asks=0.35),
        said("lee", "hi ana, clear the cache", 0, answers=0.9),
    ).questions()

    assert (question.id, question.text) == ("1", "the export hangs\nany ideas?")
    assert question.answers == ("3",)


def test_the_best_answer_is_the_one_that_the_asker_confirmed():
    [question] = result_of(
        ASKED,
        said("lee", "reinstall", 0, answers=0.9),
        said("mia", "free some disk space", 0, answers=0.7),
        said("ana", "that was it", 2, solves=0.9),
    ).questions()

    assert (question.answers, question.best_answer, question.solved) == (("1", "2"), "2", True)


def test_views_go_by_topic_unless_told_otherwise(tmp_path):
    result = result_of(ASKED, said("lee", "so", 0), said("raj", "and lunch", 1, topic="2"))
    result.write(tmp_path / "threads.md", by="thread")

    assert [len(each) for each in (*result.topics, *result.threads)] == [2, 1, 3]
    assert result.topics[1].messages[0].parent == "1"
    assert written(result, "markdown").count("## Topic") == 2
    assert (tmp_path / "threads.md").read_text().count("## Thread") == 1
    assert written(result, "clusters") == "help:0 1 2\n"


def test_the_table_of_open_requests_shows_the_surest_first():
    late = said("ben", "night", time="2031-03-02T09:00:00Z")
    saved = jsonl(records([said("raj", "maybe a bug", asks=0.5), ASKED, late]))

    done = CliRunner().invoke(main, ["questions", "-", "--unanswered", "--to", "table"], saved)

    _, surest, other = done.stdout.splitlines()
    assert ("76%" in surest, "38%" in other) == (True, True)
