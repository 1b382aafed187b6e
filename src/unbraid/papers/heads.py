"""The parts that turn the vectors of pairs into scores.

Each takes `vectors`, shape (pairs, width), and `self_pairs`, which gives for each pair the row
of `vectors` in which its message is paired with itself.
"""

from typing import Any

import torch
from torch import Tensor, nn

from unbraid.papers.design import Design


class LinearHead(nn.Module):
    """One linear layer (Findings eq. 5)."""

    def __init__(self, width: int, design: Design) -> None:
        super().__init__()
        self.score = nn.Linear(width, 1)

    def forward(self, vectors: Tensor, self_pairs: Tensor) -> Tensor:
        return self.score(vectors).squeeze(-1)


class _Softsign(torch.autograd.Function):
    """x / (1 + |x|). PyTorch's own makes three times as many passes to find the gradient."""

    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        divisor = values.abs().add_(1)
        context.save_for_backward(divisor)
        return values / divisor

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        (divisor,) = context.saved_tensors
        return (gradient / divisor).div_(divisor)


class SoftsignHead(nn.Module):
    """Two softsign layers and a sum (Findings eq. 8 to 10, and Kummerfeld et al.)."""

    def __init__(self, width: int, design: Design) -> None:
        super().__init__()
        self.first = nn.Linear(width, design.head_width)
        self.second = nn.Linear(design.head_width, design.head_width)

    def forward(self, vectors: Tensor, self_pairs: Tensor) -> Tensor:
        # Half-precision kernels are compiled for each shape, so pad to a multiple of 64 rows.
        padded = nn.functional.pad(vectors, (0, 0, 0, -len(vectors) % 64))
        hidden = _Softsign.apply(self.second(_Softsign.apply(self.first(padded))))
        return hidden.sum(-1, dtype=torch.float32)[: len(vectors)]


class HeuristicHead(nn.Module):
    """DialBERT eq. 7 to 10, then the layer to one score that the paper omits."""

    def __init__(self, width: int, design: Design) -> None:
        super().__init__()
        self.dense = nn.Linear(4 * width, design.head_width)
        self.dropout = nn.Dropout(design.dropout)
        self.score = nn.Linear(design.head_width, 1)

    def forward(self, vectors: Tensor, self_pairs: Tensor) -> Tensor:
        target = vectors[self_pairs]
        compared = torch.cat([target, vectors, target * vectors, target - vectors], -1)
        return self.score(self.dropout(self.dense(compared).tanh())).squeeze(-1)


class SumHead(nn.Module):
    """Sums the Poly-encoder's element-wise products, which completes its dot product."""

    def __init__(self, width: int, design: Design) -> None:
        super().__init__()

    def forward(self, vectors: Tensor, self_pairs: Tensor) -> Tensor:
        return vectors.sum(-1)


HEADS = {"linear": LinearHead, "softsign": SoftsignHead, "heuristic": HeuristicHead, "sum": SumHead}
