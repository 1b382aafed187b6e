import io

import pytest
from made_up import ACTIVE, hostile_result, loaded, records, result_of, row

from unbraid.writers import questions
from unbraid.writers.screen import Screen

ASKED = row("ana", "how do I mount a disk?")


def only_question(*rows):
    (question,) = result_of(*rows).questions()
    return question


def test_a_question_says_who_answered_and_when(result):
    question = result.questions()[1]

    assert dict(question) | {"replies": [reply["id"] for reply in question["replies"]]} == {
        "channel": "help",
        "id": "1",
        "time": "2031-03-01T09:01:00Z",
        "asker": "raj",
        "text": "how do I list open ports?",
        "url": None,
        "answered": True,
        "answered_by": ["mia"],
        "wait_seconds": 180,
        "solved": True,
        "too_recent": False,
        "replies": ["4", "6"],
        "topic": "1",
        "probability": 1.0,
        "waiting": 0.0,
        "answers": ["4"],
        "best_answer": "4",
        "status": "solved",
        "also_asked": [],
    }
    assert [each.id for each in result.questions(unanswered=True)] == ["7"]


@pytest.mark.parametrize(
    "text",
    [
        "is 4 GB enough?",
        "hi all, how do I resize a partition",
        "anyone know a good scanner",
        "I need some help with cron",
        "please help, the installer hangs",
        "my printer doesn't work since the upgrade",
        "I'm getting a linker error on arm64",
        "怎么安装驱动？",
        "¿dónde está el registro",
    ],
)
def test_questions_and_requests_for_help_are_found(text):
    assert only_question(row("ana", text)).text == text


@pytest.mark.parametrize(
    "text",
    [
        "good morning everyone",
        "hi, how are you?",
        "anyone here?",
        "version 2.1 is out: https://example.org/notes?v=2.1",
        "today I learned about `a ? b : c`",
        "what a day",
        "someone left cake in the kitchen",
        "I can't wait for Friday",
        "",
    ],
)
def test_other_openings_are_not_questions(text):
    assert not result_of(row("ana", text), row("lee", "is that so?", 0)).questions()


def test_a_bot_asks_nothing():
    assert not result_of(row("poll", "how was your day?", bot=True)).questions()


def test_a_question_may_follow_a_greeting_and_some_context():
    question = only_question(
        row("ana", "hi"),
        row("lee", "hello ana", 0, mentions=["ana"]),
        row("ana", "this is a new laptop", 1),
        row("ana", "where is the BIOS key?", 2),
    )

    assert (question.id, question.answered) == ("3", False)
    assert question.text == "where is the BIOS key?"


@pytest.mark.parametrize(
    "reply",
    [
        row("helper", "Please read the FAQ first.", 0, bot=True),
        row("lee", "reacted with a thumb", 0, kind="reaction"),
        row("lee", "lee has left", 0, kind="system"),
        row("ana", "it is an NTFS disk", 0),
        row("lee", "👍", 0),
        row("lee", ":thumbsup:", 0),
        row("lee", "+1", 0),
        row("lee", "ana: same problem here", 0),
    ],
)
def test_notices_reactions_and_follow_ups_are_not_answers(reply):
    question = only_question(ASKED, reply)

    assert (question.answered, question.wait_seconds, len(question.replies)) == (False, None, 1)


@pytest.mark.parametrize(
    "text", ["no", "1", "!mount | ana", "`mount /dev/sdb1`", "https://a.example"]
)
def test_a_short_reply_is_an_answer(text):
    assert only_question(ASKED, row("lee", text, 0)).answered_by == ("lee",)


def test_the_asker_is_known_by_id_not_by_name():
    asked = ASKED | {"speaker_id": "U1"}

    assert only_question(asked, row("ana", "use mount", 0, speaker_id="U2")).answered
    assert not only_question(asked, row("Ana B", "on Debian", 0, speaker_id="U1")).answered


