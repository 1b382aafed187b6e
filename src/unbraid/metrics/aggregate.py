"""Every metric is a function of sums over logs, so logs can be pooled or resampled cheaply."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

Tally = Mapping[str, float]
"""The counts of one log, by name, from which metrics are computed."""

Figures = dict[str, float]
"""Metrics by name, as percentages."""

_RESAMPLES = 2000


def pooled(tallies: Sequence[Tally]) -> Tally:
    """Add up the logs' tallies. A count that some log lacks is left out."""
    names = [name for name in tallies[0] if all(name in tally for tally in tallies)]
    return {name: sum(tally[name] for tally in tallies) for name in names}


def intervals(
    tallies: Sequence[Tally], figures: Callable[[Tally], Figures]
) -> dict[str, tuple[float, float]]:
    """Return each figure's 95% interval, by a bootstrap over the logs."""
    names = list(pooled(tallies))
    table = np.array([[tally[name] for name in names] for tally in tallies], np.float64)
    chance = np.random.default_rng(0)
    drawn: dict[str, list[float]] = {}
    for _ in range(_RESAMPLES):
        sums = table[chance.integers(len(table), size=len(table))].sum(axis=0)
        for name, value in figures(dict(zip(names, sums.tolist(), strict=True))).items():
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
