"""The size of the window, and the scales on which counts, distances and times are shown."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Floats

WINDOW = 120
"""How many spoken messages back a parent may be."""

DISTANCES = np.arange(WINDOW + 1)

_NEARNESS = np.zeros(1024, np.float32)
_NEARNESS[1:] = 2 - 2 * np.log(np.arange(1, 1024)) / np.log(1024)
_AMOUNT = (np.log1p(np.arange(20_000)) / 2).astype(np.float32)


def nearness(distance: NDArray[Any]) -> Floats:
    """Return 2 for a distance of 1, falling towards 0, which also stands for "none" (0)."""
    return _NEARNESS.take(distance, mode="clip")


def amount(count: NDArray[Any]) -> Floats:
    """Return a count of messages or minutes on a logarithmic scale; 0 if it is negative."""
    return _AMOUNT.take(count, mode="clip")
