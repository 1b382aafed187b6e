"""The tutorial's community shows what the tutorial says, whatever a model's exact scores."""

import pytest
from click.testing import CliRunner

import unbraid
from unbraid.cli import main


@pytest.fixture(scope="module")
def fernpad(tmp_path_factory):
    export = tmp_path_factory.mktemp("tutorial") / "fernpad.zip"
    CliRunner().invoke(main, ["demo", "--export", str(export)], catch_exceptions=False)
    return unbraid.disentangle(unbraid.read(export, exclude_channel="moderators"))


def test_those_who_got_no_answer_are_waiting(fernpad):
    waiting = {each.asker for each in fernpad.questions(unanswered=True, since="7d")}

    assert {"Elif", "Greta", "Jonas", "Priya"} <= waiting and len(waiting) < 8


def test_the_search_finds_an_answer_in_other_words(fernpad):
    [hit] = fernpad.search("recover a note I removed", limit=1)

    assert "Trash" in hit["answer"]


def test_the_faq_opens_with_what_was_asked_most(fernpad):
    answers = " ".join(entry["answer"] for entry in fernpad.faq(min_asked=2)[:4])

    assert "PDF" in answers and "Unrestricted" in answers


def test_the_weeks_subjects_are_its_news(fernpad):
    titles = " ".join(each["title"] for each in fernpad.report(since="7d")["subjects"]).lower()

    assert "shared notebook" in titles and "conflict cop" in titles
