"""A default model's folder. Its words are in the weights file, one to a line, as UTF-8 bytes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from unbraid.core.thresholds import Threshold, Thresholds
from unbraid.scorers.default.features.extractor import MOST_LOOKAHEAD, feature_names
from unbraid.scorers.default.features.lexicon import SPECIAL, Lexicon
from unbraid.scorers.default.features.meanings import Meanings
from unbraid.scorers.default.migration import migrated_config, migrated_weights
from unbraid.scorers.default.scorer import Decoding, DefaultScorer
from unbraid.scorers.default.shapes import Sizes
from unbraid.scorers.folder import CONFIG, WEIGHTS, damaged, read_weights, save_model

_Count = Annotated[int, msgspec.Meta(ge=0)]
_MEANING_ARRAYS = {"keys": np.uint32, "codes": np.uint8, "scales": np.float16}
_HALF_PRECISION = ("words", "topics")


def save(scorer: DefaultScorer, folder: Path, training: Mapping[str, Any]) -> None:
    """Write a model, with a note of how it was trained."""
    config = {
        **scorer.decoding._asdict(),
        "thresholds": scorer.thresholds._asdict(),
        "lookahead": scorer.lookahead,
        "sizes": Sizes.of(scorer.weights)._asdict(),
        "common_words": len(scorer.lexicon.common),
        "training": training,
        "features": scorer.features,
    }
    arrays: dict[str, Any] = dict(scorer.weights)
    arrays |= {name: arrays[name].astype(np.float16) for name in _HALF_PRECISION}
    if meanings := scorer.lexicon.meanings:
        arrays |= {f"meaning_{name}": getattr(meanings, name) for name in _MEANING_ARRAYS}
    spelled = "\n".join(scorer.lexicon.words).encode("utf-8", "replace")
    save_model(folder, "default", config, arrays | {"lexicon": np.frombuffer(spelled, np.uint8)})


class _Config(msgspec.Struct):
    sizes: dict[str, _Count]
    lookahead: Annotated[int, msgspec.Meta(ge=0, le=MOST_LOOKAHEAD)]
    common_words: _Count
    features: dict[str, list[str]]
    decoder: Literal["greedy", "thread-mass"]
    topic_threshold: Threshold
    thresholds: dict[str, float]
    reach_back: Annotated[int, msgspec.Meta(ge=1, le=100_000)]


def load(folder: Path, config: Mapping[str, Any]) -> DefaultScorer:
    """Read a model. It takes the features that it names, so adding one breaks no old folder."""
    arrays = migrated_weights(read_weights(folder))
    try:
        stored = msgspec.convert(migrated_config(config), _Config)
        sizes = Sizes(**stored.sizes)
        thresholds = msgspec.convert(Thresholds(**stored.thresholds), Thresholds)
        for kind, known in feature_names().items():
            if unknown := [name for name in stored.features[kind] if name not in known]:
                raise ValueError(f"this unbraid lacks its {kind} feature {unknown[0]}")
    except (KeyError, TypeError, ValueError, msgspec.ValidationError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise damaged(folder / CONFIG, reason) from error
    spelled = arrays["lexicon"].tobytes() if "lexicon" in arrays else b""
    words = spelled.decode("utf-8", "replace").split("\n")
    if tuple(words[: len(SPECIAL)]) != SPECIAL or len(words) > 0xFFFF:
        raise damaged(folder / WEIGHTS, "its lexicon is missing or garbled")
    weights = {}
    for name, shape in sizes.shapes(len(words), stored.features).items():
        if name not in arrays or arrays[name].shape != shape:
            raise damaged(folder / WEIGHTS, f"it has no weight {name} of the shape {shape}")
        weights[name] = arrays[name].astype(np.float32)
        if not np.isfinite(weights[name]).all():
            raise damaged(folder / WEIGHTS, f"the weight {name} holds values that are not numbers")
    meanings = _meanings(arrays, sizes.meaning, folder) if sizes.head else None
    lexicon = Lexicon(words, weights["rarity"], stored.common_words, meanings)
    decoding = Decoding(stored.decoder, stored.topic_threshold, thresholds, stored.reach_back)
    return DefaultScorer(lexicon, weights, stored.lookahead, stored.features, decoding)


def _meanings(arrays: Mapping[str, Any], width: int, folder: Path) -> Meanings:
    found = [arrays.get(f"meaning_{name}", np.zeros(0)) for name in _MEANING_ARRAYS]
    rows = found[0].size
    is_whole = rows and [each.shape for each in found] == [(rows,), (rows, width / 2), (rows,)]
    if not is_whole or [each.dtype for each in found] != list(_MEANING_ARRAYS.values()):
        raise damaged(folder / WEIGHTS, "its multilingual vectors are missing or garbled")
    return Meanings(*found)
