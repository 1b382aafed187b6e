"""The features of any pairs of one log."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from unbraid.core.clock import elapsed
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Floats, Indexes, offsets_of
from unbraid.papers.features import names
from unbraid.papers.features.addressees import Addressees, speaker_key
from unbraid.papers.features.lines import clock_of, line_of

Column = NDArray[Any]

# Of a candidate's own features, these are 0 in a self-link.
_BLANK_IN_SELF_LINK = [*range(2, 10), 15, 16]


class FeatureTable:
    """Reads a log once. Methods take the indexes of messages and of their candidate parents."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._count = count = len(messages)
        spoken = np.array([message.kind in SPOKEN for message in messages])
        finder = Addressees()
        addressed = [[each.key for each in finder.read(message)] for message in messages]
        # A line without a speaker gets its index as its key, so that it matches no other line.
        keys = [speaker_key(message) or at for at, message in enumerate(messages)]
        number = {key: at for at, key in enumerate(keys)}
        self._speakers = np.array([number[key] for key in keys])
        self._previous, self._next = _neighbours(self._speakers, spoken)
        self._addressed = incidence(addressed)
        self._calls = _Calls(
            (number[keys[at]] * count + number[key], at)
            for at, called in enumerate(addressed)
            for key in called
            if key in number
        )
        self._words = incidence(f"{clock_of(each)} {line_of(each)}".split() for each in messages)
        self._word_counts = np.diff(self._words.indptr)

        stamps = [message.time for message in messages]
        self._timed = np.logical_or.accumulate(list(map(bool, stamps)))
        self._minutes = np.array(elapsed(stamps)) // 60
        year = next((int(s[:4]) for s in stamps if s and s[:4].isdecimal()), 0)
        rate = count / max(1, self._minutes[-1])
        self._log = [*_one_hot(year, names.YEARS), *_one_hot(rate, names.RATES)]
        self._own = np.array(self._own_columns(messages, spoken), np.float32)

    def _own_columns(self, messages: Sequence[Message], spoken: Column) -> list[Column]:
        at, before = np.arange(self._count), self._previous
        spoke = before >= 0
        addresses = np.diff(self._addressed.indptr) > 0
        clocks = [clock_of(message) for message in messages]
        stamped = np.maximum.accumulate(np.where(list(map(bool, clocks)), at, 0))
        repeats = self._speakers[1:] == self._speakers[:-1]
        return [
            ~spoken,
            np.array([int(clock[:2] or 0) for clock in clocks])[stamped] / 24,
            addresses,
            spoke,
            spoke & addresses[before],
            *_one_hot(np.where(spoke, at - before, -1), names.LINES_SINCE),
            *_one_hot(np.where(spoke, self._apart(at, before), -1), names.MINUTES_SINCE),
            np.array([message.bot for message in messages]),
            np.append(repeats, False),
            np.append(False, repeats),
        ]

    def all(self, children: Indexes, parents: Indexes) -> Floats:
        """Return the features in `names.NAMES`: shape (pairs, 77)."""
        other = children != parents
        lines, minutes = children - parents, self._apart(children, parents)
        candidate = self._own.take(parents, axis=1)
        candidate[_BLANK_IN_SELF_LINK] *= other
        return _stacked(
            *self._log,
            *self._own[:-2].take(children, axis=1),
            *candidate,
            ~other,
            lines.clip(0, 100) / 100,
            lines > 1,
            minutes.clip(0, 100) / 100,
            *_one_hot(minutes, names.MINUTES_APART),
            *self._speaker_columns(children, parents, other),
            *(column * other for column in self._word_columns(children, parents)),
        )

    def time(self, children: Indexes, parents: Indexes) -> Floats:
        """Return the features in `names.TIME_NAMES`: shape (pairs, 6)."""
        ranges = _one_hot(self._apart(children, parents), names.TIME_DIFFERENCE)
        return _stacked((children - parents) / 100, *ranges)

    def _apart(self, children: Indexes, parents: Indexes) -> Column:
        return np.where(self._timed[parents], self._minutes[children] - self._minutes[parents], -1)

    def _speaker_columns(self, children: Indexes, parents: Indexes, other: Column) -> list[Column]:
        mine, theirs = self._speakers[children], self._speakers[parents]
        outward = self._calls.when(mine * self._count + theirs, children, parents)
        inward = self._calls.when(theirs * self._count + mine, children, parents)
        return [
            inward["candidate"],
            outward["message"],
            other & (self._previous[children] <= parents),
            other & (self._next[parents] >= children),
            *(each[when] for each in (outward, inward) for when in ("before", "after", "between")),
            mine == theirs,
            other & (_shared(self._addressed, children, parents) > 0),
        ]

    def _word_columns(self, children: Indexes, parents: Indexes) -> list[Column]:
        shared = _shared(self._words, children, parents)
        shares = [shared / self._word_counts[side] for side in (parents, children)]
        return [*shares, shared == 0, shared == 1, shared > 1, shared > 5]


