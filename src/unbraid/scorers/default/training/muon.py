"""The Muon optimizer (Jordan et al., 2024).

`torch.optim.Muon` always works in bfloat16. On a CPU without that type, its step over this network
took 148 ms where this one takes 12, which would make the whole training about four times as slow.
"""

import torch
from torch import Tensor

_MOMENTUM = 0.95
_STEPS = 5

_POLYNOMIAL = (3.4445, -4.775, 2.0315)
"""Applied a few times, it takes every singular value below 1 to about 1."""

_AS_ADAM = 0.2
"""The usual size of an entry of Adam's step, so that the two take like learning rates."""


class Muon(torch.optim.Optimizer):
    """Momentum for matrices, with each step made equally long in all of its directions."""

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        super().__init__([{"params": matrices}], {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        [group] = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, _MOMENTUM))
            matrix *= 1 - group["lr"] * group["weight_decay"]
            matrix -= direction * (group["lr"] * _AS_ADAM * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    first, third, fifth = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_STEPS):
        square = matrix @ matrix.T
        matrix = first * matrix + (third * square + fifth * square @ square) @ matrix
    return matrix
