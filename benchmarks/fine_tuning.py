"""Fine-tune on a few labels of a source that a model has never seen, and score the rest of it.

UNBRAID_DATA=... python benchmarks/fine_tuning.py BASE [--source NAME] [--set KEY=VALUE]...

BASE is a model folder. If it is not there yet, it is trained without the source and without
teachers, which takes about half an hour.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from modern_accuracy import COLUMNS

import unbraid
from unbraid.core.labels import Labels
from unbraid.readers.labels import read_labels
from unbraid.scorers.default.training.trainer import train

DATA = Path(os.environ.get("UNBRAID_DATA", ""))
SEEDS = range(3)
SIZES = (200, 500, 2000)
PIECES = 4
"""So many of the source's pieces are learned from. The others are scored."""


def first_labels(logs: list[Labels], count: int) -> list[Labels]:
    """Keep the first labels, and no message after the last of them."""
    kept = []
    for log in logs:
        if ids := list(log.threads)[:count]:
            messages = log.messages[: log.positions()[ids[-1]] + 1]
            kept.append(replace(log, messages=messages))
        count -= len(ids)
    return kept


def row(title: str, seconds: str, runs: list[dict[str, float]]) -> None:
    means = (f"{np.mean([run[key] for run in runs]):.1f}" for key in COLUMNS)
    print(f"| {title} | {seconds} | {' | '.join(means)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("base", type=Path)
    parser.add_argument("--source", default="telegram")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    pieces = sorted((DATA / "modern" / "train").glob("*.jsonl"))
    own = [path for path in pieces if path.name.startswith(arguments.source)]
    if not (arguments.base / "config.json").exists():
        others = [DATA / "irc-disentanglement" / "train", *sorted({*pieces} - {*own})]
        train(read_labels(others), [], arguments.base, overrides={"teachers": "0"})
    learned, scored = read_labels(own[:PIECES]), read_labels(own[PIECES:])
    lessons = {f"{size:,} labels": first_labels(learned, size) for size in SIZES}
    # Each piece was cut from a page of the export, whose name is the piece's without its number.
    pages = [DATA / "modern" / "unlabelled" / f"{p.stem.rpartition('-')[0]}.jsonl" for p in own]
    if all(page.exists() for page in pages):
        marks = read_labels({*pages[:PIECES]} - {*pages[PIECES:]}, marks=True)
        lessons[f"{sum(len(log.parents) for log in marks):,} marked replies"] = sorted(
            marks, key=lambda log: log.name
        )
    print(f"{sum(len(log.threads) for log in scored):,} messages scored, {len(SEEDS)} seeds\n")
    print(f"| Learned from | Seconds | {' | '.join(COLUMNS.values())} |\n{'| --- ' * 7}|")
    row("Nothing", "", [unbraid.evaluate(scored, unbraid.load(arguments.base))])
    overrides = dict(each.split("=") for each in arguments.set)
    for title, logs in lessons.items():
        runs, seconds = [], 0.0
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as folder:
                start, base = time.perf_counter(), str(arguments.base)
                train(logs, [], Path(folder), init=base, seed=seed, overrides=overrides)
                seconds += time.perf_counter() - start
                runs.append(unbraid.evaluate(scored, unbraid.load(folder)))
        row(title, f"{seconds / len(runs):.0f}", runs)


if __name__ == "__main__":
    main()
