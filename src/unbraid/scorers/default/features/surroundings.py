"""The neighbours whose words are read along with a message's own."""

import numpy as np

from unbraid.core.scores import Indexes
from unbraid.scorers.default.features.lookahead import Lookahead

NEAR = 4
"""How many messages on each side show whether the subject changes."""

PARTNERS = ("my_previous", "my_next", "next_call_to_me", "next_by_another")


def surroundings(window: Lookahead) -> Indexes:
    """Return spoken numbers, shape (messages, 2 * NEAR + partners); negative where there is none.

    The columns are the `NEAR` messages before, the `NEAR` after, and then `PARTNERS`.
    """
    history, rows = window.history, window.rows
    steps = np.arange(1, NEAR + 1)
    speakers = history.facts.speaker[window.ahead]
    another = (speakers != speakers[:, :1]).argmax(axis=1)
    found = np.column_stack(
        [
            rows[:, None] - steps,
            rows[:, None] + steps,
            rows - history.ties.previous[window.span],
            window.next_spoke[window.span],
            window.next_was_called[window.span],
            rows + another,
        ]
    )
    is_there = (found != rows[:, None]) & (found <= window.horizon[:, None])
    is_there &= found >= rows[:, None] - window.positions
    return np.where(is_there, found + history.origin, -1)
