"""Finding the likely answers that may belong to another topic than the one they were put in."""

from collections.abc import Mapping

import numpy as np

from unbraid.core.links import ROLE_DIGITS
from unbraid.core.records import ROLE_FIELDS
from unbraid.core.scores import Scores
from unbraid.core.thresholds import OUTSIDE_ANSWER


def other_parents(
    scores: Scores, topic_logit: float, topics: Mapping[int, int]
) -> dict[int, tuple[int, float]]:
    """Return a block's `Links.may_answer`, as if the export marked nothing.

    A message continues a candidate if that is its parent and no topic starts there.

    Args:
        topics: By index, the topic of each message and of each candidate.
    """
    if scores.roles is None or scores.topic_starts is None:
        return {}
    answers = scores.roles[:, ROLE_FIELDS.index("answer_probability")].astype(np.float64)
    [pairs] = (scores.log_probs >= np.log(OUTSIDE_ANSWER)).nonzero()
    rows = scores.offsets[1:].searchsorted(pairs, "right")
    stays = 0.5 - 0.5 * np.tanh((scores.topic_starts[pairs].astype(np.float64) + topic_logit) / 2)
    shares = (np.exp(scores.log_probs[pairs], dtype=np.float64) * stays).round(ROLE_DIGITS)
    likely = shares * answers[rows].round(ROLE_DIGITS) >= OUTSIDE_ANSWER
    columns = rows + scores.first, scores.parents[pairs], shares
    found: dict[int, tuple[int, float]] = {}
    for index, parent, share in zip(*(each[likely].tolist() for each in columns), strict=True):
        if topics[parent] != topics[index] and share > found.get(index, (index, 0.0))[1]:
            found[index] = parent, share
    return found
