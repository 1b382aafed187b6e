"""How many of the pairs of requests that are grouped together are about the same thing.

    UNBRAID_DATA=data python benchmarks/grouping.py [--embeddings MODEL] [--similarity S ...]

The requests are the labelled ones of the dev chat, all pieces at once, so no figure depends on the
bundled model. Pairs by one asker are left out. `grouping_pairs.csv` holds the pairs that a
language model labelled, without seeing their similarity:

    same       They ask the same, or report the same trouble: one answer would serve both.
    related    They are about one particular feature, tool or error, but ask different things.
    different  They share a product or some words at most.
"""

import argparse
import csv
from collections import Counter
from itertools import combinations
from pathlib import Path

from modern_chat import dev_pieces

import unbraid
from unbraid.insights.report.asked import Asked
from unbraid.insights.report.repeats import Likeness, find_repeats, rarity_in
from unbraid.requests.question import Question
from unbraid.result import links_of

RUSSIAN = "telegram-qaload"


def labelled_requests():
    """Return the labelled requests, and how rare each term is in their chat."""
    requests, channels = [], []
    outcome = False, (), None, False, False, (), "", 1.0, 1.0, (), None, "open"
    for name, rows in dev_pieces().items():
        messages = [{key: row[key] for key in ("id", "speaker", "text")} for row in rows]
        [links] = links_of(unbraid.disentangle(messages, model="previous"))
        channels.append(links)
        for row, mentions in zip(rows, links.mentions, strict=True):
            if row.get("gold_request"):
                asked = (name, row["id"], None, row["speaker"], row["text"], None)
                question = Question(*asked, *outcome)
                requests.append(Asked(question, 0.0, None, (), mentions))
    return requests, rarity_in(channels, requests)


def grouped_pairs(requests, rarity, likeness):
    """Return each pair in one group as (piece, id, piece, id)."""
    return [
        (one.channel, one.id, other.channel, other.id)
        for repeat in find_repeats(requests, rarity, likeness, min_asked=2)
        for one, other in combinations((each.question for each in repeat.requests), 2)
        if one.asker != other.asker
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--embeddings")
    parser.add_argument("--similarity", type=float, nargs="+", default=[None])
    options = parser.parse_args()
    with Path(__file__).with_name("grouping_pairs.csv").open(newline="") as file:
        labels = {tuple(row[:4]): row[4] for row in csv.reader(file)}
    requests, rarity = labelled_requests()
    print(f"{len(requests)} requests, {len(labels) - 1} labelled pairs\n")
    print("| Method | Chat | Similarity | Pairs | Same | Related | Different | Not labelled |")
    print("| --- | --- |" + " --: |" * 6)
    for similarity in options.similarity:
        pairs = grouped_pairs(requests, rarity, Likeness(options.embeddings, similarity))
        russian = {pair for pair in pairs if any(name.startswith(RUSSIAN) for name in pair)}
        for chat, own in (("English", set(pairs) - russian), ("Russian", russian)):
            counts = Counter(map(labels.get, own))
            figures = (counts[label] for label in ("same", "related", "different", None))
            method = options.embeddings or "TF-IDF"
            cells = (method, chat, similarity or "default", len(own), *figures)
            print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
