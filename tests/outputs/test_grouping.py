import random
import sys

import numpy as np
import pytest
from made_up import jsonl, loaded, records
from support_chat import asks

from unbraid import UnbraidError
from unbraid.insights.words.embeddings import Embeddings
from unbraid.insights.words.grouping import group
from unbraid.insights.words.key_words import Rarity
from unbraid.insights.words.likeness import TermsAndMeaning
from unbraid.insights.words.sentences import Gist
from unbraid.insights.words.terms import terms_of


def chat_of(texts, **fields):
    return records([asks("01T09:00", f"user{n}", text, **fields) for n, text in enumerate(texts)])


def by_words(texts):
    return TermsAndMeaning(list(map(Gist, texts)), Rarity(map(terms_of, texts)))


def groups(chat, **options):
    repeated = loaded(chat).report(**options)["repeated"]
    return [([each["id"] for each in r["requests"]], r["key_words"]) for r in repeated]


@pytest.mark.parametrize(
    ("one", "other", "unrelated", "word"),
    [
        (
            "Hi all, does anyone know how to reset my password?",
            "I forgot my password. Is resetting it possible?",
            "Hi all, does anyone know how to export my notes?",
            "password",
        ),
        (
            "Всем привет! Подскажите, пожалуйста, как сбросить пароль администратора?",
            "Забыл пароли администраторов, можно их сбросить?",
            "Всем привет! Подскажите, пожалуйста, как настроить прокси?",
            "пароль",
        ),
        (
            "パスワードを再設定する方法を教えてください",
            "パスワードの再設定はどこでできますか？",
            "ファイルを削除する方法を教えてください",
            "再設定",
        ),
        ("请问怎么重置密码？", "重置密码的按钮在哪里", "请问怎么删除文件？", "重置密码"),
        ("비밀번호를 초기화하려면?", "비밀번호 초기화 방법", "파일을 삭제하려면?", "비밀번호를"),
        (
            "Hola, ¿cómo cambio la contraseña del correo?",
            "no puedo cambiar mi contrasena de correo",
            "Hola, ¿cómo borro la cuenta?",
            "contraseña",
        ),
    ],
)
def test_requests_about_one_thing_are_grouped_in_any_language(one, other, unrelated, word):
    [(ids, key_words)] = groups(chat_of([one, unrelated, other]))

    assert ids == ["0", "2"] and word in key_words


def test_a_paraphrase_is_grouped_although_it_shares_no_word():
    texts = [
        "I forgot my password, how do I get back in?",
        "Which antenna is best?",
        "Lost my login credentials, can the account be recovered?",
        "Where are the docs?",
    ]

    assert [ids for ids, _ in groups(chat_of(texts))] == [["0", "2"]]


def test_a_subject_that_fills_a_small_chat_is_still_one_group():
    details = "laptop phone tablet urgent forgot locked admin email safari firefox".split()
    chat = chat_of([*(f"{word}: how do I reset my password?" for word in details), "wifi drops"])

    assert [len(ids) for ids, _ in groups(chat)] == [10]


def test_names_links_emoji_and_pictures_are_not_the_subject():
    tail = " Ada Lovelace @grace.hopper https://example.org/a/desk Screen-Shot.png :man-bowing:"
    chat = chat_of(["printer jams" + tail, "wifi drops" + tail], mentions=["Ada Lovelace"])

    assert groups(chat) == []


def test_a_request_with_one_term_matches_only_the_same_wording():
    chat = chat_of(["Where are the docs?", "Are the docs wrong?", "where are the docs", "?", "?"])

    assert [ids for ids, _ in groups(chat)] == [["0", "2"]]


def test_one_person_asking_twice_in_a_day_is_not_a_repeat():
    rows = [asks(when, "ana", "wifi drops after suspend") for when in ("01T09:00", "01T10:00")]

    assert groups(records(rows)) == []
    assert len(groups(records([*rows, asks("04T09:00", "ana", "wifi drops after suspend")]))) == 1


def test_a_chain_of_likenesses_is_not_one_group():
    texts = [" ".join(f"t{n}" for n in range(start, start + 6)) for start in range(0, 60, 3)]

    assert max(map(len, group(by_words(texts), 0.23))) == 2


def test_the_pairs_compared_grow_with_the_requests_and_a_large_group_stays_whole():
    rng = random.Random(0)
    texts = ["how do I reset my wifi password"] * 600
    texts += ["wifi " + " ".join(f"t{rng.randrange(3000)}" for _ in range(5)) for _ in range(600)]
    vectors = by_words(texts)

    assert len(vectors.near_pairs(0.01)[0]) < 10 * len(texts)
    assert group(vectors, 0.3)[0] == list(range(600))


def test_dense_vectors_find_their_neighbours_without_all_pairs():
    rng = np.random.default_rng(0)
    matrix = np.tile(rng.normal(size=(700, 96)), (2, 1)) + rng.normal(0, 0.2, (1400, 96))
    vectors = Embeddings((matrix / np.linalg.norm(matrix, axis=1, keepdims=True)).astype("f"))

    assert len(vectors.near_pairs(0)[0]) < 50 * len(matrix)
    assert group(vectors, 0.8) == [[n, n + 700] for n in range(700)]


def test_a_sentence_transformers_model_takes_the_place_of_tf_idf(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"?": 0, "wifi": 1, "wireless": 2, "printer": 3}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    weights = np.array([[0, 0], [1, 0], [1, 0.1], [0, 1]], np.float32)
    SentenceTransformer(modules=[StaticEmbedding(tokenizer, weights)]).save(str(tmp_path))
    chat = chat_of(["wifi drops", "printer jams \ud83d", "no wireless"])

    assert groups(chat) == []
    assert [ids for ids, _ in groups(chat, embeddings=str(tmp_path))] == [["0", "2"]]
    assert groups(chat, embeddings=str(tmp_path), similarity=1) == []
    outcome = run("faq", "-", "--embeddings", tmp_path / "a" / "b", input=jsonl(chat))
    assert outcome.exit_code == 1 and "sentence-transformers model" in outcome.stderr


def test_embeddings_without_the_extra_give_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    with pytest.raises(UnbraidError, match=r"pip install .*\[embeddings\]"):
        groups(chat_of(["why?"]), embeddings="any")
