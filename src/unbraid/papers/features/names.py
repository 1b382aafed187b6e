"""The names of the features in the order of their columns, and where ranges are cut."""

import math
from collections.abc import Sequence
from itertools import pairwise

# A range includes its lower end. -1 stands for "none".
YEARS = tuple(range(2004, 2019))
RATES = (0, 1, 3, 10, math.inf)
LINES_SINCE = (-1, 0, 1, 5, 20, 1000)
MINUTES_SINCE = (-1, 0, 2, 10, 10000)
MINUTES_APART = (-1, 0, 1, 5, 60, 10000)
TIME_DIFFERENCE = (-1, 0, 1, 5, 60, math.inf)


def _ranges(name: str, cuts: Sequence[float]) -> list[str]:
    return [
        f"{name}_{low}_to_{high}" if low >= 0 else f"{name}_none" for low, high in pairwise(cuts)
    ]


_OWN = (
    "system",
    "hour",
    "addresses",
    "spoke_before",
    "earlier_addressed",
    *_ranges("lines_since", LINES_SINCE),
    *_ranges("minutes_since", MINUTES_SINCE),
    "bot",
)

NAMES = (
    *(f"year_{year}" for year in YEARS[:-1]),
    *_ranges("messages_a_minute", RATES),
    *(f"message_{name}" for name in _OWN),
    *(f"candidate_{name}" for name in (*_OWN, "speaks_next", "spoke_last")),
    "self_link",
    "lines_apart",
    "more_than_one_apart",
    "minutes_apart",
    *_ranges("minutes_apart", MINUTES_APART),
    "candidate_addresses_speaker",
    "message_addresses_candidate",
    "speaker_silent_between",
    "candidate_silent_between",
    *(
        f"{who}_{when}"
        for who in ("speaker_calls_candidate", "candidate_calls_speaker")
        for when in ("before", "after", "between")
    ),
    "same_speaker",
    "shared_addressee",
    "shared_words_of_candidate",
    "shared_words_of_message",
    *(f"shared_words_{count}" for count in ("none", "one", "over_one", "over_five")),
)

TIME_NAMES = ("distance", *_ranges("time_difference", TIME_DIFFERENCE))
"""The six features of BERT+TD (Findings 8.2)."""
