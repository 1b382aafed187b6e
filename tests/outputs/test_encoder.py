import numpy as np
import pytest

from unbraid.insights.words.encoder import bundled_encoder
from unbraid.insights.words.sentences import Gist, sentence_vectors
from unbraid.insights.words.subwords import UNKNOWN, Subwords

UNRELATED = "Which antenna has the longest range?"


def test_a_word_is_cut_into_its_likeliest_tokens():
    tokens = ["<s>", "</s>", "<unk>", "▁re", "▁res", "set", "et", "▁", "'"]
    subwords = Subwords(tokens, [0, 0, 0, -2, -1, -2, -9, -1, -1])

    assert subwords.of("RESET ’ж", 9) == [3, 5, 7, 8, UNKNOWN]
    assert subwords.of("reset " * 99, 3) == [3, 5, 3]
    assert subwords.of(" \n", 9) == []


def test_a_vector_is_that_of_the_published_model():
    # The first numbers of what the published model gives under PyTorch, before any rounding.
    published = [0.008, -0.01, -0.008, 0.014, 0.013, 0.039, 0.022, 0.025]
    encoder = bundled_encoder()
    [vector] = encoder.encode([encoder.subwords.of("How do I reset my password?", 99)])

    assert vector[:8] == pytest.approx(published, abs=0.015)


@pytest.mark.parametrize(
    "alike",
    [
        "I can't log in and need new credentials",
        "¿Cómo cambio la contraseña?",
        "Как сбросить пароль?",
        "パスワードを再設定する方法",
    ],
)
def test_texts_of_like_meaning_lie_close_in_any_language(alike):
    asked, *others = sentence_vectors(
        [*map(Gist, ["How do I reset my password?", alike, UNRELATED])]
    )

    assert asked @ others[0] > asked @ others[1] + 0.1


def test_a_vector_does_not_depend_on_the_texts_beside_it():
    encoder = bundled_encoder()
    texts = [encoder.subwords.of(each, 126) for each in ("", UNRELATED, "\ud83d x" * 500)]

    assert np.allclose(encoder.encode(texts), [encoder.encode([t])[0] for t in texts], atol=1e-5)


def test_a_long_request_leaves_room_for_its_answer():
    assert Gist("why " * 500, "reboot").tokens() != Gist("why " * 500, "upgrade").tokens()
