"""Score links, topics and requests on the model-labelled dev chat, by platform, as Markdown.

UNBRAID_DATA=... python benchmarks/modern_accuracy.py [--model M] [--rival M]...
"""

import argparse
import os
from itertools import groupby
from pathlib import Path

import unbraid
from unbraid.readers.labels import read_labels

COLUMNS = {
    "unmarked_accuracy": "Unmarked accuracy",
    "topic_one_to_one": "Topic 1-1",
    "topic_exact_f1": "Topic exact F1",
    "request_f1": "Request F1",
    "open_f1": "Open F1",
}


def row(chat: str, name: str, logs: list, *, intervals: bool) -> str:
    scores = unbraid.evaluate(logs, unbraid.load(name), intervals=intervals)
    cells = [f"{scores[key]:.1f}" for key in COLUMNS]
    if intervals:
        bounds = (f" ({scores[f'{key}_low']:.0f}–{scores[f'{key}_high']:.0f})" for key in COLUMNS)
        cells = [cell + bound for cell, bound in zip(cells, bounds, strict=True)]
    return f"| {chat} | `{name}` | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="default")
    parser.add_argument("--rival", action="append", help="the default is previous and time-gap")
    arguments = parser.parse_args()
    folder = Path(os.environ.get("UNBRAID_DATA", "")) / "modern" / "dev"
    logs = read_labels(sorted(folder.glob("*.jsonl")))
    platforms = groupby(logs, lambda log: log.name.partition("-")[0])
    print(f"| Chat | Model | {' | '.join(COLUMNS.values())} |\n{'| --- ' * (len(COLUMNS) + 2)}|")
    for platform, own in [("all", logs), *((name, list(own)) for name, own in platforms)]:
        chat = f"{platform}, {sum(len(log.threads) for log in own):,} messages"
        print(row(chat, arguments.model, own, intervals=True))
        for rival in arguments.rival or ("previous", "time-gap"):
            print(row("", rival, own, intervals=False), flush=True)


if __name__ == "__main__":
    main()
