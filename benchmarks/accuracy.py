"""Score a model and the baselines on every kind of chat at hand, as Markdown tables.

UNBRAID_DATA=... python benchmarks/accuracy.py [--model M] [--test]
"""

import argparse
import os
import random
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import unbraid
from unbraid.core.labels import Labels
from unbraid.evaluation.counting import figures, tallies
from unbraid.evaluation.predictions import predict
from unbraid.metrics.aggregate import intervals, pooled
from unbraid.readers.labels import labels_of, read_labels
from unbraid.scorers.default.training.samples import Sample, sample_of
from unbraid.scorers.default.training.variation import without_names, without_times
from unbraid.scorers.loading import load_scorer

DATA = Path(os.environ.get("UNBRAID_DATA", ""))
IRC = DATA / "irc-disentanglement"
COLUMNS = {
    "link_f1": "Link F1",
    "vi": "VI",
    "ari": "ARI",
    "one_to_one": "1-1",
    "exact_f1": "Exact F1",
}


def changed(logs: list[Labels], change: Callable[[Sample], Sample]) -> list[Labels]:
    return [
        replace(log, messages=[line.message for line in change(sample_of(log))]) for log in logs
    ]


def with_unknown_words(sample: Sample) -> Sample:
    """Spell every word so that the model knows none; names and punctuation still work."""
    latin, greek = "abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρϙτυφχψωϝϟ"
    table = str.maketrans(latin + latin.upper(), greek + greek.upper())
    return [
        line._replace(
            message=m._replace(speaker=m.speaker.translate(table), text=m.text.translate(table))
        )
        for line in sample
        for m in [line.message]
    ]


def zoom_replies() -> list[Labels]:
    """Return the threads that replies mark, in every Zoom chat that has some."""
    found = []
    for path in sorted((DATA / "zoom").rglob("*.txt")):
        try:
            found += labels_of(unbraid.read(path), marks=True)
        except unbraid.UnbraidError:
            continue
    return found


def sets(test: bool) -> Iterator[tuple[str, list[Labels]]]:
    if test:
        yield "Ubuntu test", read_labels([IRC / "test"])
        yield "Channel Two", read_labels([IRC / "channel-two"])
        yield "Zoom, marked replies", zoom_replies()
        return
    dev, common = read_labels([IRC / "dev"]), load_scorer("default").lexicon.common
    yield "Ubuntu dev", dev
    yield (
        "Gitter dev",
        read_labels([DATA / "gitter/nodejs.jsonl", DATA / "gitter/typescript.jsonl"]),
    )
    yield "`new-domains`", read_labels([IRC / "new-domains"])
    yield (
        "Ubuntu dev, no names",
        changed(dev, lambda s: without_names(s, common, 1, random.Random(0))),
    )
    yield "Ubuntu dev, no times", changed(dev, without_times)
    yield "Ubuntu dev, no known word", changed(dev, with_unknown_words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="default")
    parser.add_argument("--test", action="store_true", help="the sets that are only reported on")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", unbraid.UnbraidWarning)
    print(f"| Chat | Model | {' | '.join(COLUMNS.values())} |\n{'| --- ' * (len(COLUMNS) + 2)}|")
    notes = []
    for title, logs in sets(arguments.test):
        for name in (arguments.model, "previous", "time-gap"):
            counted = tallies(logs, predict(logs, unbraid.load(name)))
            scores = figures(pooled(counted))
            cells = (f"{scores[key]:.1f}" if key in scores else "–" for key in COLUMNS)
            print(
                f"| {title * (name == arguments.model)} | `{name}` | {' | '.join(cells)} |",
                flush=True,
            )
            if name == arguments.model and title in ("Ubuntu dev", "Ubuntu test"):
                bounds = intervals(counted, figures)
                notes.append(" | ".join("{:.1f}–{:.1f}".format(*bounds[key]) for key in COLUMNS))
        labels = sum(len(log.parents or log.threads) for log in logs)
        notes.append(f"{title}: {len(logs)} logs, {labels:,} labels")
    print("\n95% intervals of the first row, and sizes:", *notes, sep="\n")


if __name__ == "__main__":
    main()
