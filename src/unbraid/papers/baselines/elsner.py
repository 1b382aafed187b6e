"""Elsner and Charniak's (2008) method: classify pairs of messages, then cluster by voting."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from scipy.special import expit

from unbraid.core.messages import Message
from unbraid.core.scores import Floats, Indexes, Scores
from unbraid.papers.baselines.elsner_features import NAMES, RAREST, pairs_of
from unbraid.scorers.folder import CONFIG, damaged, save_model
from unbraid.scorers.rules import certain


@dataclass(frozen=True)
class Elsner:
    """A logistic model of whether two messages share a thread, with a weight for each feature."""

    weights: dict[str, float]
    bias: float
    rarity: dict[str, Annotated[int, msgspec.Meta(ge=0, le=RAREST)]]

    def score(self, messages: Sequence[Message], *, first: int = 0) -> Iterator[Scores]:
        """Yield the scores of `messages[first:]`, which name one parent for each."""
        if first < len(messages):
            # The context is clustered too, so that its messages can vote together.
            pairs, features = pairs_of(messages, 0, self.rarity)
            weights = np.array([self.weights[name] for name in NAMES], np.float32)
            parents = vote(len(messages), pairs, expit(features @ weights + self.bias))
            yield certain(first, parents[first:])

    def save(self, folder: Path) -> None:
        save_model(folder, "elsner", msgspec.to_builtins(self), {})


def vote(count: int, pairs: Indexes, probabilities: Floats) -> list[int]:
    """Put each message in the thread whose members' votes, p - 0.5, have the largest sum.

    If no sum is positive it opens a thread. The method finds threads and not links, so a
    message's parent is simply the member that voted highest for it.

    Args:
        pairs: The later and the earlier message of each pair, ordered by the later.
    """
    parents, threads = list(range(count)), list(range(count))
    rows = zip(*pairs.T.tolist(), probabilities.tolist(), strict=True)
    for later, own in groupby(rows, key=lambda row: row[0]):
        votes = defaultdict(list)
        for _, earlier, probability in own:
            votes[threads[earlier]].append((probability - 0.5, earlier))
        total, thread = max((sum(v for v, _ in cast), name) for name, cast in votes.items())
        if total > 0:
            parents[later], threads[later] = max(votes[thread])[1], thread
    return parents


def load(folder: Path, config: Mapping[str, Any]) -> Elsner:
    """Load a folder that `unbraid train elsner` wrote."""
    try:
        scorer = msgspec.convert(config, Elsner)
    except msgspec.ValidationError as error:
        raise damaged(folder / CONFIG, error) from error
    if odd := scorer.weights.keys() ^ set(NAMES):
        raise damaged(folder / CONFIG, f"the feature {min(odd)} is not in both it and this unbraid")
    return scorer
