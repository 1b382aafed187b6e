"""The features of a message and a candidate parent. "I" wrote the first, and "they" the second."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes
from unbraid.scorers.default.features.history import running_counts
from unbraid.scorers.default.features.lookahead import Lookahead
from unbraid.scorers.default.features.message_arrays import FAR
from unbraid.scorers.default.features.message_features import Features
from unbraid.scorers.default.features.scales import DISTANCES, WINDOW, amount, nearness

_ROLES = (
    "speaker",
    "addressee",
    "second_addressee",
    "previous_addressee",
    "last_addressee",
    "last_caller",
    "other_before",
    "next_addressee",
    "next_caller",
)
_PARTNERS = ("addressee", "last_addressee", "last_caller", "next_addressee")
_COMPARED = [
    (mine, theirs)
    for mine in _ROLES
    for theirs in _ROLES
    if "speaker" in (mine, theirs) or (mine in _PARTNERS and theirs in _PARTNERS)
]
_MINE, _THEIRS = np.array([[_ROLES.index(role) for role in pair] for pair in _COMPARED]).T
_SAME = [f"my_{mine}_is_their_{theirs}" for mine, theirs in _COMPARED]


class Pairs:
    """Works out the features of each message with each of its candidates.

    Args:
        distances: Shape (messages, candidates), as `candidates` gives them.
    """

    def __init__(self, window: Lookahead, distances: Indexes) -> None:
        self._look, self._history, self._distances = window, window.history, distances
        self._child = window.rows[:, None]
        self._parent = self._child - distances
        numbers = np.arange(len(distances))[:, None]
        self._cells = numbers * (WINDOW + 1) + distances
        self._them = window.person[self._parent]
        self._person_cells = numbers * window.people + self._them
        previous = self._history.ties.previous[self._parent]
        # The speaker's previous and next message for each candidate; the candidate itself if none.
        self._before = np.where(
            distances + previous <= WINDOW, self._parent - previous, self._parent
        )
        after = window.next_spoke[self._parent]
        self._after = np.where(after <= window.horizon[:, None], after, self._parent)

    def features(self) -> Features:
        """Return arrays of shape (messages, candidates) by name."""
        groups = self._apart, self._marks, self._roles, self._between, self._exchanges, self._words
        return {name: values for group in groups for name, values in group().items()}

    def _apart(self) -> Features:
        window, distances, minute = self._look, self._distances, self._history.facts.minute
        # Before a channel's start may lie another channel's messages, at any time.
        minutes = np.maximum(minute[self._child] - minute[self._parent], 0)
        # Column d of `silence` is the gap that follows the message d + 1 places earlier.
        silences = np.zeros(window.real.shape, np.int32)
        silences[:, 1:] = window.behind(self._history.facts.silence)[:, :-1]
        np.maximum.accumulate(silences, axis=1, out=silences)
        # Stamps are to the minute, so within one the room's pace has to stand in for the clock.
        pace = (minute[self._child] - window.back(minute, [12]) + 0.5) * 5
        seconds = np.clip(distances * pace, minutes * 60 - 50, minutes * 60 + 55)
        typing = self._history.facts.characters[self._child] / 4 + 3
        second = self._history.facts.second
        exact = minutes * 60 + second[self._child] - second[self._parent]
        has_seconds = window.back(second, [0, 1, 2]).any(axis=1, keepdims=True) & (distances != 0)
        lag = np.log1p(exact.clip(0, 900), dtype=np.float32)
        return {
            "seconds": (7 - lag) / 3 * has_seconds,
            "seconds_to_type": (lag - np.log(typing)).clip(-3, 3) / 1.5 * has_seconds,
            "days": np.minimum(minutes, 4320) / 2160,
            "time_to_type": np.log((seconds + 1) / typing).clip(-3, 3) / 1.5 * (distances != 0),
            "itself": distances == 0,
            "adjacent": distances == 1,
            "nearness": nearness(distances),
            "distance": np.minimum(distances, 40) / 20,
            "minutes": amount(minutes),
            "few_minutes": np.minimum(minutes, 6) / 3,
            "longest_silence": amount(silences.take(self._cells)),
            "their_next": nearness(self._after - self._parent),
            "minutes_to_their_next": amount(minute[self._after] - minute[self._parent]),
        }

    def _marks(self) -> Features:
        """Say how the replies that the export marks bear on the pair."""
        window, reply = self._look, self._history.facts.reply
        every = np.arange(len(reply))
        targets = np.where((reply != 0) & (reply != FAR), every - reply, -1)
        first_reply = np.full(len(reply) + 1, len(reply))
        np.minimum.at(first_reply, np.maximum(targets, -1), every)
        replied = first_reply[self._parent]
        my_before, my_after = self._before[:, :1], self._after[:, :1]
        return {
            "marked_parent": targets[self._child] == self._parent,
            "marked_reply_between": replied < self._child,
            "marked_reply_ahead": (replied > self._child) & (replied <= window.horizon[:, None]),
            "marked_by_my_previous": targets[my_before] == self._parent,
            "marked_by_my_next": targets[my_after] == self._parent,
            "marks_my_previous": (reply[self._parent] != FAR)
            & (self._parent - reply[self._parent] == my_before)
            & (reply[self._parent] != 0),
        }

    def _roles(self) -> Features:
        """Compare the people around the one message with those around the other."""
        window, facts = self._look, self._history.facts
        known = np.array(
            [facts.speaker, facts.addressee, facts.second_addressee, *self._history.ties[1:]],
            np.int32,
        )
        calls, called = window.next_called[self._parent], window.next_was_called[self._parent]
        horizon = window.horizon[:, None]
        people = np.empty((len(_ROLES), *self._parent.shape), np.int32)
        people[:-2] = known.take(self._parent, axis=1)
        people[-2] = facts.addressee.take(calls, mode="clip") * (calls <= horizon)
        people[-1] = facts.speaker.take(called, mode="clip") * (called <= horizon)
        mine = np.where(people[:, :, :1], people[:, :, :1], -1).repeat(people.shape[2], axis=2)
        same = (mine[_MINE] == people[_THEIRS]) & (self._distances != 0)
        return dict(zip(_SAME, same, strict=True)) | {
            "they_are_called_next": nearness((called - self._parent) * (called <= horizon)),
            "they_were_called_between": called < self._child,
            "they_called_between": calls < self._child,
        }

    def _between(self) -> Features:
        """Count what happened after the candidate and before the message."""
        window, child, them = self._look, self._child, self._them
        masks = np.array([window.own, window.calls_me, window.latest & window.real])
        nearer = (running_counts(masks) - masks).reshape(3, -1).take(self._cells, axis=1)

        def at(table: NDArray[np.int16], rows: Indexes) -> NDArray[np.int16]:
            return table.take(rows * window.people + them)

        so_far = window.spoken_so_far
        theirs, ordinal = at(so_far, child - 1), window.ordinal[self._parent]
        my_previous = child - self._history.ties.previous[child]
        their_next = window.upcoming[child, them]
        return {
            "mine_between": amount(nearer[0]),
            "none_of_mine_between": nearer[0] == 0,
            "calls_to_me_between": amount(nearer[1]),
            "people_between": amount(nearer[2]),
            "theirs_between": amount(theirs - ordinal),
            "their_latest": theirs == ordinal,
            "theirs_since_my_previous": amount(ordinal - at(so_far, my_previous)),
            "theirs_in_window": amount(theirs - at(so_far, child - WINDOW)),
            "they_speak_after_me": nearness(
                (their_next - child) * (their_next <= window.horizon[:, None])
            ),
            "theirs_ahead": amount(at(so_far, window.horizon[:, None]) - at(so_far, child)),
        }

    def _exchanges(self) -> Features:
        """Say how lately, how often and how soon again each of the two turns to the other."""
        window, facts = self._look, self._history.facts
        before = np.concatenate([window.person[:1], window.person[:-1]])
        follows_me = np.zeros_like(window.own)
        follows_me[:, 1:-1] = window.own[:, 2:]
        me = window.speakers[:, :1]
        own_ahead = window.visible & (facts.speaker[window.ahead] == me)
        called_ahead = window.visible & (facts.addressee[window.ahead] == me)
        followed_ahead = window.visible & (facts.speaker[window.ahead - 1] == me)
        kinds = {
            "i_call_them": (window.own_calls, own_ahead, window.addressed[0]),
            "they_call_me": (window.calls_me, called_ahead, window.person),
            "i_follow_them": (window.own & (DISTANCES < WINDOW), own_ahead, before),
            "they_follow_me": (follows_me, followed_ahead, window.person),
        }
        behind, ahead, whom = (np.array(part) for part in zip(*kinds.values(), strict=True))
        last, count = self._tally(behind, whom, -1)
        soon, _ = self._tally(ahead, whom, 1)
        measures = {
            "lately": nearness(last),
            "often": amount(count),
            "soon": nearness(soon),
            "between": (last != 0) & (last < self._distances),
        }
        return {
            f"{kind}_{measure}": values[at]
            for measure, values in measures.items()
            for at, kind in enumerate(kinds)
        }

    def _tally(self, events: Indexes, whom: Indexes, direction: int) -> tuple[Any, Any]:
        """Return the distance to the nearest event with each candidate's speaker, and the count.

        Args:
            events: Shape (kinds, messages, distances).
            whom: Shape (kinds, rows): the other person in an event at that row.
        """
        window = self._look
        kinds, size, width = events.shape
        found = np.flatnonzero(events)
        lane = found // width
        distance = found - lane * width
        # Each lane is one kind of event for one message, and starts at that message in `whom`.
        starts = (np.arange(kinds)[:, None] * whom.shape[1] + window.rows).ravel()
        cells = lane * window.people + whom.take(starts.take(lane) + direction * distance)
        nearest = np.full(kinds * size * window.people, WINDOW + 1, np.uint8)
        np.minimum.at(nearest, cells, distance.astype(np.uint8))
        tallies = np.zeros_like(nearest)
        np.add.at(tallies, cells, np.uint8(1))
        counts = tallies.reshape(kinds, -1).take(self._person_cells, axis=1)
        return nearest.reshape(kinds, -1).take(self._person_cells, axis=1) * (counts != 0), counts

    def _words(self) -> Features:
        window, overlap, child = self._look, self._history.overlap, self._child
        mine = overlap[window.span].reshape(-1, 2)
        cosine, rare = mine.take(self._cells, axis=0).transpose(2, 0, 1)
        shared = np.flatnonzero(mine[:, 1] != 0)
        number = shared // (WINDOW + 1)
        distance = shared - number * (WINDOW + 1)
        cells = number * window.people + window.person[window.rows[number] - distance]
        by_person = np.bincount(cells, mine[shared, 1], len(child) * window.people)
        my_before, my_after = self._before[:, :1], self._after[:, :1]
        one, other = np.empty((2, 4, *self._parent.shape), np.int64)
        one[0], one[1], one[2:] = my_before, my_after, child
        other[:2], other[2], other[3] = self._parent, self._before, self._after
        apart = np.abs(one - other)
        places = np.maximum(one, other) * (WINDOW + 1) + apart * (apart <= WINDOW)
        near = np.sqrt(overlap.take(2 * places)) * 2
        return {
            "cosine": np.sqrt(cosine) * 2,
            "rare_words": np.log1p(rare),
            "rare_words_with_all_theirs": np.log1p(by_person.take(self._person_cells)),
            "cosine_of_my_previous": near[0],
            "cosine_of_my_next": near[1],
            "cosine_with_their_previous": near[2],
            "cosine_with_their_next": near[3],
        }


def later_features(window: Lookahead) -> Features:
    """Return what follows each message, as arrays of shape (messages,) by name."""
    facts, rows, horizon = window.history.facts, window.rows, window.horizon
    later = np.array(
        [
            window.next_spoke[window.span],
            window.next_called[window.span],
            window.next_was_called[window.span],
            rows + 1,
        ]
    )
    later = np.where(later <= horizon, later, rows)
    near, minutes = nearness(later - rows), amount(facts.minute[later] - facts.minute[rows])
    return {
        "lookahead": amount(horizon - rows),
        "i_speak_next": near[0],
        "i_call_next": near[1],
        "i_am_called_next": near[2],
        "anything_next": near[3],
        "minutes_to_my_next": minutes[0],
        "minutes_to_being_called": minutes[2],
        "minutes_to_next": minutes[3],
    }
