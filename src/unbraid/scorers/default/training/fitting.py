"""Fitting one network to batches."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unbraid.core.errors import ModelError
from unbraid.core.scores import Floats
from unbraid.scorers.default.training.examples import Batch, Examples
from unbraid.scorers.default.training.muon import Muon
from unbraid.scorers.default.training.network import IMPOSSIBLE, Network, Outputs
from unbraid.scorers.default.training.options import Options

_WEIGHT_DECAY = 0.3
_WARM_UP = 40
_SAME_THREAD = 0.1
_THREAD = 0.3
_IMITATION = 0.15
_OUTPUT_WEIGHTS = (1.5, 3.0, 1.0, 1.0)


class Fitter:
    """Holds a network's optimizers. The learning rates fall to 0 as the work nears its end."""

    def __init__(self, network: Network, options: Options) -> None:
        self.network, self.steps = network, 0
        words = network.weights["words"]
        matrices = network.hidden_matrices() if options.matrix_learning_rate else []
        apart = set(map(id, [words, *matrices]))
        others = [p for p in network.parameters() if p.requires_grad and id(p) not in apart]
        groups: list[dict[str, Any]] = [
            {"params": [words], "weight_decay": 0.0},
            {"params": others},
        ]
        self.optimizers = {
            "adam": torch.optim.AdamW(
                groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
            ),
            "muon": Muon(matrices, _WEIGHT_DECAY),
        }
        self._rates = {"adam": options.learning_rate, "muon": options.matrix_learning_rate}

    def step(self, batch: Batch, done: float) -> None:
        """Learn from a batch, when the share `done` of all the work is done."""
        self.steps += 1
        total = loss(self.network.train()(batch), batch)
        self.network.zero_grad()
        (total / len(batch.real)).backward()
        for name, optimizer in self.optimizers.items():
            for group in optimizer.param_groups:
                group["lr"] = self._rates[name] * min(self.steps / _WARM_UP, 1) * (1 - done)
            optimizer.step()


def loss(outputs: Outputs, batch: Batch) -> Tensor:
    """Sum the surprise at the right parent and thread, at who shares a thread, and at each head."""
    linked, has_labels = batch.parent.any(1), batch.taught.sum(1) == 0
    on_thread = torch.where(linked, _THREAD, 1 + _THREAD) * has_labels
    pairwise = _cross_entropy(outputs.same_thread, batch.thread.float())
    return (
        (surprise(outputs.links, batch.parent & batch.allowed) * has_labels).sum()
        + (surprise(outputs.links, batch.thread & batch.allowed) * on_thread).sum()
        - (outputs.links * batch.taught * batch.allowed).sum()
        + _SAME_THREAD * (pairwise * batch.known)[:, 1:].sum()
        + head_loss(outputs, batch)
        + _IMITATION * outputs.imitation_error
    )


def head_loss(outputs: Outputs, batch: Batch) -> Tensor | float:
    """Sum the surprise at each of `OUTPUTS` that has a target."""
    if outputs.topic_starts is None or outputs.roles is None:
        return 0.0
    # A topic's start is judged at the right parent, or at the first pair if that is out of sight.
    parent = torch.where(batch.taught.any(1), batch.taught.argmax(1), batch.parent.int().argmax(1))
    logits = torch.cat([outputs.topic_starts.gather(1, parent[:, None]), outputs.roles], 1)
    weights = logits.new_tensor(_OUTPUT_WEIGHTS) * ~batch.outputs.isnan()
    total = (_cross_entropy(logits, batch.outputs.nan_to_num()) * weights).sum()
    # Where topics are labelled, it is judged at the parents that the network would choose, so that
    # a cut can mend a wrong link.
    cuts = _cross_entropy(outputs.topic_starts, (batch.cut_cost > 0).float())
    costs = outputs.links.detach().exp() * batch.cut_cost.abs()
    return total + _OUTPUT_WEIGHTS[0] * (cuts * costs).sum()


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")


def surprise(log_probs: Tensor, right: Tensor) -> Tensor:
    """Return minus the log of the probability of all right candidates; 0 if there is none."""
    return -log_probs.masked_fill(~right, IMPOSSIBLE).logsumexp(1) * right.any(1)


@torch.no_grad()
def judge(network: Network, examples: Examples) -> tuple[float, float]:
    """Return the mean surprise at the labels, and the percentage of messages placed rightly.

    Right is the labelled parent, or where only threads are labelled, any member of the thread.
    """
    total = hits = placed = 0.0
    for batch in examples.batches(1024, device=str(network.weights["link"].device)):
        outputs = network.eval()(batch)
        right = torch.where(batch.parent.any(1, keepdim=True), batch.parent, batch.thread)
        total += float(surprise(outputs.links, right & batch.allowed).sum())
        total += float(head_loss(outputs, batch))
        hits += float(right.gather(1, outputs.links.argmax(1, keepdim=True)).sum())
        placed += float(right.any(1).sum())
    return total / len(examples), 100 * hits / max(placed, 1)


def checked_arrays(network: Network) -> dict[str, Floats]:
    """Return a network's weights, unless its training has diverged."""
    weights = network.arrays()
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise ModelError("default: the training diverged. Set a lower learning_rate.")
    return weights
