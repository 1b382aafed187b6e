"""Choosing the device to train on, and starting Accelerate for it."""

import os

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from unbraid.core.errors import ModelError


def choose_device(name: str) -> torch.device:
    """Return the device that `--device` names. Under a launcher, `cuda` is this process's GPU."""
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


def start_accelerator(device: torch.device) -> Accelerator:
    """Join the other processes, if torchrun or `accelerate launch` started several.

    Accelerate fixes its device and precision once for the whole process, while each recipe has
    its own. So the training loop sets both, and Accelerate only connects the processes.
    """
    return Accelerator(
        cpu=device.type != "cuda" or "LOCAL_RANK" not in os.environ,
        device_placement=False,
        mixed_precision="no",
        # Some weights, such as an encoder's pooler, get no gradient in some recipes.
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
