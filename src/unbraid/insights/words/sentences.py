"""A sentence vector for a text and its answer. Each takes some milliseconds, so they are cached.

The cache never changes a result. An archive stores part of it, and fills it when it is read.
"""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unbraid.core.progress import Progress, silent
from unbraid.core.scores import Floats
from unbraid.insights.words.encoder import WIDTH, bundled_encoder
from unbraid.insights.words.meaning import unit_rows

ENCODED_FOR_A_REPORT, ENCODED_FOR_AN_FAQ = 1500, 10_000
"""More requests than this are compared by word vectors, since sentence vectors would take long."""

_TOKENS, _TOKENS_BEFORE_AN_ANSWER = 94, 56
_BATCH = 12

_KEY = 16
_MOST_CACHED = 20_000

_cache: OrderedDict[bytes, bytes] = OrderedDict()
_lock = threading.Lock()


class Gist(NamedTuple):
    """The start of a text and of its answer, without names, links and emoji."""

    text: str
    answer: str = ""

    def tokens(self) -> list[int]:
        """Return as much as the encoder reads. A long text leaves room for its answer."""
        subwords = bundled_encoder().subwords
        answer = subwords.of(self.answer, _TOKENS)
        text = subwords.of(self.text, max(_TOKENS_BEFORE_AN_ANSWER, _TOKENS - len(answer)))
        return (text + answer)[:_TOKENS]


def sentence_vectors(gists: Sequence[Gist], progress: Progress = silent) -> Floats:
    """Return a row of length one for each."""
    keys = list(map(_key, gists))
    found = {key: vector for key in keys if (vector := _cache.get(key))}
    new = list({k: gist for k, gist in zip(keys, gists, strict=True) if k not in found}.items())
    for start in range(0, len(new), _BATCH):
        progress("Encoding requests", start, len(new))
        batch = new[start : start + _BATCH]
        vectors = bundled_encoder().encode([gist.tokens() for _, gist in batch])
        codes = (vectors * (127 / abs(vectors).max(axis=1, keepdims=True))).round().astype(np.int8)
        for (key, _), row in zip(batch, codes, strict=True):
            found[key] = row.tobytes()
            cache_packed(key + found[key])
    codes = np.frombuffer(b"".join(map(found.__getitem__, keys)), np.int8)
    return unit_rows(codes.reshape(-1, WIDTH).astype(np.float32))


def packed_if_cached(gists: Sequence[Gist]) -> bytes:
    """Return the vectors that are at hand, each after a hash of its texts."""
    return b"".join(key + vector for key in map(_key, gists) if (vector := _cache.get(key)))


def cache_packed(packed: bytes) -> None:
    """Take in what `packed_if_cached` gave, in this process or another."""
    with _lock:
        for at in range(0, len(packed), _KEY + WIDTH):
            key = packed[at : at + _KEY]
            _cache[key] = packed[at + _KEY : at + _KEY + WIDTH]
            _cache.move_to_end(key)
        while len(_cache) > _MOST_CACHED:
            _cache.popitem(last=False)


def _key(gist: Gist) -> bytes:
    return hashlib.blake2b("\0".join(gist).encode(errors="replace"), digest_size=_KEY).digest()
