"""The optimizer of a schedule, and its learning rate over a run."""

from typing import Any

import torch

from unbraid.papers.training.settings import Schedule
from unbraid.papers.training.task import Task


def make_optimizer(task: Task, schedule: Schedule) -> torch.optim.Optimizer:
    """Build the optimizer. Each group of weights keeps its full learning rate as `peak`."""
    pretrained = set(task.pretrained())
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for weight in task.parameters():
        rate = 0.0 if weight in pretrained else schedule.head_learning_rate
        # As in BERT, biases and the scales of layer norms do not decay.
        decay = schedule.weight_decay if weight.ndim > 1 else 0.0
        groups.setdefault((rate or schedule.learning_rate, decay), []).append(weight)
    options: list[dict[str, Any]] = [
        {"params": weights, "lr": rate, "peak": rate, "weight_decay": decay}
        for (rate, decay), weights in groups.items()
    ]
    if schedule.optimizer == "adamax":
        return torch.optim.Adamax(options)
    if schedule.optimizer == "adagrad":
        return torch.optim.Adagrad(options, initial_accumulator_value=1e-6)
    adam = torch.optim.AdamW if schedule.optimizer == "adamw" else torch.optim.Adam
    return adam(options, fused=True)


def rate_share(schedule: Schedule, done: float) -> float:
    """Return the share of the full learning rate to use when `done` of the run, 0 to 1, is over."""
    if done < schedule.warmup:
        return done / schedule.warmup
    return max(0.0, (1 - done) / (1 - schedule.warmup)) if schedule.decay == "linear" else 1.0
