"""Taking networks through the epochs, each of which sees the logs changed anew."""

import random
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from unbraid.scorers.default.features.extractor import FeatureNames
from unbraid.scorers.default.features.lexicon import Lexicon
from unbraid.scorers.default.training.examples import Examples
from unbraid.scorers.default.training.fitting import Fitter
from unbraid.scorers.default.training.network import Network
from unbraid.scorers.default.training.options import Options
from unbraid.scorers.default.training.samples import Sample
from unbraid.scorers.default.training.variation import varied

_BLIND = 0.2
"""The share of messages that see nothing of what follows them, as in a stream."""

_FEWEST_STEPS = 20
"""An epoch over few labels takes smaller batches, so that it has this many."""


def epochs(
    networks: Sequence[Network],
    samples: Sequence[Sample],
    lexicon: Lexicon,
    options: Options,
    seed: int,
    advance: Callable[[float], None],
    features: FeatureNames | None = None,
) -> Iterator[int]:
    """Train the networks side by side, and yield each epoch's number, from 1, as it ends.

    Args:
        advance: Called with the share of the work that is done.
    """
    chance, shuffler = random.Random(seed), np.random.default_rng(seed)
    fitters = [Fitter(network, options.learning_rate) for network in networks]

    def lookahead() -> int:
        return 0 if chance.random() < _BLIND else options.lookahead

    def drawn() -> Iterator[Sample]:
        for sample in samples:
            is_varied = chance.random() < options.variation
            yield from varied(sample, lexicon.common, chance) if is_varied else [sample]

    for epoch in range(options.epochs):
        examples = Examples(drawn(), lexicon, lookahead, features)
        size = min(options.batch_size, len(examples) // _FEWEST_STEPS + 1)
        for number, fitter in enumerate(fitters):
            for step, batch in enumerate(examples.batches(size, shuffler)):
                within = step * size / len(examples)
                fitter.step(batch, (epoch + within) / options.epochs)
                advance((epoch + (number + within) / len(fitters)) / options.epochs)
        del examples  # Two epochs' worth would double the memory.
        yield epoch + 1
