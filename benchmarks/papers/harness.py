"""What the papers' benchmarks share: the corpus, one folder of runs, and Markdown rows.

Every script takes the folder of runs as its first argument, and goes on from what is in it.
"""

import argparse
import json
import os
import sys
from functools import cache
from pathlib import Path

from unbraid.evaluation.evaluate import evaluate
from unbraid.readers.labels import read_labels
from unbraid.scorers.loading import load_scorer
from unbraid.scorers.papers.training.recipe import read_recipe
from unbraid.scorers.papers.training.trainer import train

THREAD_FIGURES = ("link_f1", "vi", "one_to_one", "exact_f1")


class CachedScorer:
    """Caches a model's scores, since several ensembles score the same logs with it."""

    def __init__(self, folder):
        self._scorer = load_scorer(folder)
        self._known = {}

    def score(self, messages, *, first=0):
        log = messages[0].channel, first
        if log not in self._known:
            self._known[log] = list(self._scorer.score(messages, first=first))
        return iter(self._known[log])


def parser(description):
    made = argparse.ArgumentParser(description=description)
    made.add_argument("runs", type=Path, help="where models and figures are kept")
    made.add_argument("only", nargs="*", help="the rows to run; by default, all")
    made.add_argument(
        "--precision",
        default="auto",
        help="as in docs/training.md; bfloat16 pays on a CPU with AMX, and is very slow on others",
    )
    return made


@cache
def corpus(part):
    """Return the logs of train, dev or test, or the two dev logs that are `dev-subset`."""
    if part == "dev-subset":
        return corpus("dev")[2::5]
    folder = Path(os.environ.get("UNBRAID_DATA", "")) / "irc-disentanglement" / part
    if not folder.is_dir():
        sys.exit(f"{folder}: no such folder. Set UNBRAID_DATA as docs/papers.md says.")
    return read_labels([folder])


def fit(recipe, folder, *, data=None, dev=None, seed=0, init=(), **settings):
    """Do what `unbraid train` does, without reading the corpus again."""
    return train(
        read_recipe(recipe, {key: str(value) for key, value in settings.items()}),
        data or corpus("train"),
        dev or corpus("dev"),
        folder,
        seed=seed,
        init=list(map(str, init)),
        report=lambda line: print(line, file=sys.stderr, flush=True),
    )


def once(path, measure):
    """Return the figures kept in a JSON file, measuring them if there is none yet."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(), indent=1))
    return json.loads(path.read_text())


def score(runs, name, part, load_model, **decoding):
    """Print a model's link F1, VI, one-to-one and exact F1 on a part of the corpus."""
    figures = once(
        runs / f"{name}.{part}.json", lambda: evaluate(corpus(part), load_model(), **decoding)
    )
    row(name, " / ".join(f"{figures[each]:.1f}" for each in THREAD_FIGURES))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
