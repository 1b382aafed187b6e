"""What the papers' benchmarks share: the corpus, one folder of runs, and saved scores.

Every script takes the folder of runs as its first argument, and goes on from what is in it.
"""

import argparse
import json
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np

from unbraid.core.files import whole_file
from unbraid.core.messages import unmarked
from unbraid.core.progress import silent
from unbraid.core.scores import Scores
from unbraid.evaluation.evaluate import predict
from unbraid.papers.training.recipe import read_recipe
from unbraid.papers.training.trainer import train
from unbraid.readers.labels import read_labels


class SavedScores:
    """A scorer that replays a model's scores, so that decoders and ensembles need no weights."""

    def __init__(self, folder):
        self._logs = {}
        for path in folder.glob("*.scores.npz"):
            with np.load(path) as arrays:
                self._logs |= dict(arrays)

    def score(self, messages, *, first=0):
        start, offsets, parents, log_probs = (
            self._logs[f"{messages[0].channel} {name}"]
            for name in ("first", "offsets", "parents", "log_probs")
        )
        yield Scores(int(start), offsets, parents, log_probs.astype(np.float32)).since(first)

    @staticmethod
    def write(folder, part, scorer):
        """Score the labelled messages of a part of the corpus, unless that has been done."""
        path, arrays = folder / f"{part}.scores.npz", {}
        if path.exists():
            return
        for log in corpus(part):
            messages, first = list(map(unmarked, log.messages)), min(log.thread_indexes())
            scores = Scores.join(list(scorer.score(messages, first=first)))
            own = {"first": first, "offsets": scores.offsets, "parents": scores.parents}
            own["log_probs"] = scores.log_probs.astype(np.float16)
            arrays |= {f"{messages[0].channel} {name}": value for name, value in own.items()}
        with whole_file(path) as file:
            np.savez_compressed(file, **arrays)


def parser(description):
    made = argparse.ArgumentParser(description=description)
    made.add_argument("runs", type=Path, help="where models and figures are kept")
    made.add_argument("only", nargs="*", help="the rows to run; by default, all")
    return made


@cache
def corpus(part):
    """Return the logs of train, dev or test, or every third training log as `train-third`."""
    if part == "train-third":
        return corpus("train")[::3]
    folder = Path(os.environ.get("UNBRAID_DATA", "")) / "irc-disentanglement" / part
    if not folder.is_dir():
        sys.exit(f"{folder}: no such folder. Set UNBRAID_DATA as docs/papers.md says.")
    return read_labels([folder])


def fit(recipe, folder, *, data=None, dev=None, seed=0, scorer=None, progress=silent, **settings):
    """Do what `unbraid train` does, without reading the corpus again."""
    return train(
        read_recipe(recipe, {key: str(value) for key, value in settings.items()}),
        data or corpus("train"),
        dev or corpus("dev"),
        folder,
        seed=seed,
        scorer=scorer,
        progress=progress,
        report=lambda line: print(line, file=sys.stderr, flush=True),
    )


def write_predictions(model):
    """Keep a model's links for the test set in predictions/."""
    logs = corpus("test")
    lines = [
        f"{log.name}:{parent} {child} -\n"
        for log, prediction in zip(logs, predict(logs, model), strict=True)
        for child in log.parents
        for parent in prediction.labels.parents[child]
    ]
    path = Path(__file__).with_name("predictions") / f"{model.name}.test.graphs.txt"
    path.write_text("".join(lines))


def once(path, measure):
    """Return the figures kept in a JSON file, measuring them if there is none yet."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(), indent=1))
    return json.loads(path.read_text())


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
