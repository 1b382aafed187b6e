"""A default model's folder. Its words are in the weights file, one to a line, as UTF-8 bytes."""

from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from unbraid.scorers.default.features.extractor import MOST_LOOKAHEAD, feature_names
from unbraid.scorers.default.features.lexicon import SPECIAL, Lexicon
from unbraid.scorers.default.network import Sizes
from unbraid.scorers.default.scorer import DefaultScorer
from unbraid.scorers.folder import CONFIG, WEIGHTS, damaged, read_weights, save_model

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
        "features": feature_names(),
    }
    arrays: dict[str, Any] = dict(scorer.weights)
    arrays |= {name: arrays[name].astype(np.float16) for name in _HALF_PRECISION}
    spelled = "\n".join(scorer.lexicon.words).encode("utf-8", "replace")
    save_model(folder, "default", config, arrays | {"lexicon": np.frombuffer(spelled, np.uint8)})


def load(folder: Path, config: Mapping[str, Any]) -> DefaultScorer:
    """Read a model, and refuse by name whatever does not fit this version's features."""
    arrays = read_weights(folder)
    try:
        sizes, lookahead, common = (
            Sizes(**config["sizes"]),
            config["lookahead"],
            config["common_words"],
        )
        if any(type(number) is not int or number < 0 for number in (*sizes, lookahead, common)):
            raise ValueError("a size, the lookahead or common_words is not a whole number")
        if lookahead > MOST_LOOKAHEAD:
            raise ValueError(f"its lookahead is over {MOST_LOOKAHEAD}")
        for kind, names in feature_names().items():
            for stored, name in zip_longest(config["features"][kind], names):
                if stored != name:
                    raise ValueError(f"it has the {kind} feature {stored} where unbraid has {name}")
    except (KeyError, TypeError, ValueError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise damaged(folder / CONFIG, reason) from error
    spelled = arrays["lexicon"].tobytes() if "lexicon" in arrays else b""
    words = spelled.decode("utf-8", "replace").split("\n")
    if tuple(words[: len(SPECIAL)]) != SPECIAL or len(words) > 0xFFFF:
        raise damaged(folder / WEIGHTS, "its lexicon is missing or garbled")
    weights = {}
    for name, shape in sizes.shapes(len(words), feature_names()).items():
        if name not in arrays or arrays[name].shape != shape:
            raise damaged(folder / WEIGHTS, f"it has no weight {name} of the shape {shape}")
        weights[name] = arrays[name].astype(np.float32)
        if not np.isfinite(weights[name]).all():
            raise damaged(folder / WEIGHTS, f"the weight {name} holds values that are not numbers")
    return DefaultScorer(Lexicon(words, weights["rarity"], common), weights, lookahead)
