"""Choosing the few earlier messages that are worth scoring as a message's parent."""

from collections.abc import Container
from functools import cache

import numpy as np
from numpy.typing import NDArray

from unbraid.core.scores import Indexes
from unbraid.scorers.default.features.history import Mask, running_counts
from unbraid.scorers.default.features.lookahead import Lookahead
from unbraid.scorers.default.features.message_arrays import FAR
from unbraid.scorers.default.features.scales import DISTANCES

CANDIDATES = 16
"""How many each message gets, itself among them."""

# Each rule prices a message: a base, so much for each nearer message that the rule also fits, and
# so much for each step back. The cheapest are kept.
RULES = {
    "any": (0, 0, 20),
    "latest": (40, 0, 8),
    "own": (0, 30, 1),
    "addressee": (0, 22, 1),
    "calls_me": (0, 30, 2),
    "partner": (20, 45, 2),
    "same_addressee": (60, 20, 6),
    "similar": (60, 40, 2),
    "export_thread": (0, 10, 0),
    "marked": (0, 0, 0),
    "question": (30, 35, 2),
    "after_silence": (30, 35, 2),
}

_SILENCE = 20
"""Minutes after which a message is likely to open a conversation."""

SIMILAR = 0.25
_BARRED = 20_000
_AT_DISTANCE = np.arange(FAR + 1)[:, None] == DISTANCES
_SAVED_BY_DISTANCE = (_BARRED - DISTANCES * RULES["any"][2]).astype(np.int16)


def candidates(window: Lookahead, rules: Container[str]) -> Indexes:
    """Return distances, shape (messages, CANDIDATES), nearest first: 0 is the message itself.

    Near a channel's start, the last ones reach the blank rows before it.
    """
    masks = {name: mask for name, mask in _masks(window).items() if name in rules}
    fits = np.array(list(masks.values()))
    fits &= window.real
    bases, each = _prices(tuple(masks))
    savings = running_counts(fits).astype(np.int16)
    savings *= each
    np.subtract(bases, savings, out=savings)
    savings *= fits
    price = _BARRED - np.maximum(savings.max(axis=0), window.real * _SAVED_BY_DISTANCE)
    price[:, 0] = 0
    ranked = price.astype(np.int32) << 8 | DISTANCES.astype(np.int32)
    ranked.sort(axis=1)
    return np.sort(ranked[:, :CANDIDATES] & 0xFF, axis=1).astype(np.int64)


@cache
def _prices(names: tuple[str, ...]) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """Return how far each rule's prices lie below `_BARRED`, and its price for a nearer fit."""
    base, each, step = np.array([RULES[name] for name in names], np.int16).T[:, :, None, None]
    return _BARRED - base - step * DISTANCES.astype(np.int16), each


def _masks(window: Lookahead) -> dict[str, Mask]:
    facts, ties, span = window.history.facts, window.history.ties, window.span
    speakers, addressee = window.speakers, window.addressees[:, :1]
    next_addressee = facts.addressee.take(window.next_called[span], mode="clip")
    # No key is negative, so nobody is the partner in a call that is not yet in sight.
    next_addressee[window.next_called[span] > window.horizon] = -1
    others = facts.second_addressee[span], ties.last_addressee[span], ties.last_caller[span]
    second, *partners = speakers == np.array([*others, next_addressee], np.int32)[:, :, None]
    masks = {
        "latest": window.latest,
        "own": window.own,
        "addressee": (speakers == addressee) | second,
        "calls_me": window.calls_me,
        "partner": partners[0] | partners[1] | partners[2],
        "same_addressee": (window.addressees == addressee) & window.calls,
        "similar": window.history.overlap[span, :, 0] > SIMILAR,
        "marked": _AT_DISTANCE.take(facts.reply[span], axis=0),
        "question": window.behind(facts.asks != 0) & ~window.own,
        "after_silence": window.behind(facts.silence >= _SILENCE),
    }
    if (threads := facts.export_thread[span, None]).any():
        masks["export_thread"] = (window.behind(facts.export_thread) == threads) & (threads != 0)
    return masks


def allowed(window: Lookahead, distances: Indexes) -> Mask:
    """Return which candidates exist and agree with the export's marks. Each message has one."""
    facts, rows = window.history.facts, window.rows[:, None] - distances
    found: Mask = distances <= window.positions
    reply, thread = facts.reply[window.span, None], facts.export_thread[window.span, None]
    if thread.any():
        members = (facts.export_thread[rows] == thread) & (distances != 0)
        members[:, 0] = facts.is_root[window.span]
        # With no member in sight the mark may be faulty, so it is left to the linker.
        found = np.where((thread != 0) & members.any(axis=1, keepdims=True), members & found, found)
    marked = (distances == reply) & (reply != 0)
    return np.where(marked.any(axis=1, keepdims=True), marked, found)
