"""A network and its optimizers as flat tensors, for the checkpoints of either trainer."""

from collections.abc import Mapping

import torch
from torch.optim import Optimizer

_WEIGHTS = "weights"


def state_tensors(
    module: torch.nn.Module, optimizers: Mapping[str, Optimizer]
) -> dict[str, torch.Tensor]:
    """Return the weights and each named optimizer's state, on the CPU."""
    tensors = {f"{_WEIGHTS}/{name}": each for name, each in module.state_dict().items()}
    for owner, optimizer in optimizers.items():
        for number, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{owner}/{number}/{name}": each for name, each in state.items()}
    # They are cloned, since safetensors refuses tied weights.
    return {name: each.cpu().contiguous().clone() for name, each in tensors.items()}


def restore_state(
    module: torch.nn.Module,
    optimizers: Mapping[str, Optimizer],
    tensors: Mapping[str, torch.Tensor],
) -> None:
    """Take up what `state_tensors` returned."""
    weights = {}
    states: dict[str, dict[int, dict[str, torch.Tensor]]] = {owner: {} for owner in optimizers}
    for path, tensor in tensors.items():
        owner, _, name = path.partition("/")
        if owner in states:
            number, _, name = name.partition("/")
            states[owner].setdefault(int(number), {})[name] = tensor.clone()
        else:
            weights[name] = tensor
    module.load_state_dict(weights)
    for owner, optimizer in optimizers.items():
        optimizer.load_state_dict(optimizer.state_dict() | {"state": states[owner]})
