"""Measure training speed and peak memory as in Table 4 of Findings, each model in a new process.

The transformers have the papers' encoders, their window of 50 and a batch of 4.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

import torch
from harness import corpus, once, parser, row

from unbraid.scorers.default.training import trainer as default
from unbraid.scorers.papers.training.recipe import read_recipe
from unbraid.scorers.papers.training.trainer import train

MODELS = ("bert", "albert", "poly-inline", "poly-batch", "dialbert", "default")
BATCH = 4


class Enough(Exception):
    """Ends a run before it spends time on saving."""


def transformer_speed(name, folder, precision, steps):
    """Time the first `steps` steps, from the end of the evaluation that precedes them."""
    moments = []

    def watch(task, done, total):
        if task == "Training" or (task == "Evaluating on dev" and done == total):
            moments.append(time.perf_counter())
            if len(moments) > steps:
                raise Enough

    changes = {"batch_size": BATCH, "micro_batch": 0, "dev_messages": 1, "precision": precision}
    changes |= {"post_train": False, "evaluate_every": 1}
    recipe = read_recipe(name, {key: str(value) for key, value in changes.items()})
    with suppress(Enough):
        train(recipe, corpus("dev")[:2], corpus("dev")[:1], folder, progress=watch)
    return BATCH * steps / (moments[-1] - moments[0])


def default_speed(folder):
    """Time a whole run of one epoch, features and word vectors included, at its own batch size."""
    logs = corpus("train")
    started = time.perf_counter()
    default.train(logs, [], folder, overrides={"epochs": "1"}, report=lambda line: None)
    return sum(len(log.threads) for log in logs) / (time.perf_counter() - started)


def measure(name, precision, steps):
    with tempfile.TemporaryDirectory() as folder:
        if name == "default":
            speed = default_speed(Path(folder))
        else:
            speed = transformer_speed(name, Path(folder), precision, steps)
    unit = 1 if sys.platform == "darwin" else 1024
    on_gpu = torch.cuda.max_memory_allocated() if torch.cuda.is_available() else 0
    peak = on_gpu or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return {"gigabytes": peak / 1e9, "messages_a_second": speed}


def main():
    options = parser(__doc__)
    options.add_argument("--steps", type=int, default=2, help="of each transformer; 200 on a GPU")
    arguments = options.parse_args()

    def measure_all():
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            return {
                name: pool.submit(measure, name, arguments.precision, arguments.steps).result()
                for name in arguments.only or MODELS
            }

    for name, figures in once(arguments.runs / "speed.json", measure_all).items():
        row(name, f"{figures['gigabytes']:.1f}", f"{figures['messages_a_second']:.3g}")


if __name__ == "__main__":
    main()
