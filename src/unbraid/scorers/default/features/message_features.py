"""The features of one message. They look only back, so each is worked out once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.scorers.default.features.habits import habit_features
from unbraid.scorers.default.features.history import History, Window
from unbraid.scorers.default.features.lexicon import CUES, Tokens
from unbraid.scorers.default.features.message_arrays import FAR, Facts
from unbraid.scorers.default.features.scales import DISTANCES, WINDOW, amount, nearness

Features = dict[str, NDArray[Any]]

_CUE_BITS = 1 << np.arange(len(CUES))[:, None]
_SPANS = (4, 16, 100)
# Multiplying masks by this counts them over each span at once.
_WITHIN = (DISTANCES[:, None] <= np.array(_SPANS)).astype(np.float32)


def message_features(history: History, window: Window, tokens: Tokens) -> Features:
    """Return arrays of shape (messages,) by name."""
    facts = Facts(*(values[window.span] for values in history.facts))
    own = _text(facts, tokens) | _people(history, window, facts)
    return own | _room(history, window, facts) | habit_features(history, window)


def _text(facts: Facts, tokens: Tokens) -> Features:
    return dict(zip(CUES, facts.cues & _CUE_BITS != 0, strict=True)) | {
        "bot": facts.bot,
        "characters": amount(facts.characters) - 2,
        "tokens": amount(tokens.counts) - 1,
        "capital": facts.capital,
        "opens_with_name": facts.opens_with_name,
        "marked": facts.reply != 0,
        "marked_far": facts.reply == FAR,
        "marked_nearness": nearness(facts.reply),
    }


def _people(history: History, window: Window, facts: Facts) -> Features:
    theirs = window.real & (window.speakers == window.addressees[:, :1])
    distances = np.array([window.own, window.own_calls, window.calls_me, theirs]).argmax(axis=2)
    near = nearness(distances)
    minutes = amount(facts.minute - history.facts.minute[window.rows - distances])
    overlap = history.overlap[window.span, :, 0].copy()
    with_own = overlap * window.own
    return {
        "addresses": facts.addressee != 0,
        "addresses_two": facts.second_addressee != 0,
        "newcomer": facts.absence == 0,
        "absence": nearness(facts.absence),
        "continues": facts.absence == 1,
        "minutes_since_own": minutes[0],
        "last_addressed_anyone": near[1],
        "last_was_addressed": near[2],
        "minutes_since_addressed": minutes[2],
        "addressed_since_own": near[2] > near[0],
        "addressee_last_spoke": near[3],
        "addressee_spoke_since_own": near[3] > near[0],
        "most_overlap_with_own": _greatest(with_own),
        "most_overlap_with_others": _greatest(overlap - with_own),
    }


def _greatest(matrix: NDArray[Any]) -> NDArray[Any]:
    """Return `matrix.max(axis=1)`, which for short rows is slower than this."""
    return matrix[np.arange(len(matrix)), matrix.argmax(axis=1)]


def _room(history: History, window: Window, facts: Facts) -> Features:
    """Say how fast and crowded the room is, and how much its people name each other."""
    previous = history.ties.previous
    arrives = window.real & window.behind((previous == 0) | (previous > 16))
    turns = window.real & window.behind(previous != 1)
    masks = {
        "own": window.own,
        "own_calls": window.own_calls,
        "calls_me": window.calls_me,
        "calls": window.real & window.calls,
        "arrivals": arrives,
        "turns": turns,
        "messages": window.real,
    }
    counts = np.array(list(masks.values()), np.float32) @ _WITHIN
    counts[:3] = np.log1p(counts[:3]) / 2
    counts[3:6] /= np.maximum(counts[6], 1) / 2
    counts[6] /= _SPANS
    minutes = amount(facts.minute[:, None] - window.back(history.facts.minute, [1, *_SPANS]))
    marked = (history.facts.reply != 0).cumsum()
    oldest = window.rows - np.minimum(facts.position, WINDOW)
    marks = marked[window.span] - marked[oldest] + (history.facts.reply[oldest] != 0)
    return {
        "timed": facts.timed,
        "timed_to_the_second": window.back(history.facts.second, [0, 1, 2]).any(axis=1),
        "marks_in_window": np.sqrt(marks / (counts[6, :, 2] * 100 + 5)) * 2,
        **{f"minutes_over_{span}": minutes[:, at] for at, span in enumerate((1, *_SPANS))},
        **{
            f"{name}_in_{span}": counts[row, :, at]
            for row, name in enumerate(masks)
            for at, span in enumerate(_SPANS)
        },
    }
