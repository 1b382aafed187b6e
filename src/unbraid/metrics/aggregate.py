"""Every metric is a function of sums over messages, so they can be pooled or resampled cheaply."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

Counts = Mapping[str, ArrayLike]
"""What each message adds to each count. What belongs to a thread is added by its first message."""

Tally = Mapping[str, float]
"""The counts of one log or one stretch, by name, from which metrics are computed."""

Figures = dict[str, float]
"""Metrics by name, as percentages."""

Bounds = dict[str, tuple[float, float]]
"""The ends of each metric's 95% interval."""

_RESAMPLES = 2000


def summed(counts: Counts) -> Tally:
    """Add up what the messages count."""
    return {name: float(np.sum(values)) for name, values in counts.items()}


def pooled(tallies: Sequence[Tally]) -> Tally:
    """Add up the logs' tallies. A count that some log lacks is left out."""
    names = [name for name in tallies[0] if all(name in tally for tally in tallies)]
    return {name: sum(tally[name] for tally in tallies) for name in names}


def intervals(tallies: Sequence[Tally], figures: Callable[[Tally], Figures]) -> Bounds:
    """Return each figure's 95% interval, by a bootstrap over the tallies."""
    return _bounds(map(figures, _resampled(tallies)))


def gains(ours: Figures, theirs: Figures) -> Figures:
    """Return by how many points each figure that both have is higher in `ours`."""
    return {name: value - theirs[name] for name, value in ours.items() if name in theirs}


def gain_intervals(
    ours: Sequence[Tally], theirs: Sequence[Tally], figures: Callable[[Tally], Figures]
) -> Bounds:
    """Return each gain's 95% interval, by a paired bootstrap: both are scored on each sample."""
    return _bounds(map(gains, map(figures, _resampled(ours)), map(figures, _resampled(theirs))))


def _resampled(tallies: Sequence[Tally]) -> Iterator[Tally]:
    """Yield sums of tallies drawn with replacement. The draws depend only on their number."""
    names = list(pooled(tallies))
    table = np.array([[tally[name] for name in names] for tally in tallies], np.float64)
    chance = np.random.default_rng(0)
    for _ in range(_RESAMPLES):
        sums = table[chance.integers(len(table), size=len(table))].sum(axis=0)
        yield dict(zip(names, sums.tolist(), strict=True))


def _bounds(samples: Iterator[Figures]) -> Bounds:
    drawn: dict[str, list[float]] = {}
    for sample in samples:
        for name, value in sample.items():
            drawn.setdefault(name, []).append(value)
    bounds = {name: np.percentile(values, [2.5, 97.5]) for name, values in drawn.items()}
    return {name: (float(low), float(high)) for name, (low, high) in bounds.items()}


def precision_recall(prefix: str, matched: float, predicted: float, gold: float) -> Figures:
    """Return `prefix_p`, `prefix_r` and `prefix_f1` from three counts; 0 where undefined."""
    return {
        f"{prefix}_p": 100 * matched / max(predicted, 1),
        f"{prefix}_r": 100 * matched / max(gold, 1),
        f"{prefix}_f1": 200 * matched / max(predicted + gold, 1),
    }
