import csv
import io
import json
import re

import pytest
from made_up import ACTIVE, HOSTILE, jsonl, loaded, records
from markdown_it import MarkdownIt
from support_chat import FORTNIGHT, answers, asks, hostile_chat, says, settles


@pytest.fixture(scope="module")
def week():
    return loaded(FORTNIGHT).report(since="7d")


@pytest.fixture
def on_fortnight(run):
    return lambda command, *options: run(command, "-", *options, input=jsonl(FORTNIGHT))


def test_the_surest_and_longest_waiting_come_first_and_the_too_recent_last(week):
    assert [each["id"] for each in week["waiting"]] == ["13", "15", "6", "18"]


def test_waiting_holds_the_lines_of_questions_unanswered(on_fortnight, week):
    listed = on_fortnight("questions", "--unanswered", "--since", "7d").stdout.splitlines()

    assert sorted(map(json.dumps, week["waiting"])) == sorted(
        json.dumps(json.loads(line)) for line in listed
    )
    assert json.loads(on_fortnight("report", "--since", "7d", "--to", "json").stdout) == week


def test_open_requests_from_before_the_period_are_counted_and_listed(on_fortnight, week):
    assert week["older_waiting"] == 1
    for period in (("--since", "7d"), ("--since", "2031-03-06", "--until", "2031-03-07")):
        for to in ("markdown", "html"):
            text = on_fortnight("report", *period, "--to", to).stdout
            assert re.search("before this period: 1.*Is there a dark theme", text, re.S)


def test_a_repeated_request_comes_with_the_answer_that_solved_it(week):
    [repeat] = week["repeated"]

    assert [each["id"] for each in repeat["requests"]] == ["4", "7", "15"]
    assert (repeat["times_asked"], repeat["waiting"], repeat["confirmed"]) == (3, 1, True)
    assert (repeat["id"], repeat["answer"]) == ("7", "File, then Export\nand pick PDF")
    assert sorted(repeat["key_words"]) == ["export", "notebook", "pdf"]


def test_health_stands_beside_the_period_before(week):
    names = ("requests", "answered", "solved", "waiting", "answer_rate", "median_wait_seconds")
    health = week["health"]

    assert [health[name] for name in names] == [7, 3, 1, 4, 0.5, 1200]
    assert [health["before"][name] for name in names] == [2, 1, 0, 1, 0.5, 7200]
    assert week["period_before"] == {
        "since": "2031-03-01T09:00:00Z",
        "until": "2031-03-08T09:00:00Z",
    }
    days = [(step["in_period"], step["requests"]) for step in health["over_time"]]
    assert days == [(False, n) for n in (0, 0, 1, 0, 1, 0, 0)] + [
        (True, n) for n in (0, 1, 1, 1, 1, 1, 2)
    ]


def test_each_channel_is_counted_apart():
    other = records([asks("02T09:00", "ana", "why?")], channel="dev")
    report = loaded([*other, *FORTNIGHT]).report()

    assert [(each["channel"], each["requests"]) for each in report["health"]["by_channel"]] == [
        ("help", 9),
        ("dev", 1),
    ]
    assert report["period_before"] is None


def test_bots_and_bystanders_get_no_credit_and_a_request_counts_once(week):
    assert week["helpers"] == [
        {"name": "mia", "answered": 2, "solved": 1},
        {"name": "lee", "answered": 1, "solved": 0},
    ]


def test_a_bot_whose_answer_solved_a_request_is_no_helper():
    bot = says("01T09:01", "helpbot", "see the manual", 0, bot=True, answer_probability=0.99)
    chat = records([asks("01T09:00", "ana", "why?"), bot, settles("01T09:02", "ana", 1)])

    report = loaded(chat).report()

    assert (report["health"]["solved"], report["helpers"]) == (1, [])


def test_speakers_without_a_name_are_not_one_helper():
    chat = records([asks("01T09:00", "ana", "why?"), answers("01T09:01", "", "because", 0)])

    assert loaded(chat).report()["helpers"] == []


def test_the_largest_topic_has_its_opening_and_key_words(week):
    topic = week["topics"][0]

    assert (topic["topic"], topic["messages"], topic["people"]) == ("7", 6, 4)
    assert topic["opening"]["text"] == "PDF export of my notebook: how?"
    assert sorted(topic["key_words"]) == ["export", "pdf"]


