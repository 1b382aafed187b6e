"""Building a lexicon, and first word vectors, from the text of the training logs."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Floats
from unbraid.scorers.default.features.lexicon import SPECIAL, Lexicon
from unbraid.scorers.default.features.meanings import Meanings
from unbraid.scorers.text.tokens import tokenize

_COMMON = 2000
_FUNCTION_WORD = 0.02
"""A word in more than this share of messages says nothing of the topic."""


def learn_words(
    logs: Sequence[Sequence[Message]], size: int, width: int, meanings: Meanings | None
) -> tuple[Lexicon, Floats]:
    """Return a lexicon of up to `size` words, and a vector of `width` numbers for each."""
    texts: list[list[str]] = []
    in_messages: Counter[str] = Counter()
    in_logs: Counter[str] = Counter()
    as_name: Counter[str] = Counter()
    for log in logs:
        own = [tokenize(message.text) for message in log if message.kind in SPOKEN]
        counts = Counter(token for text in own for token in set(text))
        names = {token for name in {m.speaker for m in log} for token in tokenize(name)[:1]}
        in_messages.update(counts)
        in_logs.update(counts.keys() - names)
        as_name.update(names)
        texts += own
    # A word of the language turns up in several logs, and mostly where nobody goes by it.
    least = min(3, math.ceil(len(logs) / 10))
    words = [
        word
        for word, count in in_messages.items()
        if count >= 3 and in_logs[word] >= max(least, 2 * as_name[word]) and "://" not in word
    ]
    words.sort(key=lambda word: (-in_logs[word], -in_messages[word], word))
    words = [*SPECIAL, *words][:size]
    share = np.array([max(in_messages[word], 1) / len(texts) for word in words])
    rarity = -np.log(np.maximum(share, 3 / max(len(texts), 30)))
    is_mark = np.array([not word[0].isalnum() for word in words])
    rarity[(share > _FUNCTION_WORD) | is_mark] = 0
    for shape in ("<word>", "<number>", "<code>", "<link>"):
        rarity[SPECIAL.index(shape)] = math.log(max(len(texts), 30) / 3)
    lexicon = Lexicon(words, rarity.astype(np.float32), min(_COMMON, len(words) // 4), meanings)
    return lexicon, _vectors(lexicon, [text for text in texts if text], width)


def widespread_words(logs: Sequence[Sequence[Message]]) -> list[str]:
    """Return the tokens that several logs use."""
    in_logs: Counter[str] = Counter()
    for log in logs:
        in_logs.update({token for m in log if m.kind in SPOKEN for token in tokenize(m.text)})
    return sorted(word for word, count in in_logs.items() if count >= 4 and "://" not in word)


def _vectors(lexicon: Lexicon, texts: list[list[str]], width: int) -> Floats:
    """Factorise the positive mutual information of words that share a message."""
    size = len(lexicon.words)
    if size <= 2 * width:
        return np.random.default_rng(0).normal(size=(size, width)).astype(np.float32)
    tokens = lexicon.encode(texts)
    owners = np.repeat(np.arange(len(texts)), tokens.counts)
    bags = sparse.csr_array(
        (np.ones(len(owners), np.float32), (owners, tokens.words)), (len(texts), size)
    )
    bags = bags.sign()
    together = (bags.T @ bags).tocoo()
    totals = together.sum(axis=1)
    smoothed = totals**0.75 / (totals**0.75).sum()
    information = np.log(together.data / totals[together.row] / smoothed[together.col])
    together.data = np.maximum(information, 0) * (together.row != together.col)
    together.eliminate_zeros()
    left, strengths, _ = svds(together.tocsr(), width, v0=np.ones(size, np.float32))
    vectors = left * np.sqrt(strengths)
    vectors -= vectors.mean(axis=0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return (vectors * math.sqrt(width)).astype(np.float32)
