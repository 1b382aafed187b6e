"""Score search, groups, best answers and the FAQ on model-labelled question banks.

    UNBRAID_DATA=data python benchmarks/search_accuracy.py [BANK...]

Search is compared with BM25 and with MiniLM over fixed windows, which needs the `train` extra. A
result is right if it holds the query's request, its most useful answer, or a request of its group.
"""

import argparse
from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from statistics import mean

import torch
from minilm import MiniLM
from question_banks import DEV, Bank, partners
from retrieval import Index, line, windows, words

WINDOW = 1000
REQUESTS_AN_ENTRY, MOST_ENTRIES = 15, 25


def searches(bank, encoder):
    """Return, by name, functions from a query to the messages of each of its five best results."""
    fixed = [
        (text, {(channel, id_) for id_ in ids})
        for channel, rows in groupby(bank.chat, itemgetter("channel"))
        for text, ids in windows(list(rows), WINDOW)
    ]
    topics = defaultdict(list)
    for record in bank.result:
        topics[record.channel, record.topic].append(record)
    held = {key: {(r.channel, r.id) for r in own} for key, own in topics.items()}
    whole = [("\n".join(map(line, own)), held[key]) for key, own in topics.items()]
    vectors = torch.cat([encoder.embed([text]) for text, _ in fixed])

    def bm25(documents):
        index = Index(documents)
        return lambda query: [keys for _, keys in index.search(words(query))[:5]]

    def minilm(query):
        return [fixed[at][1] for at in (vectors @ encoder.embed([query])[0]).topk(5).indices]

    def own(query):
        return [held[hit["channel"], hit["topic"]] for hit in bank.result.search(query, limit=5)]

    return {
        "BM25 over fixed windows": bm25(fixed),
        "MiniLM over fixed windows": minilm,
        "BM25 over topics": bm25(whole),
        "unbraid": own,
    }


def search_outcomes(bank, encoder):
    """Yield a measure's name and 0 or 1, for each query and each way to search."""
    for name, search in searches(bank, encoder).items():
        for key, request in bank.requests.items():
            if request["query"]:
                right = {key, (key[0], request["best"][0]), *bank.partners.get(key, ())}
                places = [bool(right & keys) for keys in search(request["query"])]
                yield f"Top 1, {name}", any(places[:1])
                yield f"Top 5, {name}", any(places)


def faq_outcomes(bank):
    """Yield a measure's name and a value from 0 to 1, for each case."""
    given = partners(
        {bank.labelled(each["channel"], each["id"]) for each in group["requests"]} - {None}
        for group in bank.result.report()["repeated"]
    )
    for name, one, other in (("precision", given, bank.partners), ("recall", bank.partners, given)):
        for key, others in one.items():
            yield f"Group {name}", len(others & other.get(key, set())) / len(others)
    for question in bank.result.questions():
        request = bank.requests.get(bank.labelled(question.channel, question.id))
        if question.best_answer and request and request["best"]:
            yield "Best answer", question.best_answer in request["best"]
    for entry in bank.result.faq()[: min(len(bank.requests) // REQUESTS_AN_ENTRY, MOST_ENTRIES)]:
        yield "Worth pinning", bank.is_pinned(entry["channel"], entry["id"], entry["answer_ids"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("banks", nargs="*", default=DEV)
    names, pooled, encoder = parser.parse_args().banks, defaultdict(list), MiniLM()
    for bank in map(Bank, names):
        for name, value in (*search_outcomes(bank, encoder), *faq_outcomes(bank)):
            pooled[name].append(value)
    for name, values in pooled.items():
        print(f"{name}: {100 * mean(values):.1f}% of {len(values)}")
    precision, recall = mean(pooled["Group precision"]), mean(pooled["Group recall"])
    print(f"Group F1: {200 * precision * recall / (precision + recall):.1f}")


if __name__ == "__main__":
    main()
