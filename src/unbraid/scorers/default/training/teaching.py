"""Having trained networks label what has no labels, for another network to learn from."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from unbraid.core.messages import SPOKEN
from unbraid.decoders.thread_mass import thread_mass
from unbraid.scorers.default.training.epochs import TrainingSet
from unbraid.scorers.default.training.examples import Examples
from unbraid.scorers.default.training.network import Network
from unbraid.scorers.default.training.samples import UNKNOWN, Line, Sample, around_labels

Predictions = Mapping[str, NDArray[Any]]
"""What a network says of each spoken message of some logs, in their order.

`distances` are its candidates in lines, `links` their probabilities, and `outputs` those of
`OUTPUTS`.
"""

_SHARES = 6
_NEAR = 5
_BLIND = 30
"""A log's first lines mostly answer what came before it, so nothing is learned from them."""


def has_gaps(samples: Sequence[Sample]) -> bool:
    """Say whether enough messages lack labels for teachers to be worth their time."""
    spoken = (line for each in samples for line in each[_BLIND:] if line.message.kind in SPOKEN)
    return sum(not line.labelled for line in spoken) > _BLIND


@torch.no_grad()
def predict(network: Network, samples: Sequence[Sample], training_set: TrainingSet) -> Predictions:
    """Run a network over whole logs, with their marks in view."""
    parts: dict[str, list[NDArray[Any]]] = {"distances": [], "links": [], "outputs": []}
    device = str(network.weights["link"].device)
    for sample in samples:
        every = [Line(m.message, m.second, labelled=True, encoding=m.encoding) for m in sample]
        examples = Examples(
            [every],
            training_set.lexicon,
            training_set.features,
            lambda: training_set.options.lookahead,
        )
        lines = examples.arrays["lines"]
        parts["distances"].append((lines[:, :1] - lines).astype(np.int32))
        for batch in examples.batches(1024, device=device):
            logits = network.eval()(batch)
            links, outputs = logits.links.exp(), torch.full_like(batch.outputs, math.nan)
            if logits.topic_starts is not None and logits.roles is not None:
                starts = logits.topic_starts.gather(1, links.argmax(1, keepdim=True))
                outputs = torch.cat([starts, logits.roles], 1).sigmoid()
            parts["links"].append(links.half().cpu().numpy())
            parts["outputs"].append(outputs.half().cpu().numpy())
    return {name: np.concatenate(arrays) for name, arrays in parts.items()}


def taught(
    samples: Sequence[Sample], predictions: Sequence[Predictions], *, everywhere: bool = True
) -> tuple[list[Sample], list[Sample]]:
    """Return the labelled logs with the teachers' missing outputs added, and the teachers' logs.

    The latter are the same logs, labelled just where the former are not. A message that has
    labels in any log is left out of them, since a log may be a longer copy of another.

    Args:
        everywhere: If false, only messages near a label are taught, which bounds the work.
    """
    links, outputs = (
        np.array([each[name] for each in predictions], np.float32).mean(axis=0)
        for name in ("links", "outputs")
    )
    best = np.argsort(-links, axis=1, kind="stable")[:, :_SHARES]
    shares = np.take_along_axis(links, best, axis=1)
    shares /= shares.sum(axis=1, keepdims=True)
    distances = np.take_along_axis(predictions[0]["distances"], best, axis=1)
    rows = zip(distances, shares, outputs, strict=True)
    known = {
        _content(line)
        for sample in samples
        for line in sample
        if line.labelled and line.message.time
    }
    completed, others = [], []
    for sample in samples:
        labelled = np.array([line.labelled for line in sample])
        wanted = everywhere | binary_dilation(labelled, iterations=_NEAR)
        own, theirs, threads = list(sample), [], list(range(len(sample)))
        for index, line in enumerate(sample):
            if line.message.kind not in SPOKEN:
                theirs.append(Line(line.message, line.second))
                continue
            back, weights, said = (each.tolist() for each in next(rows))
            chosen = [index - at for at, weight in zip(back, weights, strict=True) if weight]
            weights = weights[: len(chosen)]
            threads[index] = threads[chosen[thread_mass(weights, [threads[at] for at in chosen])]]
            parents = tuple(sample[at].message.id for at in chosen)
            if line.labelled and line.outputs is UNKNOWN:
                agrees = parents[0] in line.parents
                own[index] = line._replace(outputs=_applicable(said, agrees and back[0] != 0))
            is_new = (
                index >= _BLIND
                and bool(wanted[index])
                and not line.labelled
                and _content(line) not in known
            )
            said = _applicable(said, back[0] != 0)
            thread = str(threads[index])
            fields = thread, parents, is_new, tuple(weights), said, line.encoding
            theirs.append(Line(line.message, line.second, *fields))
        completed.append(around_labels(own))
        others.append(around_labels(theirs))
    return list(filter(None, completed)), list(filter(None, others))


def _applicable(outputs: Sequence[float], has_parent: bool) -> tuple[float, ...]:
    """Keep whether a message starts a topic only where the teachers judged it by its parent."""
    return (outputs[0] if has_parent else math.nan, *outputs[1:])


def _content(line: Line) -> tuple[str, str, str | None]:
    return line.message.speaker, line.message.text, line.message.time
