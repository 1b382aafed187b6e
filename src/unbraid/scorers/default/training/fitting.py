"""Fitting one network to batches."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from unbraid.scorers.default.training.examples import Batch, Examples
from unbraid.scorers.default.training.network import IMPOSSIBLE, Network

_WEIGHT_DECAY = 0.2
_WARM_UP = 40
_SAME_THREAD = 0.1
_THREAD = 0.3


class Fitter:
    """Holds a network's optimizer. The learning rate falls to 0 as the work nears its end."""

    def __init__(self, network: Network, learning_rate: float) -> None:
        self.network, self._learning_rate, self._steps = network, learning_rate, 0
        words = network.weights["words"]
        others = [each for each in network.parameters() if each.requires_grad and each is not words]
        groups: list[dict[str, Any]] = [
            {"params": others},
            {"params": [words], "weight_decay": 0.0},
        ]
        self._optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True
        )

    def step(self, batch: Batch, done: float) -> None:
        """Learn from a batch, when the share `done` of all the work is done."""
        self._steps += 1
        for group in self._optimizer.param_groups:
            group["lr"] = self._learning_rate * min(self._steps / _WARM_UP, 1) * (1 - done)
        log_probs, same_thread = self.network.train()(batch)
        total = loss(log_probs, same_thread, batch)
        self._optimizer.zero_grad()
        (total / len(log_probs)).backward()
        self._optimizer.step()


def loss(log_probs: Tensor, same_thread: Tensor, batch: Batch) -> Tensor:
    """Sum the surprise at the right parent, at the right thread, and at who shares a thread."""
    linked, by_people = batch.parent.any(1), batch.taught.sum(1) == 0
    on_thread = torch.where(linked, _THREAD, 1 + _THREAD) * by_people
    pairwise = functional.binary_cross_entropy_with_logits(
        same_thread, batch.thread.float(), reduction="none"
    )
    return (
        (surprise(log_probs, batch.parent) * by_people).sum()
        + (surprise(log_probs, batch.thread) * on_thread).sum()
        - (log_probs * batch.taught).sum()
        + _SAME_THREAD * (pairwise * batch.known)[:, 1:].sum()
    )


def surprise(log_probs: Tensor, right: Tensor) -> Tensor:
    """Return minus the log of the probability of all right candidates; 0 if there is none."""
    return -log_probs.masked_fill(~right, IMPOSSIBLE).logsumexp(1) * right.any(1)


@torch.no_grad()
def judge(network: Network, examples: Examples) -> tuple[float, float]:
    """Return the mean surprise, and the percentage whose likeliest candidate is right.

    Right is the labelled parent, or where only threads are labelled, any member of the thread.
    """
    total = hits = 0.0
    for batch in examples.batches(1024):
        log_probs, _ = network.eval()(batch)
        right = torch.where(batch.parent.any(1, keepdim=True), batch.parent, batch.thread)
        total += float(surprise(log_probs, right).sum())
        hits += float(right.gather(1, log_probs.argmax(1, keepdim=True)).sum())
    return total / len(examples), 100 * hits / len(examples)
