"""Scoring predictions against labels, and comparing two predictions."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unbraid.core.errors import InputError
from unbraid.core.files import StrPath
from unbraid.core.labels import Labels
from unbraid.core.log import Log
from unbraid.core.progress import Progress, silent
from unbraid.evaluation.counting import figures, tallies
from unbraid.evaluation.predictions import Source, predict
from unbraid.metrics import aggregate
from unbraid.metrics.aggregate import Bounds, Figures, Tally, pooled
from unbraid.readers.labels import labels_of, read_labels

Gold = StrPath | Log | Iterable[StrPath] | Iterable[Labels]


@dataclass(frozen=True)
class Evaluation:
    """Metrics and, where they were asked for, their intervals and their gains over a rival."""

    scores: Figures
    bounds: Bounds
    gains: Figures
    gain_bounds: Bounds

    @classmethod
    def of(
        cls, counted: Sequence[Tally], rival: Sequence[Tally] | None, *, intervals: bool
    ) -> "Evaluation":
        """Work the figures out from `tallies`. A single tally cannot be resampled."""
        scores, several = figures(pooled(counted)), len(counted) > 1
        bounds = aggregate.intervals(counted, figures) if intervals and several else {}
        gains = aggregate.gains(scores, figures(pooled(rival))) if rival else {}
        gain_bounds = aggregate.gain_intervals(counted, rival, figures) if rival and several else {}
        return cls(scores, bounds, gains, gain_bounds)

    def by_key(self) -> dict[str, float]:
        """Return it all as `NAME`, `NAME_low`, `NAME_high`, `NAME_gain` and so on."""
        flat = dict(self.scores)
        for name, (low, high) in self.bounds.items():
            flat |= {f"{name}_low": low, f"{name}_high": high}
        flat |= {f"{name}_gain": gain for name, gain in self.gains.items()}
        for name, (low, high) in self.gain_bounds.items():
            flat |= {f"{name}_gain_low": low, f"{name}_gain_high": high}
        return flat


def evaluate(
    gold: Gold,
    predicted: Source,
    *,
    against: Source | None = None,
    intervals: bool = False,
    decoder: str | None = None,
    counts: StrPath | None = None,
    ignore_replies: bool = False,
    progress: Progress = silent,
) -> dict[str, float]:
    """Return every metric that the labels and predictions can give, as percentages.

    Args:
        gold: Labelled files or folders, or a log with gold columns or marked replies.
        predicted: A result; a file of records, links or threads; or a model, which is run with
            `decoder` and `counts` on the labelled logs. It sees their marked replies only for
            `unmarked_accuracy` and the metrics of topics and requests.
        against: Another of the same. Adds `NAME_gain`, the points by which `predicted` is ahead,
            and that gain's 95% interval as `NAME_gain_low` and `NAME_gain_high`.
        intervals: Add each metric's 95% interval as `NAME_low` and `NAME_high`.
        ignore_replies: Hide the marked replies from a model for every metric.

    Raises:
        InputError: Labels and predictions cover different logs or messages.
    """
    labelled = as_labels(gold)

    def counted(source: Source, decoder: str | None, counts: StrPath | None) -> list[Tally]:
        found = predict(labelled, source, decoder, counts, progress, ignore_replies=ignore_replies)
        return tallies(labelled, found)

    ours = counted(predicted, decoder, counts)
    rival = None if against is None else counted(against, None, None)
    return Evaluation.of(ours, rival, intervals=intervals).by_key()


def as_labels(gold: Gold) -> list[Labels]:
    """Read whatever `evaluate` takes as gold."""
    if isinstance(gold, Log):
        return labels_of(gold, marks=True)
    items = [gold] if isinstance(gold, str | os.PathLike) else list(gold)
    if not items:
        raise InputError("There are no labels to score against. Name a labelled file or folder.")
    paths = [item for item in items if not isinstance(item, Labels)]
    return [item for item in items if isinstance(item, Labels)] + read_labels(paths, marks=True)
