"""The papers' losses. Each takes logits, with -inf for no candidate, and sums over messages."""

import torch
from torch import Tensor


def link_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy (Findings eq. 2). A row of `targets` sums to 1, or to 0 to add no loss."""
    return -torch.where(targets > 0, targets * logits.log_softmax(-1), 0).sum()


def conversation_loss(logits: Tensor, same_thread: Tensor) -> Tensor:
    """DialBERT eq. 12, where T is the width of the window."""
    return link_loss(logits, same_thread) / logits.shape[-1]


def in_batch_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy where every message's candidates are the true parents of the whole batch.

    Args:
        logits: Shape (messages, distinct parents).
        labels: The column of each message's own parent.
    """
    return torch.nn.functional.cross_entropy(logits, labels, reduction="sum")


def glove_loss(predicted: Tensor, counts: Tensor) -> Tensor:
    """The weighted squared error of Pennington et al. (2014), eq. 8 and 9."""
    return ((counts / 100).clamp(max=1) ** 0.75 * (predicted - counts.log()) ** 2).sum()
