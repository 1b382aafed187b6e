"""Starting a network from an earlier model's weights, though there are more features now."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.scores import Floats
from unbraid.scorers.default import DefaultScorer
from unbraid.scorers.default.features.extractor import FeatureNames
from unbraid.scorers.default.shapes import Sizes


def with_features(start: DefaultScorer, features: FeatureNames) -> dict[str, Floats]:
    """Return a model's weights for more features. A new one gets zeros, so it changes nothing."""
    weights, width = dict(start.weights), Sizes.of(start.weights).message
    # Each matrix with the kind of features that it reads, and the row at which they begin.
    readers = {
        "message": ("message", 0),
        "pair": ("pair", 0),
        "child": ("later", width),
        "head": ("later", width),
    }
    for name, (kind, first) in readers.items():
        if name in weights:
            weights[name] = _with_rows(weights[name], first, start.features[kind], features[kind])
    return weights


def _with_rows(matrix: Floats, first: int, old: Sequence[str], new: Sequence[str]) -> Floats:
    stop = first + len(old)
    known, blank = dict(zip(old, matrix[first:stop], strict=True)), np.zeros_like(matrix[0])
    return np.vstack([matrix[:first], *(known.get(name, blank) for name in new), matrix[stop:]])
