from datetime import UTC, date, datetime, timedelta

import pytest
from made_up import jsonl, loaded, records
from support_chat import FORTNIGHT, asks

from unbraid import UnbraidError, UnbraidWarning

UNDATED = [
    asks("", "ana", "why?", time="22:00:00"),
    asks("", "raj", "how?", time="23:30:00"),
    asks("", "lee", "when?", time="00:15:00"),
]


def ids(chat, **period):
    return [question.id for question in loaded(chat).questions(**period)]


@pytest.mark.parametrize(
    "since",
    [
        *("2d", " 2 Days ", "48h", "2880min", timedelta(2), "2031-03-13", "2031/3/13", "20310313"),
        *("13.03.2031", "3/13/2031", "13 March 2031", "Mar 13, 2031", date(2031, 3, 13)),
        *("2031-03-13 09:00", "2031-03-13T11:00+02:00", datetime(2031, 3, 13, 9, tzinfo=UTC)),
    ],
)
def test_every_spelling_of_a_start_gives_the_same_period(since):
    assert ids(FORTNIGHT, since=since) == ["15", "16", "18"]


@pytest.mark.parametrize(
    ("until", "expected"),
    [
        ("2031-03-05", ["1", "3"]),
        ("5 Mar 2031", ["1", "3"]),
        ("2031-03-05T00:00", ["1"]),
        ("1w", ["1", "3"]),
    ],
)
def test_an_end_that_is_a_date_takes_in_the_whole_day(until, expected):
    assert ids(FORTNIGHT, until=until) == expected


def test_an_answer_after_the_period_still_counts():
    [question] = loaded(FORTNIGHT).questions(until="2031-03-03 10:00")

    assert question.answered


@pytest.mark.parametrize(
    ("since", "cause"),
    [
        ("03/04/2031", "2031-03-04 or 2031-04-03"),
        ("3m", "minutes or months"),
        *((text, "such as 12h") for text in ("7", "", "soon", "2031-02-30", "09:00", "7 parsecs")),
    ],
)
def test_a_start_that_is_unclear_is_refused_before_the_log_is_read(run, since, cause):
    outcome = run("questions", "missing.txt", "--since", since)

    assert outcome.exit_code == 2 and cause in outcome.stderr


def test_a_period_that_runs_backwards_is_refused():
    with pytest.raises(UnbraidError, match="not before"):
        ids(FORTNIGHT, since="1d", until="7d")


def test_a_log_without_dates_counts_back_over_midnight():
    assert ids(records(UNDATED), since="1h") == ["1", "2"]
    with pytest.raises(UnbraidError, match="no dates"):
        ids(records(UNDATED), since="2031-03-01")


def test_a_log_without_times_has_no_period():
    with pytest.raises(UnbraidError, match="no times"):
        ids(records([asks("", "ana", "why?", time=None)]), since="7d")


def test_a_channel_that_cannot_be_placed_is_left_out_with_a_warning():
    with pytest.warns(UnbraidWarning, match="irc: left out"):
        assert ids([*FORTNIGHT, *records(UNDATED, channel="irc")], since="2031-03-15") == ["18"]


def test_a_quiet_channel_counts_back_from_the_end_of_the_whole_log():
    quiet = records([asks("02T09:00", "ana", "why?", id="old")], channel="quiet")

    assert ids([*quiet, *FORTNIGHT], since="1h") == ["18"]


def test_the_summary_of_questions_covers_only_the_period(run):
    outcome = run("questions", "-", "--since", "2d", input=jsonl(FORTNIGHT))

    assert len(outcome.stdout.splitlines()) == 3 and "3 questions" in outcome.stderr
