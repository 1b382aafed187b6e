"""Fine-tune the default model on the start of a log that it has not seen, and score the rest.

UNBRAID_DATA=... python benchmarks/fine_tuning.py [--set KEY=VALUE]...
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

import unbraid
from unbraid.core.labels import Labels
from unbraid.readers.labels import read_labels
from unbraid.scorers.default.training.trainer import train

DATA = Path(os.environ.get("UNBRAID_DATA", ""))
SEEDS = range(3)
COLUMNS = {"link_f1": "Link F1", "one_to_one": "1-1", "exact_f1": "Exact F1"}
ROOMS = {
    "#linux (Channel Two)": ("irc-disentanglement/channel-two", (200, 500, 1000)),
    "Gitter typescript": ("gitter/typescript.jsonl", (200, 500, 1000)),
    "`new-domains`, mean of its rooms": ("irc-disentanglement/new-domains", (100,)),
}


def part(log: Labels, start: int, stop: int | None) -> Labels:
    """Keep a run of the labels, and no message after the last of them."""
    ids = list(log.threads)[start:stop]
    return replace(
        log,
        threads={each: log.threads[each] for each in ids},
        parents=log.parents and {each: log.parents[each] for each in ids},
        messages=log.messages[: log.positions()[ids[-1]] + 1],
    )


def row(title: str, size: int, seconds: str, runs: list[dict[str, float]]) -> None:
    means = (f"{np.mean([r[key] for r in runs]):.1f}" if key in runs[0] else "–" for key in COLUMNS)
    print(f"| {title} | {size:,} | {seconds} | {' | '.join(means)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    overrides = dict(each.split("=") for each in parser.parse_args().set)
    print(f"| Room | Labels | Seconds | {' | '.join(COLUMNS.values())} |\n{'| --- ' * 6}|")
    for title, (path, sizes) in ROOMS.items():
        logs = read_labels([DATA / path])
        rests = [[part(log, max(sizes), None)] for log in logs]
        scored = f"{title}: {len(rests[0][0].threads):,} later messages"
        row(scored, 0, "", [unbraid.evaluate(rest, unbraid.load()) for rest in rests])
        for size in sizes:
            runs, start = [], time.perf_counter()
            for (log, rest), seed in product(zip(logs, rests, strict=True), SEEDS):
                with tempfile.TemporaryDirectory() as folder:
                    options = {"init": "default", "seed": seed, "overrides": overrides}
                    train([part(log, 0, size)], [], Path(folder), **options)
                    runs.append(unbraid.evaluate(rest, unbraid.load(folder)))
            row("", size, f"{(time.perf_counter() - start) / len(runs):.0f}", runs)


if __name__ == "__main__":
    main()
