"""The words that a model knows, and the numbers that stand for any token."""

import struct
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Floats, Indexes
from unbraid.scorers.default.features.meanings import Meanings
from unbraid.scorers.text.mentions import NAME, key_of

EMPTY = "<empty>"
SPECIAL = (EMPTY, NAME, "<word>", "<number>", "<code>", "<link>", "<mark>")
"""The first words of every lexicon. The last five stand for unknown tokens, by their shape."""

CUES = {
    "question_mark": "? ¿",
    "exclamation_mark": "!",
    "question_word": "how what why where which who when",
    "anyone": "anyone anybody someone somebody any1 guys alguien alguém jemand quelqu",
    "greeting": "hi hello hey hiya morning hola olá oi hallo bonjour salut привет 你好",
    "thanks": "thanks thank thx ty thanx cheers gracias obrigado danke merci grazie спасибо 谢谢",
    "yes": "yes yeah yep yup ya sure ok okay k sí sim ja oui да",
    "no": "no nope nah não nein non нет",
    "first_person": "i my me im",
    "second_person": "you your u ur",
    "pronoun": "it that this they them those there",
    "laughter": "lol haha hehe heh lmao :) ;) :-) 😂 🙂 😄 😀 😅 👍",
    "link": "<link>",
    "unknown": "<word> <code>",
}
_CUE_BITS = {word: 1 << bit for bit, words in enumerate(CUES.values()) for word in words.split()}
_STEM = 5
_CACHED = 100_000
_pack = struct.Struct("=4i").pack


class Tokens(NamedTuple):
    """The tokens of several messages, one after another. Each message has at least one.

    Attributes:
        words: Positions in the lexicon.
        stems: Equal for tokens that start alike; 0 for one that says nothing of the topic.
        cues: A bit for each of `CUES`.
        meanings: Rows of the frozen vectors; 0 if the lexicon has none.
        counts: Shape (messages,).
    """

    words: Indexes
    stems: Indexes
    cues: Indexes
    meanings: Indexes
    counts: Indexes


class Lexicon:
    """Word statistics, frozen in a model.

    Args:
        words: `SPECIAL`, then the others, commonest first. Fewer than 65,536.
        rarity: Each word's inverse document frequency; 0 if it is too common to show a topic.
        common: How many of the words are so usual that they are seldom meant as a name.
        meanings: None in a model that gives only links.
    """

    def __init__(
        self, words: Sequence[str], rarity: Floats, common: int, meanings: Meanings | None = None
    ) -> None:
        self.words, self.rarity, self.meanings = words, rarity, meanings
        self.known = {word: position for position, word in enumerate(words)}
        self.common = frozenset(words[:common])
        self._codes = _Codes(self.known, rarity > 0, meanings)

    def encode(self, messages: Sequence[list[str]]) -> Tokens:
        """Turn each message's tokens, of which it has at least one, into numbers."""
        if len(self._codes) > _CACHED:
            self._codes.clear()
        counts = np.fromiter(map(len, messages), np.int64, len(messages))
        packed = b"".join(map(self._codes.__getitem__, chain.from_iterable(messages)))
        words, stems, cues, meanings = (
            np.frombuffer(packed, np.int32).reshape(-1, 4).T.astype(np.int64, order="C")
        )
        return Tokens(words, stems, cues, meanings, counts)


class _Codes(dict[str, bytes]):
    """Each token's four numbers of `Tokens`, packed so that a token costs one look-up."""

    def __init__(
        self, known: dict[str, int], topical: NDArray[np.bool_], meanings: Meanings | None
    ) -> None:
        self._known, self._topical, self._meanings = known, topical.tobytes(), meanings

    def __missing__(self, token: str) -> bytes:
        if (position := self._known.get(word := token)) is None:
            position = self._known[word := _shape(token)]
        stem = key_of(token[:_STEM] if token.isalpha() else token) if self._topical[position] else 0
        cues = _CUE_BITS.get(token, 0) | _CUE_BITS.get(word, 0)
        meaning = self._meanings.row_of(token) if self._meanings else 0
        code = self[token] = _pack(position, stem, cues, meaning)
        return code


def _shape(token: str) -> str:
    if "://" in token:
        return "<link>"
    if token.isdigit():
        return "<number>"
    if not (token[0].isalnum() or token[0] == "_"):
        return "<mark>"
    return "<code>" if token.isascii() and not token.isalpha() else "<word>"
