"""What part people play in the room: whether they mostly ask or answer, and how they write.

A bare "it shows a blank page" is a request from someone who came for help, and a remark from
someone who gives it.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from unbraid.core.scores import Floats
from unbraid.scorers.default.features.history import History, Window
from unbraid.scorers.default.features.lexicon import CUES
from unbraid.scorers.default.features.message_arrays import Facts
from unbraid.scorers.default.features.scales import WINDOW, amount

_CUES = ("question_mark", "first_person", "second_person", "thanks", "laughter", "link")
_CUE_BITS = np.array([[1 << list(CUES).index(name)] for name in _CUES])
_TRAITS = (*_CUES, "long", "ends_silence", "follows_question", "follows_another", "addresses")
_PEOPLE = ("my", "partner", "to_me", "room")
_NAMES = [f"{who}_share_{trait}" for who in _PEOPLE for trait in _TRAITS]
_LONG, _SILENCE = 120, 20

_PRIOR = 2
"""A share is taken as if there were so many more messages without the trait."""


def habit_features(history: History, window: Window) -> dict[str, NDArray[Any]]:
    """Return how often each trait shows in the window, as arrays of shape (messages,) by name.

    The shares are of the speaker's messages, their partner's, those addressed to them, and all.
    The partner is the person addressed, or else the last other one to speak.
    """
    addressee = history.facts.addressee[window.span]
    partner = np.where(addressee, addressee, history.ties.other_before[window.span])
    masks = np.empty((len(partner), len(_PEOPLE), WINDOW + 1), np.float32)
    theirs = window.real & (window.speakers == partner.astype(np.int32)[:, None])
    for at, mask in enumerate((window.own, theirs, window.calls_me & window.real, window.real)):
        masks[:, at] = mask
    windows = sliding_window_view(_traits(history.facts)[::-1].copy(), WINDOW + 1, axis=0)[::-1]
    # The sums are of whole numbers, so they are exact in whatever order they are added.
    counts = masks @ windows[window.span.start - WINDOW : window.span.stop - WINDOW].swapaxes(1, 2)
    shares = np.sqrt(counts[:, :, :-1] / (counts[:, :, -1:] + _PRIOR)) * 2
    return dict(zip(_NAMES, shares.reshape(len(partner), -1).T, strict=True)) | {
        "partner_in_window": amount(counts[:, 1, -1].astype(np.int64)),
    }


def _traits(facts: Facts) -> Floats:
    """Return shape (rows, traits + 1). The last column is all ones, and counts the messages."""
    turns = (facts.absence != 1) & (facts.position != 0)
    traits = (
        *(facts.cues & _CUE_BITS != 0),
        facts.characters >= _LONG,
        facts.silence >= _SILENCE,
        turns & (facts.after_question != 0),
        turns,
        facts.addressee != 0,
        np.ones_like(turns),
    )
    return np.array(traits, np.float32).T
