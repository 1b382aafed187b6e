"""Every setting of training. docs/research/training.md explains each."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from unbraid.papers.setting_types import Count, Number, Positive, Share, Size

_SampledShare = Annotated[float, Meta(gt=0, le=1, description="over 0 and at most 1")]


class Schedule(Struct, frozen=True, kw_only=True):
    """How weights are fitted, whatever they are fitted to. A limit of 0 is no limit."""

    optimizer: Literal["adam", "adamw", "adamax", "adagrad"] = "adam"
    learning_rate: Positive = 1e-3
    head_learning_rate: Number = 0.0
    weight_decay: Number = 0.0
    warmup: Share = 0.0
    decay: Literal["none", "linear"] = "none"
    clip: Number = 0.0
    encoder_dropout: bool = True
    batch_size: Size = 64
    micro_batch: Count = 0
    epochs: Positive = 10.0
    max_steps: Count = 0
    minutes: Number = 0.0
    evaluate_every: Positive = 0.2
    patience: Count = 3
    checkpoint_minutes: Number = 5.0
    device: str = "auto"
    precision: Literal["auto", "float32", "float16", "bfloat16"] = "auto"


class Objective(Struct, frozen=True, kw_only=True):
    """What weights start from and are fitted to."""

    task: Literal[
        "links", "same-thread", "post-training", "word-vectors", "counts", "rule", "average"
    ] = "links"
    encoder: str = ""
    frozen_layers: Count = 0
    vectors: str = ""
    vector_width: Size = 50
    post_train: bool = False
    forum: str = ""
    target: Literal["share", "latest"] = "share"
    negatives: Literal["window", "batch"] = "window"
    sample_far: _SampledShare = 1.0
    conversation_alpha: Number = 0.0
    thread_alpha: Number = 0.0
    threads: Size = 10
    thread_messages: Size = 5
    thread_tokens: Size = 360
    scorer: str = "default"
    dev_messages: Count = 0
