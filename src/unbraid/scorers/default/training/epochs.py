"""Taking a network through the epochs, each of which sees the logs changed anew."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from unbraid.scorers.default.features.extractor import FeatureNames
from unbraid.scorers.default.features.lexicon import Lexicon
from unbraid.scorers.default.training.checkpoint import resume_fitter, save_fitter
from unbraid.scorers.default.training.examples import Examples
from unbraid.scorers.default.training.fitting import Fitter
from unbraid.scorers.default.training.invented import exchanges_in, invented
from unbraid.scorers.default.training.network import Network
from unbraid.scorers.default.training.options import Options
from unbraid.scorers.default.training.samples import Sample
from unbraid.scorers.default.training.variation import has_marks, varied, without_marks

_BLIND = 0.2
"""The share of messages that see nothing of what follows them, as in a stream."""

_FEWEST_STEPS = 20
"""An epoch over few labels takes smaller batches, so that it has this many."""


@dataclass(frozen=True)
class TrainingSet:
    """What a network learns from, and how it sees it.

    Attributes:
        samples: Logs with labels.
        taught: Logs that only teachers labelled.
    """

    samples: Sequence[Sample]
    taught: Sequence[Sample]
    lexicon: Lexicon
    features: FeatureNames
    options: Options

    def examples(self, chance: random.Random) -> Examples:
        """Return one epoch's examples."""

        def lookahead() -> int:
            return 0 if chance.random() < _BLIND else self.options.lookahead

        return Examples(self._drawn(chance), self.lexicon, self.features, lookahead)

    def _drawn(self, chance: random.Random) -> Iterator[Sample]:
        # In view, marks teach how the model is used. Hidden, their replies are labels too.
        hidden = [without_marks(sample) for sample in self.samples if has_marks(sample)]
        taught = [each for each in self.taught if chance.random() < self.options.taught_share]
        labelled = sum(line.labelled for sample in self.samples for line in sample)
        wanted = int(labelled * self.options.invented_share) if self.lexicon.meanings else 0
        more = list(invented(wanted, exchanges_in(self.samples), chance))
        for sample in (*self.samples, *hidden, *taught, *more):
            is_varied = chance.random() < self.options.variation
            yield from varied(sample, self.lexicon.common, chance) if is_varied else [sample]


def epochs(
    network: Network,
    training_set: TrainingSet,
    seed: int,
    advance: Callable[[float], None],
    checkpoint: Path | None = None,
) -> Iterator[int]:
    """Train a network on its device, and yield each epoch's number, from 1, as it ends.

    Args:
        advance: Called with the share of the work that is done.
        checkpoint: A file to go on from, which is written after each epoch.
    """
    options, device = training_set.options, str(network.weights["link"].device)
    fitter = Fitter(network, options)
    for epoch in range(resume_fitter(fitter, checkpoint) if checkpoint else 0, options.epochs):
        # Each epoch has seeds of its own, so that a resumed run equals an unbroken one.
        chance = random.Random(f"{seed} {epoch}")
        torch.manual_seed(chance.getrandbits(32))
        shuffler = np.random.default_rng(chance.getrandbits(32))
        examples = training_set.examples(chance)
        size = min(options.batch_size, len(examples) // _FEWEST_STEPS + 1)
        for step, batch in enumerate(examples.batches(size, shuffler, device)):
            done = (epoch + step * size / len(examples)) / options.epochs
            fitter.step(batch, done)
            advance(done)
        del examples  # Two epochs' worth would double the memory.
        if checkpoint:
            save_fitter(fitter, epoch + 1, checkpoint)
        yield epoch + 1
