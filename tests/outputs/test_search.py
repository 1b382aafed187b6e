import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import ACTIVE, jsonl, loaded, records
from support_chat import FORTNIGHT, answers, asks, hostile_chat, says

from unbraid import UnbraidError

LOG = "\n".join(f"step {n}: loading module{n}" for n in range(400))
OTHER = records(
    [
        asks("02T09:00", "ana", "My wifi is gone after each reboot", id="wifi"),
        answers("02T09:05", "lee", "Load the driver at boot", 0),
        asks("02T10:00", "raj", "I forgot my password", id="password"),
        asks("02T11:00", "mia", f"It won’t build:\n{LOG}\nE_LINK: symbol not found", id="log"),
        says("02T12:00", "ben", "found a link for that symbol, or not", id="scrambled"),
        says("02T13:00", "ola", "Spotkanie w Łodzi albo w Kraków, przy CAFÉ", id="accents"),
        asks("02T14:00", "yu", "请问打印机在哪里？", id="printer"),
        says("02T15:00", "", "printer has joined", kind="system"),
        asks("02T16:00", "ira", "Где хранятся резервные копии?", id="russian"),
    ],
    channel="other",
)


@pytest.fixture(scope="module")
def chat():
    return loaded([*FORTNIGHT, *OTHER])


def topics(chat, words, **options):
    return [hit["topic"] for hit in chat.search(words, **options)]


def test_a_hit_has_the_question_its_whole_answer_and_the_links(chat):
    hit, *others = chat.search("pdf of my notebooks")

    assert hit == {
        "channel": "help",
        "topic": "7",
        "title": "PDF export of my notebook: how?",
        "score": hit["score"],
        "url": "https://chat.example/7",
        "question": "PDF export of my notebook: how?",
        "answer": "File, then Export\nand pick PDF",
        "confirmed": True,
        "id": "7",
        "time": "2031-03-11T09:00:00Z",
        "asker": "omar",
        "status": "solved",
        "answer_ids": ["10", "11"],
        "answer_url": "https://chat.example/10",
        "answered_by": "mia",
        "excerpt": "PDF export of my notebook: how?",
        "messages": 6,
    }
    assert [each["topic"] for each in others] == ["4", "15"]
    assert hit["score"] > others[0]["score"] > others[1]["score"]


@pytest.mark.parametrize(
    ("words", "topic"),
    [
        ("wireless", "wifi"),
        ("пароль", "password"),
        ("contraseña", "password"),
        ("密码", "password"),
        ("打印机", "printer"),
        ("резервная копия", "russian"),
        ("pasword", "password"),
        ("резревные", "russian"),
        ("KRAKOW", "accents"),
        ("lodzi", "accents"),
        ("cafe\u0301", "accents"),
        ('"won\'t build"', "log"),
        ("“wont build”", "log"),
        ("E_LINK: symbol not found", "log"),
        ("module399", "log"),
    ],
)
def test_a_topic_is_found_by_meaning_and_however_its_words_are_typed(chat, words, topic):
    assert topics(chat, words)[0] == topic


def test_a_quoted_phrase_must_be_there_and_within_one_message(chat):
    assert topics(chat, "symbol not found")[:2] in (["log", "scrambled"], ["scrambled", "log"])
    assert topics(chat, '"symbol not found"') == ["log"]
    assert topics(chat, '"then export and pick"') == []


@pytest.mark.parametrize("words", ["", " ?! ", "xyzzyplugh", "how do I xyzzyplugh", '""'])
def test_what_is_not_there_is_not_found(chat, words):
    assert chat.search(words) == []


@given(
    st.lists(st.sampled_from([*'"“*(-:\\\x00\ud83d \u0301İ½の中ก한_', "AND", "pdf"])).map("".join)
)
def test_no_query_is_an_error(chat, words):
    assert len(chat.search(words, limit=2)) <= 2


def test_hits_can_be_limited_to_the_answered_a_period_and_a_number(chat):
    assert topics(chat, "pdf", answered=True) == ["7", "4"]
    assert topics(chat, "pdf", since="3d") == ["15"]
    assert topics(chat, "pdf", until="2031-03-09") == ["4"]
    assert topics(chat, "pdf", limit=1) == ["7"]
    with pytest.raises(UnbraidError, match="1 or more"):
        chat.search("pdf", limit=0)


def test_a_request_late_in_a_long_topic_is_shown_with_its_own_answer():
    rows = [asks("01T09:00", "ana", "Which antenna is best?")]
    rows += [says("01T09:01", f"user{n}", f"mine is number {n}", n) for n in range(30)]
    rows += [asks("01T10:00", "raj", "Where is the firmware?", parent=30)]
    [hit] = loaded(records([*rows, answers("01T10:01", "lee", "On the site", 31)])).search(
        "firmware"
    )

    assert (hit["topic"], hit["id"], hit["answer"]) == ("0", "31", "On the site")
    assert hit["title"] == "Where is the firmware?"


def test_a_hit_is_headed_by_its_own_request_and_shows_no_asides():
    rows = [
        asks("01T09:00", "ana", "Can I sort a notebook by the date of a page?"),
        asks("01T09:01", "raj", "Where is the trash?", parent=0),
        answers("01T09:02", "lee", "At the bottom of the sidebar", 1),
        answers("01T09:03", "ben", "same here, it seems to be gone", 1),
        answers("01T09:04", "lee", "@yu no, that needs a plan", 2, mentions=["yu"]),
    ]
    [hit] = loaded(records(rows)).search("trash")

    assert (hit["title"], hit["answer"]) == ("Where is the trash?", "At the bottom of the sidebar")


def test_the_command_gives_the_same_hits_and_a_list_for_people(run, chat):
    saved = jsonl([*FORTNIGHT, *OTHER])
    lines = run("search", "pdf", "-", input=saved).stdout.splitlines()
    listed = run("search", "pdf", "-", "--to", "table", "--limit", 1, input=saved).stdout

    assert list(map(json.loads, lines)) == chat.search("pdf")
    assert listed.splitlines()[:5] == [
        " 1. PDF export of my notebook: how?",
        "    help · 2031-03-11 · omar · answered by mia, confirmed",
        "    Q: PDF export of my notebook: how?",
        "    A: File, then Export and pick PDF",
        "    https://chat.example/7",
    ]


def test_chat_text_cannot_control_the_terminal(run):
    listed = run("search", "wifi", "-", "--to", "table", "--limit", 99, input=jsonl(hostile_chat()))

    assert "wifi drops" in listed.stdout and not set(listed.stdout) & set(ACTIVE)
