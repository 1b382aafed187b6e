"""Metrics of links. Each sequence has an item for each labelled message."""

from collections.abc import Collection, Hashable, Sequence

from unbraid.metrics.aggregate import Figures, Tally, precision_recall

Parents = Sequence[Collection[Hashable]]


def link_scores(gold: Parents, predicted: Parents) -> Figures:
    """Return precision, recall and F1 over links, a message's link to itself included."""
    return link_figures(link_tally(gold, predicted, range(len(gold))))


def link_tally(gold: Parents, predicted: Parents, threads: Sequence[Hashable]) -> Tally:
    """Count the right links, the messages with no wrong link, and the threads with one."""
    pairs = [(set(true), set(said)) for true, said in zip(gold, predicted, strict=True)]
    right = [said <= true for true, said in pairs]
    spoiled = {thread for thread, is_right in zip(threads, right, strict=True) if not is_right}
    return {
        "links_matched": sum(len(true & said) for true, said in pairs),
        "links_predicted": sum(map(len, predicted)),
        "links_gold": sum(map(len, gold)),
        "linked": len(right),
        "linked_right": sum(right),
        "linked_threads": len(set(threads)),
        "linked_threads_spoiled": len(spoiled),
    }


def rank_tally(gold: Parents, ranked: Sequence[Sequence[Hashable]], ranks: Sequence[int]) -> Tally:
    """Count the messages with a true parent among their best k candidates, for each k."""
    return {
        f"recall_at_{k}": sum(
            not set(true).isdisjoint(best[:k]) for true, best in zip(gold, ranked, strict=True)
        )
        for k in ranks
    }


def link_figures(tally: Tally) -> Figures:
    """Return the percentages that a tally gives; none if it has no links."""
    if not (count := tally.get("linked")):
        return {}
    counts = (tally[f"links_{kind}"] for kind in ("matched", "predicted", "gold"))
    return {
        **precision_recall("link", *counts),
        **{name: 100 * tally[name] / count for name in tally if name.startswith("recall_at_")},
        "graph_accuracy": 100 * tally["linked_right"] / count,
        "conversation_accuracy": 100
        * (1 - tally["linked_threads_spoiled"] / tally["linked_threads"]),
    }
