"""Having trained models label the lines that people did not, for another model to learn from."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.messages import SPOKEN
from unbraid.core.scores import Scores
from unbraid.decoders.thread_mass import thread_mass
from unbraid.scorers.base import Scorer
from unbraid.scorers.default.training.samples import Sample
from unbraid.scorers.ensemble import Average

_SHARES = 6
_BLIND = 30
"""A log's first lines mostly answer what came before it, so nothing is learned from them."""


def teachable(sample: Sample) -> Sample:
    """Return the lines before a log's first labelled one; none if they are too few to teach."""
    stop = next(at for at, line in enumerate(sample) if line.labelled)
    return sample[:stop] if stop > 2 * _BLIND else []


def taught(sample: Sample, teachers: Sequence[Scorer]) -> Sample:
    """Return the lines with the teachers' likeliest parents as their labels."""
    messages = [line.message for line in sample]
    scores = Scores.join(list(Average(teachers).score(messages)))
    lines, threads = [], list(range(len(sample)))
    for index, line in enumerate(sample):
        parents, log_probs = scores.row(index)
        best = np.argsort(-log_probs, kind="stable")[:_SHARES]
        chosen, shares = parents[best].tolist(), np.exp(log_probs[best])
        shares = (shares / shares.sum()).tolist()
        threads[index] = threads[chosen[thread_mass(shares, [threads[at] for at in chosen])]]
        lines.append(
            line._replace(
                thread=str(threads[index]),
                parents=tuple(messages[at].id for at in chosen),
                labelled=index >= _BLIND and line.message.kind in SPOKEN,
                shares=tuple(shares),
            )
        )
    return lines
