"""Choosing the device on which a network is trained or run."""

import os

import torch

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
    return torch.device(name)
