"""Score links, topics and requests on model-labelled chat, by community, as Markdown.

UNBRAID_DATA=... python benchmarks/modern_accuracy.py [--model M] [--rival M]... [PIECE...]

Without pieces it scores `modern/dev`, and measures how large topics grow in whole Discord channels.
"""

import argparse
import os
from collections import Counter
from itertools import groupby
from pathlib import Path

import unbraid
from unbraid.readers.labels import read_labels

MODERN = Path(os.environ.get("UNBRAID_DATA", "")) / "modern"
COLUMNS = {
    "unmarked_accuracy": "Unmarked accuracy",
    "topic_one_to_one": "Topic 1-1",
    "topic_exact_f1": "Topic exact F1",
    "request_f1": "Request F1",
    "open_f1": "Open F1",
}
LONG_TOPIC = 100


def row(chat: str, name: str, logs: list, *, intervals: bool) -> str:
    scores = unbraid.evaluate(logs, unbraid.load(name), intervals=intervals)
    cells = [f"{scores[key]:.1f}" for key in COLUMNS]
    if intervals:
        bounds = (f" ({scores[f'{key}_low']:.0f}–{scores[f'{key}_high']:.0f})" for key in COLUMNS)
        cells = [cell + bound for cell, bound in zip(cells, bounds, strict=True)]
    return f"| {chat} | `{name}` | {' | '.join(cells)} |"


def community(log) -> str:
    """Name a piece's platform, which has one source but for a second Discord server."""
    return "pyscript" if "pyscript" in log.name else log.name.partition("-")[0]


def share_in_long_topics(name: str) -> float:
    """Return the percentage of messages in long topics, in the five largest Discord channels."""
    channels = [unbraid.read(path) for path in (MODERN / "unlabelled").glob("discord-*.jsonl")]
    largest, model = sorted(map(list, channels), key=len)[-5:], unbraid.load(name)
    sizes = Counter((r.channel, r.topic) for each in largest for r in model.disentangle(each))
    return 100 * sum(size for size in sizes.values() if size > LONG_TOPIC) / sizes.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pieces", nargs="*", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--rival", action="append", help="the default is previous and time-gap")
    arguments = parser.parse_args()
    logs = read_labels(arguments.pieces or sorted((MODERN / "dev").glob("*.jsonl")))
    communities = groupby(sorted(logs, key=community), community)
    rivals = arguments.rival or ("previous", "time-gap")
    print(f"| Chat | Model | {' | '.join(COLUMNS.values())} |\n{'| --- ' * (len(COLUMNS) + 2)}|")
    for title, own in [("all", logs), *((name, list(own)) for name, own in communities)]:
        chat = f"{title}, {sum(len(log.threads) for log in own):,} messages"
        print(row(chat, arguments.model, own, intervals=True))
        for rival in rivals:
            print(row("", rival, own, intervals=False), flush=True)
    if not arguments.pieces:
        print(f"\nMessages in topics of over {LONG_TOPIC}:")
        for name in (arguments.model, *rivals):
            print(f"{name}: {share_in_long_topics(name):.1f}%")


if __name__ == "__main__":
    main()
