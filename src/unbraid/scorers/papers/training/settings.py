"""Every setting of training. docs/training.md explains each."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How weights are fitted, whatever they are fitted to. A limit of 0 is no limit."""

    optimizer: Literal["adam", "adamw", "adamax", "adagrad"] = "adam"
    learning_rate: float = 1e-3
    head_learning_rate: float = 0.0
    weight_decay: float = 0.0
    warmup: float = 0.0
    decay: Literal["none", "linear"] = "none"
    clip: float = 0.0
    encoder_dropout: bool = True
    batch_size: int = 64
    micro_batch: int = 0
    epochs: float = 10.0
    max_steps: int = 0
    minutes: float = 0.0
    evaluate_every: float = 0.2
    patience: int = 3
    checkpoint_minutes: float = 5.0
    device: str = "auto"
    precision: Literal["auto", "float32", "float16", "bfloat16"] = "auto"

    def fault(self) -> str | None:
        """Say which setting is out of range, if any is."""
        for name in ("learning_rate", "batch_size", "epochs", "evaluate_every"):
            if not getattr(self, name):
                return f"{name} must be more than 0"
        return "warmup is a share of the run, so it must be under 1" if self.warmup >= 1 else None


@dataclass(frozen=True, kw_only=True)
class Objective:
    """What weights start from and are fitted to."""

    task: Literal["links", "post-training", "word-vectors", "counts", "rule", "average"] = "links"
    encoder: str = ""
    vectors: str = ""
    vector_width: int = 50
    post_train: bool = False
    forum: str = ""
    target: Literal["share", "latest"] = "share"
    negatives: Literal["window", "batch"] = "window"
    sample_far: float = 1.0
    conversation_alpha: float = 0.0
    thread_alpha: float = 0.0
    threads: int = 10
    thread_messages: int = 5
    thread_tokens: int = 360
    scorer: str = "default"
    dev_messages: int = 0

    def fault(self) -> str | None:
        """Say which setting is out of range, if any is."""
        for name in ("vector_width", "threads", "thread_messages", "thread_tokens"):
            if not getattr(self, name):
                return f"{name} must be at least 1"
        return None if 0 < self.sample_far <= 1 else "sample_far must be over 0 and at most 1"
