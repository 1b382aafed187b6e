"""A default model's folder. Its words are in the weights file, one to a line, as UTF-8 bytes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from unbraid.scorers.default.features.extractor import MOST_LOOKAHEAD, feature_names
from unbraid.scorers.default.features.lexicon import SPECIAL, Lexicon
from unbraid.scorers.default.network import Sizes
from unbraid.scorers.default.scorer import DefaultScorer
from unbraid.scorers.folder import CONFIG, WEIGHTS, damaged, read_weights, save_model

_Count = Annotated[int, msgspec.Meta(ge=0)]
_HALF_PRECISION = ("words", "topics")


def sizes_of(weights: Mapping[str, Any]) -> Sizes:
    """Return the widths that a network's weights have."""
    return Sizes(weights["words"].shape[1], len(weights["parent"]), *weights["second"].shape)


def save(scorer: DefaultScorer, folder: Path, training: Mapping[str, Any]) -> None:
    """Write a model, with a note of how it was trained."""
    config = {
        "reach_back": scorer.reach_back,
        "lookahead": scorer.lookahead,
        "sizes": sizes_of(scorer.weights)._asdict(),
        "common_words": len(scorer.lexicon.common),
        "training": training,
        "features": scorer.features,
    }
    arrays: dict[str, Any] = dict(scorer.weights)
    arrays |= {name: arrays[name].astype(np.float16) for name in _HALF_PRECISION}
    spelled = "\n".join(scorer.lexicon.words).encode("utf-8", "replace")
    save_model(folder, "default", config, arrays | {"lexicon": np.frombuffer(spelled, np.uint8)})


class _Config(msgspec.Struct):
    sizes: dict[str, _Count]
    lookahead: Annotated[int, msgspec.Meta(ge=0, le=MOST_LOOKAHEAD)]
    common_words: _Count
    features: dict[str, list[str]]


def load(folder: Path, config: Mapping[str, Any]) -> DefaultScorer:
    """Read a model. It takes the features that it names, so adding one breaks no old folder."""
    arrays = read_weights(folder)
    try:
        stored = msgspec.convert(config, _Config)
        sizes = Sizes(**stored.sizes)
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
    lexicon = Lexicon(words, weights["rarity"], stored.common_words)
    return DefaultScorer(lexicon, weights, stored.lookahead, stored.features)
