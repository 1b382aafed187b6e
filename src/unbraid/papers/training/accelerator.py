"""Starting Accelerate, which joins the processes of one run."""

import os

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs


def start_accelerator(device: torch.device) -> Accelerator:
    """Join the other processes, if torchrun or `accelerate launch` started several.

    Accelerate fixes its device and precision once for the whole process, while each recipe has
    its own. So the training loop sets both, and Accelerate only connects the processes.
    """
    if device.type == "cuda":
        torch.cuda.set_device(device)
    return Accelerator(
        cpu=device.type != "cuda" or "LOCAL_RANK" not in os.environ,
        device_placement=False,
        mixed_precision="no",
        # Some weights, such as an encoder's pooler, get no gradient in some recipes.
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
