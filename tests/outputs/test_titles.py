import pytest

from unbraid import Message
from unbraid.insights.words.titles import LONGEST, heading_of, title_of


@pytest.mark.parametrize(
    ("texts", "title"),
    [
        (["Hi all! Quick question: how do I mount a disk?"], "How do I mount a disk?"),
        (["So far the new antenna picks up noise."], "So far the new antenna picks up noise"),
        (["[IMG_0042.jpg]", "the roof mount is finished"], "The roof mount is finished"),
        (["hello", "any ideas?", "my printer jams on card"], "My printer jams on card"),
        (["Sync stalls\nDEBUG:sync:sync queue stalls, state=3 queue=[]"], "Sync stalls"),
        (["Всем привет! Как сбросить пароль?"], "Как сбросить пароль?"),
        (["https://blog.example/move"], "https://blog.example/move"),
    ],
)
def test_a_title_is_what_a_topic_is_about_without_greetings_files_and_logs(texts, title):
    assert title_of([Message("ana", text) for text in texts]) == title


def test_a_question_that_refers_back_comes_with_what_it_refers_to():
    text = "I power the booster over USB. Is that enough?"

    assert heading_of(text) == text


def test_a_long_sentence_is_cut_between_words():
    title = heading_of("why does " + "the firmware update " * 20)

    assert len(title) <= LONGEST and title[:-1].split()[-1] in ("the", "firmware", "update")
