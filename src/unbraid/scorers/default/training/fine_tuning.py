"""Adapting a trained model to one community's labels, without making it worse."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from unbraid.core.labels import Labels
from unbraid.core.messages import unmarked
from unbraid.scorers.default import DefaultScorer
from unbraid.scorers.default.training.epochs import TrainingSet, epochs
from unbraid.scorers.default.training.examples import Examples
from unbraid.scorers.default.training.fitting import checked_arrays, judge
from unbraid.scorers.default.training.network import Network
from unbraid.scorers.default.training.options import Options
from unbraid.scorers.default.training.samples import Line, Sample, around_labels, sample_of
from unbraid.scorers.default.training.teaching import predict, taught

_HELD_BACK = 5
"""One stretch of labels in this many is held back, to judge the new weights."""

_STRETCH = 25
_FEWEST = 10
"""With fewer held-back labels than this, nothing can show that new weights are better."""


class _Validation(NamedTuple):
    loss: float
    accuracy: float

    def __str__(self) -> str:
        placed = f", {self.accuracy:.1f}% placed rightly" if self.accuracy else ""
        return f"loss {self.loss:.3f}{placed}"


def fine_tuned(
    start: DefaultScorer,
    data: Sequence[Labels],
    dev: Sequence[Labels],
    options: Options,
    seed: int,
    advance: Callable[[float], None],
    report: Callable[[str], None],
) -> DefaultScorer:
    """Return the model of the epoch that does best on held-back labels, or `start` if none helps.

    Args:
        dev: The labels to judge by. Without any, a fifth of `data` is held back.
    """
    options = msgspec.structs.replace(
        options, lookahead=start.lookahead, taught_share=1.0, invented_share=0.0
    )
    network, samples = Network(start.weights), [sample_of(log) for log in data]
    training_set = TrainingSet((), (), start.lexicon, start.features, options)
    if dev:
        held_back = [_for_validation(sample_of(log), log) for log in dev]
    else:
        samples, held_back = _split(samples)
        held_back = list(map(_for_validation, held_back, data))
    examples = Examples(held_back, start.lexicon, start.features, lambda: start.lookahead)
    if len(examples) < _FEWEST:
        report(
            f"Only {len(examples)} labels can be held back to judge new weights, so the old ones "
            f"are kept. Give at least {_FEWEST * _HELD_BACK} labels, or more with --dev."
        )
        return start
    # Corrections and marks are a biased sample: they are the links that were hard to guess. The
    # model's own answers for the messages around them keep it from expecting those everywhere.
    own, others = taught(samples, [predict(network, samples, training_set)], everywhere=False)
    training_set = replace(training_set, samples=own, taught=others)
    before = best = _Validation(*judge(network, examples))
    kept, weights = 0, start.weights
    for epoch in epochs(network, training_set, seed, advance):
        validation = _Validation(*judge(network, examples))
        if validation.loss < best.loss and validation.accuracy >= before.accuracy:
            kept, best, weights = epoch, validation, checked_arrays(network)
    report(f"Before, on {len(examples):,} held-back labels: {before}")
    report(
        f"After: {best}. Keeping epoch {kept}."
        if kept
        else "No epoch did better. The old weights are kept."
    )
    return DefaultScorer(start.lexicon, weights, start.lookahead, start.features, start.decoding)


def _split(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Return each log twice: with the labels to learn from, and with those held back."""
    total = sum(line.labelled for sample in samples for line in sample)
    stretch = min(_STRETCH, math.ceil(total / _HELD_BACK / 2))
    learned: list[Sample] = []
    held: list[Sample] = []
    count = 0
    for sample in samples:
        pairs = []
        for line in sample:
            is_held = count // stretch % _HELD_BACK == _HELD_BACK - 1
            count += line.labelled
            blank = Line(line.message, line.second)
            pairs.append((blank, line) if is_held else (line, blank._replace(thread=line.thread)))
        learned.append([first for first, _ in pairs])
        held.append([second for _, second in pairs])
    return learned, held


def _for_validation(sample: Sample, log: Labels) -> Sample:
    """Return the lines to judge by. A mark that serves as a label is hidden; others are facts."""
    if log.from_marks:
        hidden = (line._replace(message=unmarked(line.message)) for line in sample)
        sample = [new if old.labelled else old for old, new in zip(sample, hidden, strict=True)]
    return around_labels(
        [line._replace(labelled=False) if line.message.reply_to else line for line in sample]
    )
