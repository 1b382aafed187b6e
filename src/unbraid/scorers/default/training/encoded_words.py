"""Making the frozen multilingual word vectors from a pretrained sentence encoder."""

import json
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from unbraid.core.errors import ModelError, require
from unbraid.core.progress import Progress
from unbraid.core.scores import Floats
from unbraid.scorers.default.features.meanings import Meanings
from unbraid.scorers.text.tokens import tokenize

MEANING_WIDTH = 80

_SPACED = ("LATIN", "CYRILLIC", "ARABIC", "GREEK", "HEBREW", "DEVANAGARI", "HANGUL")
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI")
_COMMON = -12
"""A piece of one or two letters is kept only if its log-probability is above this."""


def load_encoder(name: str) -> tuple[Any, Any]:
    """Return the tokenizer and the network of that name on the Hugging Face hub, or folder."""
    library = require("transformers", extra="train", purpose="A pretrained encoder")
    try:
        # Some are published in half precision, which is too coarse to train and slow on a CPU.
        network = library.AutoModel.from_pretrained(name).float()
        return library.AutoTokenizer.from_pretrained(name), network
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name}: cannot be loaded as an encoder ({error}). Give its name on the Hugging Face "
            "hub, or a folder."
        ) from error


def meanings_from(name: str, more_words: Iterable[str], progress: Progress) -> Meanings:
    """Encode each word beginning of a SentencePiece vocabulary, and some more words, on its own."""
    tokenizer, encoder = load_encoder(name)
    vocabulary = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    if vocabulary["type"] != "Unigram":
        raise ModelError(f"{name}: has no SentencePiece vocabulary. Name a multilingual encoder.")
    pieces = (_word_beginning(piece, score) for piece, score in vocabulary["vocab"])
    words = list(dict.fromkeys([*filter(None, pieces), *more_words]))
    encoded = tokenizer(words)["input_ids"]
    lengths = np.array([len(ids) for ids in encoded])
    vectors = np.zeros((len(words), encoder.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for some in np.array_split(rows, len(rows) // 256 + 1):
                states = encoder(torch.tensor([encoded[row] for row in some])).last_hidden_state
                vectors[some] = states.mean(1).numpy()
            progress("Encoding words", int((lengths <= length).sum()), len(words))
    return Meanings.of(words, reduced(vectors, MEANING_WIDTH))


def _word_beginning(piece: str, score: float) -> str | None:
    word = piece.lstrip("▁").lower()
    if tokenize(word) != [word]:
        return None
    script = unicodedata.name(word[0], "?").split()[0]
    is_telling = len(word) > 2 or score > _COMMON or script == "HANGUL"
    is_wanted = script in _UNSPACED or (script in _SPACED and piece[0] == "▁" and is_telling)
    return word if is_wanted else None


def reduced(vectors: Floats, width: int) -> Floats:
    """Keep the strongest components, and rotate them so that four bits suit every column."""
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width)))
    kept = centred @ (axes[:, -width:] / variances[-width:] ** 0.25 @ rotation).astype(np.float32)
    return kept / kept.std()