class _Calls:
    """Records each message in which one speaker addresses another.

    It is built from (couple, message index), where a couple is one number that stands for the
    speaker and the addressee together.
    """

    _TIMES = ("before", "candidate", "between", "message", "after")

    def __init__(self, calls: Iterable[tuple[int, int]]) -> None:
        couples, indexes = np.array(list(calls), np.int64).reshape(-1, 2).T
        self._couples, ranks = np.unique(couples, return_inverse=True)
        self._keys = np.sort((ranks << 32) + indexes)

    def when(self, couples: Indexes, children: Indexes, parents: Indexes) -> dict[str, Column]:
        """Say whether each couple has a call before, at, between or after the two messages."""
        found = np.zeros((len(self._TIMES), len(couples)), np.bool_)
        ranks = np.searchsorted(self._couples, couples)
        rows = np.flatnonzero(np.append(self._couples, -1)[ranks] == couples)
        start, child, parent = ranks[rows] << 32, children[rows], parents[rows]
        edges = [start + at for at in (0, parent, parent + 1, child, child + 1, 1 << 32)]
        found[:, rows] = np.diff(np.searchsorted(self._keys, edges), axis=0) > 0
        return dict(zip(self._TIMES, found, strict=True))


def _neighbours(speakers: Indexes, spoken: Column) -> tuple[Indexes, Indexes]:
    """Return each speaker's previous spoken message or -1, and their next or the log's length."""
    order = np.flatnonzero(spoken)[np.argsort(speakers[spoken], kind="stable")]
    same = speakers[order[1:]] == speakers[order[:-1]]
    earlier, later = order[:-1][same], order[1:][same]
    previous, following = np.full(len(speakers), -1), np.full(len(speakers), len(speakers))
    previous[later], following[earlier] = earlier, later
    return previous, following


def incidence(rows: Iterable[Iterable[str]]) -> Any:
    """Return a sparse matrix with a 1 for each distinct item of each row."""
    number: dict[str, int] = {}
    sets = [sorted({number.setdefault(item, len(number)) for item in row}) for row in rows]
    items = np.array([item for row in sets for item in row], np.int64)
    offsets = offsets_of(np.array(list(map(len, sets))))
    return csr_array((np.ones(len(items), np.int32), items, offsets), (len(sets), len(number) + 1))


def _shared(sets: Any, children: Indexes, parents: Indexes) -> Column:
    return np.diff(sets[children].multiply(sets[parents]).indptr)


def _one_hot(values: Any, cuts: Sequence[float]) -> list[Column]:
    return [(low <= values) & (values < high) for low, high in pairwise(cuts)]


def _stacked(*columns: Column) -> Floats:
    table = np.empty((len(columns), len(columns[-1])), np.float32)
    for row, column in zip(table, columns, strict=True):
        row[:] = column
    return table.T
