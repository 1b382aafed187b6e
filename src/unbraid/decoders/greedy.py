"""Each message takes its likeliest parent."""

from unbraid.core.scores import Indexes, Scores


def greedy(scores: Scores) -> Indexes:
    """Return one parent index for each message. Ties go to the nearest candidate."""
    return scores.parents[scores.best()]
