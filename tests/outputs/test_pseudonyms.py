import pickle
import re

import pytest
from made_up import CHAT, loaded, records, result_of, row, written


def test_no_name_is_left_and_no_link_changes(result):
    hidden = result.pseudonymized()

    assert not re.search(r"\b(ana|raj|lee|mia|yuki|ben|tomas|example)\b", written(hidden, "jsonl"))
    assert written(hidden, "graph") == written(result, "graph")
    reply = hidden.records[2]
    assert (reply.speaker, reply.text) == ("person3", "person1: which card?")
    assert reply.mentions == ("person1",)
    assert result.records[2].speaker == "lee"


def test_a_person_has_one_pseudonym_in_every_channel():
    result = loaded(records(CHAT) + records([row("Lee", "hi")], channel="dev")).pseudonymized()

    assert result.records[-1].speaker == result.records[2].speaker


def test_ids_tell_people_apart_and_are_replaced_too():
    result = result_of(
        row("Sam", "a", speaker_id="U1"),
        row("Sam", "b", speaker_id="U2"),
        row("Sam Roe", "c", speaker_id="U1"),
        row("ci", "d", speaker_id="B1", bot=True),
    ).pseudonymized()

    assert [record.speaker for record in result] == ["person1", "person2", "person1", "bot1"]
    assert all(record.speaker_id == record.speaker for record in result)


def test_someone_mentioned_who_never_speaks_is_replaced():
    (record,) = result_of(row("ana", "ask @Kofi Obi", mentions=["Kofi Obi"])).pseudonymized()

    assert (record.text, record.mentions) == ("ask @person2", ("person2",))


@pytest.mark.parametrize(
    ("name", "text", "addressed", "expected"),
    [
        ("ana", "ANA's banana, says @ana.", False, "person1's banana, says @person1."),
        ("[lee]_2", "ask [lee]_2 or [lee]_23", False, "ask person1 or [person1]_23"),
        ("Ana Silva", "Ana Silva, ana, Silva", False, "person1, person1, person1"),
        ("Will Stone", "I will move the stone", False, "I will move the stone"),
        ("Will Stone", "Will, I will", True, "person1, I will"),
        ("Will Stone", "thanks Will", True, "thanks person1"),
        ("help", "help: I need help", True, "person1: I need help"),
        ("marguerite_77", "margu: try this", True, "person1: try this"),
        ("marguerite_77", "marguerite_7: hi", True, "person1: hi"),
        ("marguerite_77", "thanks marguerite", True, "thanks person1"),
        ("marguerite_77", "marguerite: hi", False, "person1: hi"),
        ("Bo", "thanks Bo, that worked", False, "thanks person1, that worked"),
        ("it", "it works", False, "it works"),
        ("İpek", "ask İpek or İPEK", False, "ask person1 or person1"),
        ("wifi_99", "my wifi drops", False, "my wifi drops"),
        ("marguerite", "margeurite, hi", True, "person1, hi"),
        ("はるか", "@here @haruka_jp it is cobalt", True, "@here @person1 it is cobalt"),
        ("田中", "これは田中さんのです", False, "これはperson1さんのです"),
        ("田中 Ken", "@田中 Ken hi", True, "@person1 hi"),
        ("+1 555 0100", "ring +1 555 0100 at 1", False, "ring person1 at 1"),
        ("田中 太郎", "さっき田中さんが直しました", False, "さっきperson1さんが直しました"),
        ("田中 太郎", "田中太郎と太郎", False, "person1とperson1"),
        ("田中太郎", "田中さんは田んぼの中", False, "person1さんは田んぼの中"),
        ("林 太郎", "林さんは森林にいる", False, "person1さんは森林にいる"),
        ("王小明", "问小明或者王老师", False, "问person1或者person1老师"),
        ("김민준", "어제 김민준님이 고쳤어요", False, "어제 person1님이 고쳤어요"),
        ("김민준", "민준아 김치 먹자", False, "person1아 김치 먹자"),
        ("Tom", "Tom님이 고쳤어요", False, "person1님이 고쳤어요"),
        ("राहुल शर्मा", "कल राहुल ने ठीक किया था", False, "कल person1 ने ठीक किया था"),
        ("राहुल शर्मा", "शर्मा जी, राह देखो", False, "person1 जी, राह देखो"),
        ("أحمد منصور", "اسأل منصور", False, "اسأل person1"),
        ("Анна Петрова", "спроси у Анны или Петровой", False, "спроси у person1 или person1"),
        ("Tom_Baker", "I think Tom Baker broke it", False, "I think person1 broke it"),
        ("Seán O'Brien", "ask O’Brien or obrien", False, "ask person1 or person1"),
        ("TomBaker", "Tom, tom-baker and a baker", False, "person1, person1 and a baker"),
        ("tom.baker", "ask Baker or tombaker", False, "ask person1 or person1"),
        ("José Núñez", "I think Jose Nunez broke it", False, "I think person1 broke it"),
        ("Jose Nunez", "ask Jose\u0301 or NÚÑEZ", False, "ask person1 or person1"),
        ("Jörg Müller", "Joerg Mueller, Mueller", False, "person1, person1"),
        ("Łukasz", "ask lukasz or Ｌｕｋａｓｚ", False, "ask person1 or person1"),
        ("Li Wei", "I think Li broke it", False, "I think person1 broke it"),
        ("Li Wei", "close the li tag", False, "close the li tag"),
        ("+44 7700 900123", "I think +447700900123 broke it", False, "I think person1 broke it"),
        ("+44 7700 900123", "07700-900123, not 07700 900124", False, "person1, not [phone]"),
        ("+44 7700 900123", "@447700900123 hi", False, "@person1 hi"),
        ("kestrel42 | Dev", "ask kestrel42, a dev", False, "ask person1, a dev"),
        ("[mod] kestrel42", "so kestrel says", False, "so person1 says"),
        ("🦊 mira (she/her)", "so mira says she did", False, "so person1 says she did"),
        ("xX_darkwolf_Xx", "ask darkwolf or DarkWolf", False, "ask person1 or person1"),
        ("Tom Baker", "Tom123 or tombaker99", False, "person1 or person1"),
        ("Tom Baker", "/Tom%20Baker?q=tom+baker", False, "/person1?q=person1"),
        ("José Núñez", "/u/Jos%C3%A9%20N%C3%BA%C3%B1ez", False, "/u/person1"),
        ("Tom Baker", "`su tom`, `id tom|grep x`", True, "`su person1`, `id person1|grep x`"),
        ("Tom Baker", "see tom-notes.txt", True, "see person1-notes.txt"),
        ("marguerite|away", "marguerite|awy: hi", True, "person1: hi"),
        ("new_user", "add a new user", False, "add a new user"),
        ("person2", "person2 or zed?", False, "person1 or person2?"),
    ],
)
def test_names_in_text_are_replaced(name, text, addressed, expected):
    result = result_of(row(name, "hi"), row("zed", text, mentions=[name] * addressed))

    assert result.pseudonymized().records[1].text == expected