@pytest.mark.parametrize(
    ("follow_ups", "solved"),
    [
        (["that fixed it"], True),
        (["lee: thanks!", "bye"], True),
        (["works now, I didn't know that option"], True),
        (["thanks, but it still fails"], False),
        (["thanks, I'll try that"], False),
        (["that didn't work"], False),
        (["I have not fixed it"], False),
        ([], False),
    ],
)
def test_the_asker_says_whether_it_is_solved(follow_ups, solved):
    said = [row("ana", text, 1) for text in follow_ups]

    assert only_question(ASKED, row("lee", "udisksctl fixed it for me", 0), *said).solved is solved


def test_without_an_answer_thanks_solve_nothing_but_the_asker_can():
    assert not only_question(ASKED, row("ana", "thanks", 0)).solved
    assert only_question(ASKED, row("ana", "never mind, figured it out", 0)).solved


def at(clock, *fields):
    return row(*fields, time=f"2031-03-01T{clock}:00")


def test_a_question_near_the_end_is_kept_and_marked():
    result = result_of(
        at("09:00", "ana", "why?"), at("09:58", "raj", "why?"), at("10:00", "x", ".")
    )

    assert [each.too_recent for each in result.questions(unanswered=True)] == [False, True]


def test_a_slow_channel_gets_longer_to_answer():
    slow = [at("09:00", "ana", "why?"), at("12:00", "lee", "because", 0)]
    ending = [at("13:00", "raj", "why?"), at("14:00", "ben", "bye")]

    assert result_of(*slow, *ending).questions()[-1].too_recent
    assert not result_of(*ending).questions()[-1].too_recent


def test_a_quiet_channel_ends_when_the_export_does():
    quiet = records([at("09:00", "ana", "why?")], channel="quiet")
    busy = records([at("08:00", "raj", "hi"), at("17:00", "raj", "bye")], channel="busy")

    assert not loaded(quiet + busy).questions()[0].too_recent
    assert loaded(quiet + busy[1:]).questions()[0].too_recent


def test_a_wait_can_pass_midnight_without_dates():
    asked = ASKED | {"time": "23:58:00"}
    result = result_of(
        asked, asked | {"speaker": "raj"}, row("lee", "use mount", 0, time="00:08:00")
    )

    assert [(q.wait_seconds, q.too_recent) for q in result.questions()] == [
        (600, False),
        (None, False),
    ]


def test_without_times_the_end_is_counted_in_messages():
    rows = [ASKED, *[row("ben", "la la")] * 30, ASKED | {"speaker": "raj"}]
    result = result_of(*(each | {"time": None} for each in rows))

    assert [each.too_recent for each in result.questions()] == [False, True]


@pytest.mark.parametrize("to", questions.FORMATS)
def test_control_characters_never_reach_a_list_of_questions(to):
    questions.write(hostile_result().questions(), file := io.BytesIO(), to=to)

    assert "why?" in file.getvalue().decode()
    assert not set(file.getvalue().decode()) & set(ACTIVE)


@pytest.mark.parametrize("width", [80, 120])
def test_the_table_fits_the_terminal(monkeypatch, width):
    monkeypatch.setattr(Screen, "of", lambda file: Screen(width=width))
    result = result_of(row("a" * 40, "why " * 50 + "?"), row("b" * 40, "because", 0))
    questions.write(result.questions(), file := io.BytesIO(), to="table")

    assert max(map(len, file.getvalue().decode().splitlines())) == width


def test_a_narrow_table_gives_up_other_columns_before_the_asker(monkeypatch, result):
    monkeypatch.setattr(Screen, "of", lambda file: Screen(width=40))
    questions.write(result.questions(), file := io.BytesIO(), to="table")

    title, *lines = file.getvalue().decode().splitlines()
    assert "Asker" in title and "Status" in title and "Replies" not in title
    for question in result.questions():
        assert any(f" {question.asker} " in line for line in lines if line[0] != " ")


def test_the_table_shows_markup_and_emoji_codes_as_typed():
    result = result_of(row("[bold]ana", "why [/red] :smile: ?"), row(":cat:", "because", 0))
    questions.write(result.questions(), file := io.BytesIO(), to="table")

    for typed in ("[bold]ana", "why [/red] :smile: ?", ":cat:"):
        assert typed in file.getvalue().decode()
