"""How many words each message shares with each of those before it."""

import numpy as np

from unbraid.core.scores import Floats, Indexes
from unbraid.scorers.default.features.lexicon import Tokens
from unbraid.scorers.default.features.scales import WINDOW

_MATCHES = 12
"""A stem is matched with this many of its latest uses, so that repeated text costs no more."""


class Overlap:
    """Follows the stems of the last `WINDOW` messages."""

    def __init__(self, rarity: Floats) -> None:
        self._rarity = rarity
        # A stem in the high half and the number of its message in the low half, sorted.
        self._uses = np.zeros(0, np.int64)
        self._weights = np.zeros(0, np.float64)

    def extend(self, tokens: Tokens, positions: Indexes) -> Floats:
        """Return shape (messages, WINDOW + 1, 2); column d is the message d places earlier.

        The two measures are the TF-IDF cosine, and a sum over the shared stems that weighs each by
        how rare it is within the window. The second needs no knowledge of the language.

        Args:
            positions: How many spoken messages of its channel come before each.
        """
        size = len(tokens.counts)
        owners = np.repeat(np.arange(WINDOW, WINDOW + size), tokens.counts)
        topical = tokens.stems.nonzero()[0]
        new, firsts = np.unique(tokens.stems[topical] << 32 | owners[topical], return_index=True)
        rows = (new & 0xFFFFFFFF) - WINDOW
        weights = self._rarity[tokens.words[topical[firsts]]].astype(np.float64)
        weights /= np.sqrt(np.bincount(rows, weights * weights))[rows]

        uses = np.concatenate([self._uses, new])
        order = uses.argsort(kind="stable")
        uses, all_weights = uses[order], np.concatenate([self._weights, weights])[order]
        own = uses.searchsorted(new)
        earlier = own - uses.searchsorted(new - np.minimum(positions, WINDOW)[rows])
        counts = np.minimum(earlier, _MATCHES)
        later = np.repeat(np.arange(len(new)), counts)
        match = np.arange(len(later)) + (own - counts.cumsum())[later]
        cells = (rows[later] * (WINDOW + 1) + new[later] - uses[match]) * 2
        both = np.bincount(
            np.concatenate([cells, cells + 1]),
            np.concatenate([weights[later] * all_weights[match], 1 / earlier[later]]),
            size * (WINDOW + 1) * 2,
        )

        kept = uses & 0xFFFFFFFF >= size
        self._uses, self._weights = uses[kept] - size, all_weights[kept]
        return both.astype(np.float32).reshape(size, WINDOW + 1, 2)
