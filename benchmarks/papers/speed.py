"""Measure training speed and peak GPU memory at full size, as in Table 4 of Findings.

Each recipe has the paper's encoder, its whole window of 50 and a batch of 4.
"""

import gc
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import torch
from harness import corpus, once, parser, row

from unbraid.papers.training.recipe import read_recipe
from unbraid.papers.training.trainer import train

RECIPES = ("bert", "dialbert", "bert-mf", "albert", "poly-inline", "poly-batch", "multi")
BATCH = 4
WARM_UP = 5


class Enough(Exception):
    """Ends a run before it spends time on saving."""


def measure(name, steps):
    """Time `steps` steps on two dev logs, and throw the weights away."""
    moments = []

    def watch(task, done, total):
        if task == "Training":
            torch.cuda.synchronize()
            moments.append(time.perf_counter())
            if len(moments) == WARM_UP + steps:
                raise Enough

    changes = {"batch_size": BATCH, "micro_batch": 0, "dev_messages": 1, "precision": "bfloat16"}
    changes |= {"post_train": False, "evaluate_every": 100, "epochs": 100}
    recipe = read_recipe(name, {key: str(value) for key, value in changes.items()})
    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    with tempfile.TemporaryDirectory() as folder, suppress(Enough):
        train(recipe, corpus("dev")[:2], corpus("dev")[:1], Path(folder), progress=watch)
    return {
        "gpu": torch.cuda.get_device_name(),
        "steps": steps,
        "gigabytes": (torch.cuda.max_memory_allocated() - before) / 1e9,
        "messages_a_second": BATCH * steps / (moments[-1] - moments[WARM_UP - 1]),
    }


def main():
    options = parser(__doc__)
    options.add_argument("--steps", type=int, default=30, help="how many are timed")
    arguments = options.parse_args()
    if not torch.cuda.is_available():
        options.error("this needs a CUDA device")
    for name in arguments.only or RECIPES:
        kept = arguments.runs / "speed" / f"{name}.json"
        figures = once(kept, lambda name=name: measure(name, arguments.steps))
        row(name, f"{figures['gigabytes']:.1f}", f"{figures['messages_a_second']:.3g}")


if __name__ == "__main__":
    main()
