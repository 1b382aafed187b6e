"""The pairs that Elsner and Charniak (2008) classify, and their features."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from unbraid.core.clock import elapsed
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Indexes
from unbraid.papers.features.addressees import Addressees, speaker_key
from unbraid.papers.features.lines import words_of

_SECONDS = 129
"""Messages further apart than this are not compared."""
_MOST_EARLIER = 100
"""This bounds the pairs of a log whose messages have no times, or all the same one."""

_CUES = {
    "greeting": {"hello", "hi", "hey"},
    "answer": {"yes", "yeah", "yep", "no", "nope", "ok"},
    "thanks": {"thanks", "thank", "thx", "ty"},
    "question": {"?"},
}
_OWN = (*_CUES, "long", "technical", "names_someone")
_GAPS = 13
RAREST = 5
"""The bin of words that make up less than 1 in 100,000."""

NAMES = (
    *(f"{side}_{name}" for side in ("later", "earlier") for name in _OWN),
    "same_speaker",
    "later_names_earlier",
    "earlier_names_later",
    "name_the_same",
    "both_technical",
    *(f"gap_{step}" for step in range(_GAPS)),
    *(f"repeats_of_rarity_{step}" for step in range(RAREST + 1)),
)


def pairs_of(
    messages: Sequence[Message], first: int, rarity: Mapping[str, int]
) -> tuple[Indexes, NDArray[np.uint8]]:
    """Pair each spoken message from `first` on with the spoken ones shortly before it.

    Args:
        rarity: For each common word, what `rarity_of` gave. Any other is as rare as can be.

    Returns:
        The later and the earlier message, shape (pairs, 2), and the features in `NAMES`.
    """
    finder = Addressees()
    named = [{each.key for each in finder.read(message)} for message in messages]
    speakers = list(map(speaker_key, messages))
    seconds = elapsed([each.time for each in messages])
    words = [set(words_of(each)) for each in messages]
    technical = [any(map(_is_technical, each.text.split())) for each in messages]
    own = [
        [
            *(bool(words[at] & cue) for cue in _CUES.values()),
            len(each.text.split()) > 10,
            technical[at],
            bool(named[at]),
        ]
        for at, each in enumerate(messages)
    ]
    spoken = [at for at, each in enumerate(messages) if each.kind in SPOKEN]
    pairs, table = [], bytearray()
    for place, later in enumerate(spoken):
        for earlier in spoken[max(0, place - _MOST_EARLIER) : place] if later >= first else ():
            if (gap := seconds[later] - seconds[earlier]) > _SECONDS:
                continue
            counts = [0] * (_GAPS + RAREST + 1)
            counts[int(math.log(1 + gap, 1.5))] = 1
            for word in words[later] & words[earlier]:
                step = _GAPS + rarity.get(word, RAREST)
                counts[step] = min(5, counts[step] + 1)
            ties = [
                speakers[later] == speakers[earlier],
                speakers[earlier] in named[later],
                speakers[later] in named[earlier],
                bool(named[later] & named[earlier]),
                technical[later] and technical[earlier],
            ]
            pairs.append((later, earlier))
            table.extend([*own[later], *own[earlier], *ties, *counts])
    features = np.frombuffer(table, np.uint8).reshape(len(pairs), len(NAMES))
    return np.array(pairs, np.int64).reshape(-1, 2), features


def rarity_of(share: float) -> int:
    """Return the logarithmic bin of a word that makes up this share of all words."""
    return min(RAREST, int(-math.log10(share)))


def _is_technical(word: str) -> bool:
    """The paper looks words up in a Linux manual. This goes by their shape instead."""
    return len(word) > 2 and any(mark in word.strip(".,") for mark in "/._=0123456789")
