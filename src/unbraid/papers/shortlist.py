"""Choosing the few messages of a window that are worth scoring as a message's parent.

These are the rules by which the default model picks its candidates, with the papers' own way of
finding addressees. They use no learned score.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Indexes
from unbraid.papers.features.addressees import Addressees, speaker_key
from unbraid.papers.features.lines import words_of
from unbraid.papers.features.table import incidence

# A rule gives a cost to each message that it fits: a base, so much for each such message up to
# this one, and so much for each step back. The messages with the lowest cost by any rule are kept.
_RULES = {
    "any": (0, 0, 20),
    "latest": (40, 0, 8),
    "own": (0, 30, 1),
    "addressee": (0, 22, 1),
    "calls_me": (0, 30, 2),
    "partner": (20, 45, 2),
    "same_addressee": (60, 20, 6),
    "similar": (60, 40, 2),
}
_SIMILAR = 0.25
"""Two messages are similar if the cosine of their TF-IDF vectors is over this."""

_NOBODY = -1


class Shortlist:
    """Picks up to `size` candidates for any message of one log, the message itself among them.

    A system line is nobody's candidate, and has no candidate but itself.
    """

    def __init__(self, messages: Sequence[Message], size: int, window: int) -> None:
        self._size, self._window = size, window
        self._is_spoken = np.array([each.kind in SPOKEN for each in messages])
        # All other arrays have a row for each spoken message only.
        self._indexes = np.flatnonzero(self._is_spoken)
        spoken = [messages[at] for at in self._indexes.tolist()]
        number = {speaker_key(each): at for at, each in enumerate(spoken)}
        self._speakers = np.array([number[speaker_key(each)] for each in spoken], np.int64)
        self._addressees = np.full((len(spoken), 2), _NOBODY)
        # Whom the speaker last addressed, and who last addressed the speaker.
        self._partners = np.full((len(spoken), 2), _NOBODY)
        self._next_by_speaker = np.full(len(spoken), len(spoken))
        finder = Addressees()
        partners = np.full((len(spoken), 2), _NOBODY)
        latest: dict[int, int] = {}
        for row, (message, speaker) in enumerate(zip(spoken, self._speakers.tolist(), strict=True)):
            self._partners[row] = partners[speaker]
            if named := [number[each.key] for each in finder.read(message)][:2]:
                self._addressees[row, : len(named)] = named
                partners[speaker, 0], partners[named, 1] = named[0], speaker
            if speaker in latest:
                self._next_by_speaker[latest[speaker]] = row
            latest[speaker] = row
        self._words = _tf_idf(spoken)

    def candidates(self, indexes: Sequence[int]) -> list[Indexes]:
        """Return each message's candidates as places in the log: itself, then nearest first."""
        spoken = [at for at in indexes if self._is_spoken[at]]
        chosen = dict(zip(spoken, self._cheapest(spoken), strict=True)) if spoken else {}
        return [chosen[at] if at in chosen else np.array([at]) for at in indexes]

    def _cheapest(self, indexes: Sequence[int]) -> list[Indexes]:
        rows = np.searchsorted(self._indexes, indexes)[:, None]
        steps = np.arange(1, self._window)
        earlier = (rows - steps).clip(0)
        places = self._indexes[earlier]
        within = (steps <= rows) & (self._indexes[rows] - places < self._window)
        costs = np.full(earlier.shape, np.inf)
        for name, fits in self._fits(rows, earlier).items():
            base, each, step = _RULES[name]
            own = base + each * fits.cumsum(axis=1) + step * steps
            costs = np.minimum(costs, np.where(fits & within, own, np.inf))
        kept = within & (costs.argsort(axis=1, kind="stable").argsort(axis=1) < self._size - 1)
        return [np.append(at, places[row, kept[row]]) for row, at in enumerate(indexes)]

    def _fits(self, rows: Indexes, earlier: Indexes) -> dict[str, NDArray[np.bool_]]:
        speakers, me = self._speakers[earlier], self._speakers[rows]
        addressee = self._addressees[rows, 0]
        pairs = np.broadcast_to(rows, earlier.shape).ravel(), earlier.ravel()
        cosines = self._words[pairs[0]].multiply(self._words[pairs[1]]).sum(axis=1)
        return {
            "any": np.ones(earlier.shape, np.bool_),
            "latest": self._next_by_speaker[earlier] >= rows,
            "own": speakers == me,
            "addressee": (speakers[..., None] == self._addressees[rows]).any(axis=2),
            "calls_me": (self._addressees[earlier] == me[..., None]).any(axis=2),
            "partner": (speakers[..., None] == self._partners[rows]).any(axis=2),
            "same_addressee": (self._addressees[earlier, 0] == addressee) & (addressee != _NOBODY),
            "similar": cosines.reshape(earlier.shape) > _SIMILAR,
        }


def _tf_idf(messages: Sequence[Message]) -> csr_array:
    """Return a row of length 1 for each message. A word's rarity is its rarity in this log."""
    words = incidence(filter(str.isalnum, words_of(each)) for each in messages)
    weighted = words @ diags_array(np.log((1 + len(messages)) / (1 + words.sum(axis=0))))
    lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1))
    return csr_array(weighted.multiply(1 / lengths.clip(1e-9)[:, None]))
