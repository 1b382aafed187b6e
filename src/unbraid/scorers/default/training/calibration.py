"""Correcting a network's sureness on chat that it has not learned from.

In a community that it has never seen, a network finds too few requests, and is too sure of itself.
Platt scaling corrects both, and is folded into the weights, so it costs nothing when scoring.
"""

import torch
from torch import Tensor
from torch.nn import functional

from unbraid.scorers.default.training.examples import Examples
from unbraid.scorers.default.training.network import Network

_FEWEST = 30
"""A head is left as it is unless so many labels say yes, and so many no."""


@torch.no_grad()
def calibrate(network: Network, examples: Examples) -> None:
    """Rescale the heads of requests, answers and solutions to fit the examples' labels."""
    if not network.sizes.head or not len(examples):
        return
    batches = examples.batches(1024, device=str(network.weights["link"].device))
    pairs = [(network.eval()(batch).roles, batch.outputs[:, 1:]) for batch in batches]
    logits, targets = (torch.cat(parts).T for parts in zip(*pairs, strict=True))
    for column, (said, right) in enumerate(zip(logits, targets, strict=True), 1):
        if min((right == 0).sum(), (right == 1).sum()) >= _FEWEST:
            slope, shift = platt_scaling(said[~right.isnan()], right[~right.isnan()])
            network.weights["outputs"][:, column] *= slope
            network.weights["outputs_bias"][column].mul_(slope).add_(shift)


@torch.enable_grad()
def platt_scaling(logits: Tensor, targets: Tensor) -> tuple[float, float]:
    """Return the slope and shift that make the logits likeliest, drawn a little to 1 and 0."""
    change = logits.new_zeros(2, requires_grad=True)
    optimizer = torch.optim.LBFGS([change], max_iter=50, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        scaled = logits * change[0].exp() + change[1]
        total = functional.binary_cross_entropy_with_logits(scaled, targets, reduction="sum")
        total += change @ change
        total.backward()
        return total

    optimizer.step(loss)
    return float(change[0].exp().detach()), float(change[1].detach())
