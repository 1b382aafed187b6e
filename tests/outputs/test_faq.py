import pytest
from made_up import loaded, records
from support_chat import answers, asks, says

from unbraid.insights.report.repeats import Comparison
from unbraid.insights.words import embeddings


def faq_of(rows):
    return loaded(records(rows)).faq()


@pytest.mark.parametrize(
    "answer",
    [
        "maaaaaaybe https://example.org/guide",
        "https://example.org/guide",
        "IMG_0042.jpg",
        "[attachment]",
        "[repeater v1.8.bin] [notes.txt]",
        "scroll up",
        "hahaha lol",
    ],
)
def test_an_answer_that_says_nothing_makes_no_entry(answer):
    asked = asks("01T09:00", "ana", "Which antenna suits a loft?")

    assert faq_of([asked, answers("01T09:01", "lee", answer, 0)]) == []
    assert faq_of([asked, answers("01T09:01", "lee", "A short dipole", 0)])


def test_an_answer_is_the_messages_that_belong_to_it():
    [entry] = faq_of(
        [
            asks("01T09:00", "ana", "Hello! How do I save the key of a repeater?"),
            answers("01T09:01", "lee", "Open its console and print the key", 0),
            says("01T09:02", "lee", "https://example.org/keys", 1),
            says("01T09:03", "ben", "nice weather today", 0),
        ]
    )

    assert (entry["answer_ids"], entry["title"]) == (
        ["1", "2"],
        "How do I save the key of a repeater?",
    )


def test_what_many_people_ask_is_worth_more_than_what_one_asks_often():
    def entry(people):
        rows = []
        for day, name in zip(("01", "09", "17"), people, strict=True):
            rows.append(asks(f"{day}T09:00", name, "Why does the wifi drop on resume?"))
            rows.append(answers(f"{day}T09:01", "lee", "Use the newer driver", len(rows) - 1))
        [only] = faq_of(rows)
        return only

    one, many = entry(["ana"] * 3), entry(["ana", "raj", "mia"])

    assert (one["askers"], many["askers"], one["times_asked"]) == (1, 3, 3)
    assert many["worth"] > one["worth"]


def test_related_requests_raise_their_best_entry_and_stay_apart(monkeypatch):
    rows = []
    for name, question, answer in [
        ("ana", "Why does the wifi drop on resume?", "Use the newer driver"),
        ("raj", "Which antenna suits a loft?", "A short dipole"),
        ("mia", "How do I export a notebook?", "Choose Print in its menu"),
        ("ben", "Where is the backup key kept?", "In the settings folder"),
    ]:
        rows += [asks("01T09:00", name, question), answers("01T09:01", "lee", answer, len(rows))]
    apart, groups = faq_of(rows), Comparison.groups
    monkeypatch.setattr(
        Comparison,
        "groups",
        lambda self, strictness=1: groups(self) if strictness == 1 else [tuple(self.requests)],
    )

    best, *others = faq_of(rows)

    assert (best["id"], best["askers"]) == (apart[0]["id"], 1)
    assert best["worth"] > apart[0]["worth"]
    assert others == apart[1:] and len(others) == 3


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (
            ["Może nie jest to antena, ale co?", "Czy to może być antena? Nie jest dobrze"],
            ["antena"],
        ),
        (
            ["Est-ce que c'est pas le répéteur ?", "Mais c'est peut-être pas le répéteur, non ?"],
            ["répéteur"],
        ),
    ],
)
def test_key_words_are_no_stop_words_in_other_languages(texts, words):
    rows = [asks("01T09:00", "ana", texts[0]), says("01T09:01", "raj", texts[1], 0)]
    rows += [says("01T09:02", f"user{n}", texts[n % 2], 0) for n in range(6)]

    assert loaded(records(rows)).report()["topics"][0]["key_words"] == words


def test_an_english_model_is_not_given_a_language_that_it_has_to_spell_out(monkeypatch):
    from tokenizers import Tokenizer, models, pre_tokenizers

    letters = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
    tokens = ["?", "café", "wifi", *letters, *(f"##{each}" for each in letters)]
    tokenizer = Tokenizer(models.WordPiece({t: n for n, t in enumerate(tokens)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    model = type("Model", (), {"tokenizer": tokenizer})
    monkeypatch.setattr(embeddings, "load_encoder", lambda _: model)

    assert embeddings.can_read("café wifi", "english")
    assert not embeddings.can_read("как сбросить пароль", "english")
