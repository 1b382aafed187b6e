"""How often a search finds a request's answer, by how the chat was cut into documents.

    UNBRAID_DATA=data python benchmarks/retrieval.py [--model NAME|FOLDER]

Each piece of the dev chat is one BM25 index, and each labelled request that has a labelled answer
is a query. The documents are read best first until 2,000 characters are used up. It is a hit if a
labelled answer starts within them and is there whole, or for its first 200 characters.

The request itself is in the index, so the first column mostly measures whether the answer is in
the same document. The second searches with only a random half of the request's words.
"""

import argparse
import math
import random
import re
from collections import Counter, defaultdict

from modern_chat import dev_pieces, split, with_labelled_topics

import unbraid

BUDGET = 2000
ENOUGH = 200
K1, B = 1.5, 0.75


def words(text):
    return re.findall(r"\w+", text.lower())


def line(row):
    return f"{row['speaker']}: {row['text']}"


def windows(rows, size):
    """Return runs of consecutive messages of up to `size` characters, as (text, ids)."""
    runs, used = [], math.inf
    for row in rows:
        if used + len(line(row)) > size:
            runs.append([])
            used = 0
        runs[-1].append(row)
        used += len(line(row)) + 1
    return [("\n".join(map(line, run)), {row["id"] for row in run}) for run in runs]


def chunks(result, **options):
    return [(each["text"], set(each["metadata"]["ids"])) for each in result.chunks(**options)]


class Index:
    """Okapi BM25."""

    def __init__(self, documents):
        self.documents, self.postings = documents, defaultdict(list)
        counts = [Counter(words(text)) for text, _ in documents]
        mean = sum(each.total() for each in counts) / len(counts)
        for number, own in enumerate(counts):
            norm = K1 * (1 - B + B * own.total() / mean)
            for word, count in own.items():
                self.postings[word].append((number, count * (K1 + 1) / (count + norm)))

    def search(self, query):
        scores = Counter()
        for word in query:
            found = self.postings[word]
            idf = math.log(1 + (len(self.documents) - len(found) + 0.5) / (len(found) + 0.5))
            for number, weight in found:
                scores[number] += idf * weight
        return [self.documents[number] for number, _ in scores.most_common()]


def is_hit(found, answers):
    room = BUDGET
    for text, ids in found:
        if any(row["id"] in ids and line(row)[:ENOUGH] in text[:room] for row in answers):
            return True
        if (room := room - len(text)) <= 0:
            break
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="default")
    model = unbraid.load(parser.parse_args().model)
    hits, documents, queries, rng = defaultdict(lambda: [0, 0]), Counter(), 0, random.Random(0)
    for name, rows in dev_pieces().items():
        result = split(name, rows, model)
        ways = {
            "Single messages": windows(rows, 0),
            "Fixed windows of 500 characters": windows(rows, 500),
            "Fixed windows of 1,000 characters": windows(rows, 1000),
            "Fixed windows of 2,000 characters": windows(rows, 2000),
            "Chunks by thread": chunks(result, by="thread"),
            "Chunks by topic": chunks(result),
            "Chunks by topic, `--cut-below 0.5`": chunks(result.cut_below(0.5)),
            "Chunks by the labelled topics": chunks(with_labelled_topics(name, rows)),
        }
        indexes = {way: Index(each) for way, each in ways.items()}
        documents.update({way: len(each) for way, each in ways.items()})
        for request in (row for row in rows if row.get("gold_request")):
            if answers := [row for row in rows if row.get("gold_answers") == request["id"]]:
                whole = list(dict.fromkeys(words(request["text"])))
                half = rng.sample(whole, (len(whole) + 1) // 2)
                queries += 1
                for way, index in indexes.items():
                    for column, query in enumerate((whole, half)):
                        hits[way][column] += is_hit(index.search(query), answers)
    print(f"{queries} requests with an answer\n")
    print("| Documents | How many | Answer found, % | With half the words, % |")
    print("| --- | --: | --: | --: |")
    for way, counts in hits.items():
        shares = " | ".join(f"{100 * count / queries:.1f}" for count in counts)
        print(f"| {way} | {documents[way]:,} | {shares} |")


if __name__ == "__main__":
    main()