def hidden_text(text):
    return result_of(row("zed", text)).pseudonymized().records[0].text


@pytest.mark.parametrize(
    "address",
    ["g.holm+x@mail.example.org", "jörg@example.de", "a%40example.org", "a [at] example [dot] org"],
)
def test_anybodys_address_is_removed(address):
    assert (
        hidden_text(f"to '{address}'. メールは{address}です") == "to '[email]'. メールは[email]です"
    )


@pytest.mark.parametrize(
    "number",
    "+44 7700 900123|+14155550132|(415) 555-0132|415.555.0132|4155550132|555-0132|030/1234567"
    "|06 12 34 56 78|612 345 678|090-1234-5678|+49 (0)30 123456|0044 7700 900123".split("|"),
)
def test_anybodys_phone_number_is_removed(number):
    assert hidden_text(f"she is on {number}.") == "she is on [phone]."


@pytest.mark.parametrize(
    "text",
    "2031-03-01 09:00|192.168.100.200|5.15.0-1034|at 1930000000|869.525000|/issues/2147483647"
    "|1024-65535|143.0.3650.139|18650 21700|500-1000"
    "|1 000 000 000|git@example.org:a/b|icon@2x.png|left-pad@1.3.0|1 2 3 4 5 6 7 8 9".split("|"),
)
def test_other_numbers_and_at_signs_stay(text):
    assert hidden_text(text) == text


@pytest.mark.parametrize(
    ("id_", "text", "expected"),
    [
        ("U123ABC", "<@U123ABC>, U123ABC, <@U9|kofi>", "<@person1>, person1, <@[removed]>"),
        ("81234567890123456", "<@!81234567890123456>", "<@person1>"),
        ("@tbk:example.org", "@tbk:example.org, or tbk", "person1, or person1"),
        ("user5550123", "tg://user?id=5550123", "tg://user?id=person1"),
        ("404", "error 404", "error 404"),
    ],
)
def test_a_speakers_id_leaves_the_text(id_, text, expected):
    result = result_of(row("Tom Baker", "hi", speaker_id=id_), row("zed", text))

    assert result.pseudonymized().records[1].text == expected


def test_a_word_of_a_nickname_stays_if_people_use_it_for_a_thing():
    result = result_of(row("kernel_77", "my kernel"), row("zed", "the kernel, kernel logs"))

    assert result.pseudonymized().records[1].text == "the kernel, kernel logs"


def test_a_chat_that_is_named_after_a_person_is_renamed():
    names = ("Greta Holm", "greta.holm", "dev")
    chat = [each for name in names for each in records([row("Greta Holm", "hi")], channel=name)]

    hidden = loaded(chat).pseudonymized()

    assert [record.channel for record in hidden] == ["person1", "person1~2", "dev"]


def test_a_category_that_is_named_after_a_person_is_renamed():
    hidden = result_of(row("Greta Holm", "hi", channel_category="Ask Greta")).pseudonymized()

    assert hidden.records[0].channel_category == "Ask person1"


def test_names_that_differ_by_an_accent_stay_two_people():
    hidden = result_of(row("José", "a"), row("Jose", "b"), row("zed", "Jose, José")).pseudonymized()

    assert hidden.records[2].text == "person2, person1"


def test_a_derived_result_can_be_pickled_and_carries_no_real_name(result):
    for derived in (result.confident(0.5), result.pseudonymized()):
        assert pickle.loads(pickle.dumps(derived)).records == derived.records

    assert b"yuki" not in pickle.dumps(result.pseudonymized())