@pytest.mark.parametrize("to", ["html", "markdown"])
@pytest.mark.parametrize(
    "period",
    [
        ("--since", "2032-01-01"),
        ("--until", "0001-01-01"),
        ("--since", "2031-03-06", "--until", "2031-03-07"),
    ],
)
def test_an_empty_period_says_so_and_says_what_the_log_covers(on_fortnight, to, period):
    outcome = on_fortnight("report", *period, "--to", to)

    assert outcome.exit_code == 0
    assert re.search("no messages in this period.* 1 Mar 2031.* 15 Mar 2031", outcome.stdout)


@pytest.mark.parametrize("ending", ["html", "md", "json"])
@pytest.mark.parametrize(
    "rows",
    [
        [asks("", "ana", "why?", time=None), answers("", "lee", "so", 0, time=None)],
        [asks("", "ana", "why?", time="23:00:00"), says("", "lee", "hi", time="01:00:00")],
        [says("01T09:00", "ana", "hello")],
        [says("01T09:00", "", "ana has joined", kind="system")],
        [asks("", "ana", "why?", time="0001-01-01T00:00:00"), asks("01T09:00", "lee", "how?")],
    ],
    ids=["no times", "no dates", "no requests", "no messages", "far apart"],
)
def test_a_log_with_little_in_it_still_gives_a_report(tmp_path, rows, ending):
    result = loaded(records(rows))
    report = result.report(path := tmp_path / f"report.{ending}")

    assert report["health"]["requests"] == len(result.questions())
    assert not re.search(r"\b(nan|NaN|None|inf)\b", path.read_text())


def test_results_without_probabilities_are_reported_by_the_rules(result):
    report = result.report()

    assert [each["asker"] for each in report["waiting"]] == ["yuki"]
    assert report["helpers"][0] == {"name": "mia", "answered": 1, "solved": 1}
    assert result.confident(1).report()["messages"] == 0


def test_the_markdown_has_every_section_and_the_permalinks(on_fortnight):
    text = on_fortnight("report", "--since", "7d", "--to", "markdown").stdout

    sections = ["Waiting", "Asked again and again", "Health", "Helpers", "Largest topics"]
    assert re.findall("^## (.*)", text, re.M) == ["What it was about", *sections]
    assert "- **3 days** Sync is stuck on Android" in text and "(https://chat.example/13)" in text
    assert "| All | 7 (was 2) | 50% (was 50%) | 20 min (was 2 h) |" in text


@pytest.mark.parametrize("command", ["report", "faq"])
def test_chat_text_is_never_markup_in_markdown(run, command):
    text = run(command, "-", "--to", "markdown", input=jsonl(hostile_chat())).stdout
    page = MarkdownIt().enable("table").render(text)

    own = "a blockquote br h1 h2 h3 li p strong table tbody td th thead tr ul"
    assert set(re.findall(r"<(\w+)", page)) <= set(own.split())
    assert "&lt;/script&gt;" in page and 'href="javascript' not in page
    assert not set(text) & set(ACTIVE)


@pytest.mark.parametrize("command", ["report", "faq"])
def test_an_input_is_not_overwritten_and_an_unknown_ending_is_refused(run, saved, command):
    assert "input" in run(command, saved, "-o", saved).stderr
    assert "which format" in run(command, saved, "-o", saved.with_name("x.pdf")).stderr


def test_the_faq_has_each_answered_subject_once_and_the_most_asked_first(on_fortnight):
    entries = list(map(json.loads, on_fortnight("faq").stdout.splitlines()))

    assert entries == loaded(FORTNIGHT).faq()
    assert [(each["answer"], each["times_asked"], each["confirmed"]) for each in entries] == [
        ("File, then Export\nand pick PDF", 3, True),
        ("In the data folder", 1, False),
        ("Only 8443", 1, False),
    ]
    assert (entries[0]["question"], entries[0]["url"], entries[0]["answer_url"]) == (
        "PDF export of my notebook: how?",
        "https://chat.example/7",
        "https://chat.example/10",
    )


def test_the_faq_heeds_the_period_and_the_least_times_asked(on_fortnight, tmp_path):
    text = on_fortnight("faq", "--since", "5d", "--min-asked", 2, "--to", "markdown").stdout

    assert re.findall("^## (.*)", text, re.M) == ["PDF export of my notebook: how?"]
    assert "Asked 2 times by 2 people · answered by mia · confirmed by the asker" in text
    loaded(FORTNIGHT).faq(path := tmp_path / "faq.md", since="1h")
    assert "no answered requests" in path.read_text()


def test_no_cell_of_the_faq_is_a_formula(run):
    text = run("faq", "-", "--to", "csv", "--similarity", 1, input=jsonl(hostile_chat())).stdout

    assert f"'{HOSTILE[3]}" in [row["answer"] for row in csv.DictReader(io.StringIO(text))]
