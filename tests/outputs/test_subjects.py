import pytest
from made_up import loaded, records
from support_chat import says

from unbraid.insights.subjects import parts

NEWS = "We are moving to a new server, details at https://blog.example/move"


def week(day, room, *lines):
    """Return one topic, whose lines are a speaker and a text."""
    rows = [says(f"{day}T09:00", *line, 0 if at else None) for at, line in enumerate(lines)]
    return records([each | {"id": f"{day}-{at}"} for at, each in enumerate(rows)], channel=room)


def usual(day):
    texts = ["solar battery voltage sagging", "solar panel charges the battery", "battery voltage"]
    return [
        record
        for room in ("power", "builds", "outdoors")
        for record in week(day, room, *((f"{room}{n}", text) for n, text in enumerate(texts)))
    ]


@pytest.fixture
def chat():
    news = [week("12", f"city{n}", ("lead", NEWS)) for n in range(5)]
    news += [week("13", "dev", ("ana", "saw https://blog.example/move/"), ("raj", "new server?"))]
    news += [week("13", "help", ("mia", "why are we moving server"), ("lee", "a new server, oh"))]
    spam = [week("13", f"spam{n}", ("eve", "cheap followers https://x.example")) for n in range(30)]
    rest = [record for topic in (*news, *spam) for record in topic]
    return loaded([*usual("05"), *usual("12"), *rest])


def test_news_across_channels_comes_before_a_wider_usual_subject(chat):
    move, solar = chat.report(since="7d")["subjects"]

    assert "moving to a new server" in move["title"]
    assert (move["people"], move["channels"], move["messages"], len(move["topics"])) == (5, 7, 9, 7)
    assert move["links"] == ["https://blog.example/move"]
    assert len({quote["speaker"] for quote in move["quotes"]}) == 3
    assert (solar["people"], solar["messages"]) == (9, 9) and solar["novelty"] < move["novelty"]


def test_without_an_earlier_period_only_reach_counts(chat):
    subjects = chat.report()["subjects"]

    assert [(each["people"], each["novelty"]) for each in subjects] == [(9, None), (5, None)]


def test_a_long_period_keeps_short_topics_that_spread_a_link(monkeypatch):
    monkeypatch.setattr(parts, "_MOST_TOPICS", 6)
    news = [week("12", f"city{n}", (f"lead{n}", NEWS))[0] for n in range(5)]

    subjects = loaded([*usual("05"), *usual("12"), *news]).report()["subjects"]

    assert subjects[0]["channels"] == 5


@pytest.mark.parametrize("texts", [["hi", "👍"], ["solar battery"]])
def test_a_chat_without_a_shared_subject_has_none(texts):
    chat = loaded(week("12", "help", *((f"p{n}", text) for n, text in enumerate(texts))))

    assert chat.report()["subjects"] == []


def test_a_title_is_a_sentence_that_stands_alone_and_is_no_code():
    lines = [
        ("ana", "Hello. My solar charger drains the battery at night. Any idea?"),
        ("raj", "Did you swap your solar charger battery?"),
        ("mia", "```\nsolar charger battery\n```\nsolar(charger, battery)"),
    ]

    [subject] = loaded(week("12", "help", *lines)).report()["subjects"]

    assert subject["title"] == "My solar charger drains the battery at night"
    assert subject["quotes"][0]["text"] == lines[0][1]


def test_a_link_alone_can_be_a_subject():
    posts = [week("12", f"city{n}", (f"p{n}", "https://blog.example/move"))[0] for n in range(3)]

    [subject] = loaded(posts).report()["subjects"]

    assert (subject["title"], subject["channels"]) == ("https://blog.example/move", 3)


def test_what_came_before_both_periods_changes_no_subject():
    old = [week("01", f"old{n}", (f"p{n}", "solar battery"))[0] for n in range(30)]
    chat = [*week("01", "x", ("a", "hi")), *usual("05"), *usual("12")]

    with_old, without = (loaded(each).report(since="5d") for each in ([*old, *chat], chat))

    assert with_old["subjects"] == without["subjects"] != []


@pytest.mark.parametrize("to", ["html", "markdown"])
def test_the_report_opens_with_its_subjects(chat, tmp_path, to):
    chat.report(tmp_path / "report", to=to, since="7d")

    text = (tmp_path / "report").read_text()
    assert text.index("What it was about") < text.index("moving to a new") < text.index("Helpers")
