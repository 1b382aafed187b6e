"""The device of this process, and its fellows when torchrun or Accelerate started several."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import distributed

from unbraid.core.errors import ModelError


@dataclass(frozen=True)
class Workers:
    """This process's place among those that train together. Only the leader writes."""

    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def leader(self) -> bool:
        return self.rank == 0

    def total(self, sums: Mapping[str, float]) -> dict[str, float]:
        """Add up the sums of every process. All must give the same names in the same order."""
        values = list(sums.values())
        if self.count > 1:
            shared = torch.tensor(values, dtype=torch.float64, device=self.device)
            distributed.all_reduce(shared)
            values = shared.tolist()
        return dict(zip(sums, values, strict=True))

    def wait(self) -> None:
        """Wait until every process has come this far."""
        if self.count > 1:
            distributed.barrier()

    def wrap(self, module: torch.nn.Module) -> Any:
        """Make a module average its gradients over the processes."""
        if self.count == 1:
            return module
        return torch.nn.parallel.DistributedDataParallel(module, find_unused_parameters=True)


@contextmanager
def join_workers(device_name: str) -> Iterator[Workers]:
    """Choose the device and, under a launcher, join the other processes."""
    device = _device(device_name)
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Workers(device)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Workers(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda":
        name = f"cuda:{os.environ.get('LOCAL_RANK', '0')}"
    usable = ["cpu", *(f"cuda:{number}" for number in range(torch.cuda.device_count()))]
    if torch.backends.mps.is_available():
        usable.append("mps")
    if name not in usable:
        raise ModelError(
            f"PyTorch finds no device {name!r} here. Give --device one of: {', '.join(usable)}."
        )
    device = torch.device(name)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return device
