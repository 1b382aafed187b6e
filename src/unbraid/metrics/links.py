"""Metrics of links. Each sequence has an item for each labelled message."""

from collections.abc import Collection, Hashable, Sequence

from unbraid.metrics.aggregate import Counts, Figures, Tally, precision_recall, summed

Parents = Sequence[Collection[Hashable]]


def link_scores(gold: Parents, predicted: Parents) -> Figures:
    """Return precision, recall and F1 over links, a message's link to itself included."""
    return link_figures(summed(link_counts(gold, predicted, range(len(gold)))))


def link_counts(gold: Parents, predicted: Parents, threads: Sequence[Hashable]) -> Counts:
    """Count the right links, the messages with no wrong link, and the threads with one."""
    right = _right(gold, predicted)
    spoiled = {thread for thread, is_right in zip(threads, right, strict=True) if not is_right}
    first_of: dict[Hashable, int] = {}
    opens = [first_of.setdefault(thread, at) == at for at, thread in enumerate(threads)]
    return {
        "links_matched": [
            len({*true} & {*said}) for true, said in zip(gold, predicted, strict=True)
        ],
        "links_predicted": list(map(len, predicted)),
        "links_gold": list(map(len, gold)),
        "linked": [1] * len(right),
        "linked_right": right,
        "linked_threads": opens,
        "linked_threads_spoiled": [
            opens[at] and each in spoiled for at, each in enumerate(threads)
        ],
    }


def unmarked_counts(gold: Parents, predicted: Parents) -> Counts:
    """Count the messages with no wrong link. They must be those that are no marked replies."""
    return {"unmarked": [1] * len(gold), "unmarked_right": _right(gold, predicted)}


def _right(gold: Parents, predicted: Parents) -> list[bool]:
    return [set(said) <= set(true) for true, said in zip(gold, predicted, strict=True)]


def rank_counts(
    gold: Parents, ranked: Sequence[Sequence[Hashable]], ranks: Sequence[int]
) -> Counts:
    """Count the messages with a true parent among their best k candidates, for each k."""
    return {
        f"recall_at_{k}": [
            not set(true).isdisjoint(best[:k]) for true, best in zip(gold, ranked, strict=True)
        ]
        for k in ranks
    }


def link_figures(tally: Tally) -> Figures:
    """Return the percentages that a tally gives; none if it has no links."""
    if not (count := tally.get("linked")):
        return {}
    counts = (tally[f"links_{kind}"] for kind in ("matched", "predicted", "gold"))
    figures = {
        **precision_recall("link", *counts),
        **{name: 100 * tally[name] / count for name in tally if name.startswith("recall_at_")},
        "graph_accuracy": 100 * tally["linked_right"] / count,
    }
    if threads := tally["linked_threads"]:
        figures["conversation_accuracy"] = 100 * (1 - tally["linked_threads_spoiled"] / threads)
    if unmarked := tally.get("unmarked"):
        figures["unmarked_accuracy"] = 100 * tally["unmarked_right"] / unmarked
    return figures
