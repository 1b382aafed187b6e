"""Metrics of requests, and of open requests. Messages are named by their index in the log."""

from collections.abc import Collection, Sequence

import numpy as np

from unbraid.metrics.aggregate import Counts, Figures, Tally, precision_recall

NEAR = 4
"""A request may be named by any message of its asker that is this near to the labelled one."""

TAIL = 30
"""Requests among so many last messages of a log are not judged to be open or closed."""

_OFFSETS = sorted(range(-NEAR, NEAR + 1), key=abs)
_KINDS = ("matched", "predicted", "gold")


def request_counts(
    name: str, gold: Collection[int], predicted: Collection[int], speakers: Sequence[str]
) -> Counts:
    """Pair each predicted request with at most one labelled one, exact hits first.

    Args:
        name: `request` or `open`.
        speakers: Of every message of the log. The counts have this length too.
    """
    matched, said, true = np.zeros((len(_KINDS), len(speakers)))
    true[list(gold)] = 1
    free = set(gold)
    for at in sorted(predicted, key=lambda at: (at not in free, at)):
        near = (at + offset for offset in _OFFSETS)
        partner = next((n for n in near if n in free and speakers[n] == speakers[at]), None)
        if partner is not None:
            free.remove(partner)
            matched[partner] = 1
        # A pair is counted at one message, so that no resampling can part it.
        said[at if partner is None else partner] += 1
    return {f"{name}_matched": matched, f"{name}_predicted": said, f"{name}_gold": true}


def request_figures(tally: Tally) -> Figures:
    """Return precision, recall and F1 of the requests and of the open ones, where counted."""
    figures: Figures = {}
    for name in ("request", "open"):
        if f"{name}_gold" in tally:
            figures |= precision_recall(name, *(tally[f"{name}_{kind}"] for kind in _KINDS))
    return figures
