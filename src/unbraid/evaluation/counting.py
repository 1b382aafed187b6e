"""Counting what a prediction has right, by log or by stretch, and the metrics that follow."""

from collections.abc import Iterator, Sequence

import numpy as np

from unbraid.core.labels import Labels
from unbraid.evaluation.predictions import RANKS, Prediction
from unbraid.metrics.aggregate import Counts, Figures, Tally
from unbraid.metrics.links import link_counts, link_figures, rank_counts, unmarked_counts
from unbraid.metrics.requests import TAIL, request_counts, request_figures
from unbraid.metrics.threads import thread_counts, thread_figures, topic_counts, topic_figures

METRICS = {
    "link_p": "Link precision",
    "link_r": "Link recall",
    "link_f1": "Link F1",
    "recall_at_1": "Recall@1",
    "recall_at_5": "Recall@5",
    "recall_at_10": "Recall@10",
    "vi": "VI",
    "ari": "ARI",
    "one_to_one": "One-to-one",
    "exact_p": "Exact-match precision",
    "exact_r": "Exact-match recall",
    "exact_f1": "Exact-match F1",
    "shen_f": "Shen-F",
    "local_3": "Local-3",
    "graph_accuracy": "Graph accuracy",
    "conversation_accuracy": "Conversation accuracy",
    "unmarked_accuracy": "Unmarked accuracy",
    "topic_one_to_one": "Topic one-to-one",
    "topic_exact_f1": "Topic exact-match F1",
    "request_p": "Request precision",
    "request_r": "Request recall",
    "request_f1": "Request F1",
    "open_p": "Open precision",
    "open_r": "Open recall",
    "open_f1": "Open F1",
}

_STRETCH = 100
"""Labelled messages in a stretch. Errors come in runs, so a stretch should outlast most threads."""

_FEWEST_STRETCHES = 10
_MOST_STRETCHES = 200

_Counted = tuple[Sequence[str], Counts]
"""The ids of some messages, and what each adds to some counts."""


def figures(tally: Tally) -> Figures:
    """Return the metrics that a tally gives, in the order of `METRICS`."""
    found = thread_figures(tally) | link_figures(tally)
    found |= topic_figures(tally) | request_figures(tally)
    return {name: found[name] for name in METRICS if name in found}


def tallies(gold: Sequence[Labels], predictions: Sequence[Prediction]) -> list[Tally]:
    """Count what is right in each log or, if there is only one, in each stretch of it.

    The stretches' tallies add up to the log's, since threads are compared before it is cut.
    """
    ranks = [k for k in RANKS if k <= max(prediction.depth for prediction in predictions)]
    counted: list[Tally] = []
    for labels, prediction in zip(gold, predictions, strict=True):
        ids = labels.labelled()
        wanted = min(max(len(ids) // _STRETCH, _FEWEST_STRETCHES), _MOST_STRETCHES, len(ids))
        size = wanted if len(gold) == 1 else 1
        stretch_of = {id_: number * size // len(ids) for number, id_ in enumerate(ids)}
        sums = {}
        for own, counts in (*_of_links(labels, prediction, ranks), *_of_use(labels, prediction)):
            stretches = np.array([stretch_of.get(id_, 0) for id_ in own], np.int64)
            for name, values in counts.items():
                sums[name] = np.bincount(stretches, np.asarray(values, float), size).tolist()
        counted += ({name: each[at] for name, each in sums.items()} for at in range(size))
    return counted


def _of_links(labels: Labels, prediction: Prediction, ranks: Sequence[int]) -> Iterator[_Counted]:
    """Count for the papers' metrics, for which a model does not see the export's marks."""
    if not labels.threads:
        return
    guessed, parents = prediction.labels, labels.parents or {}
    threads = _predicted_threads(labels, guessed)
    yield list(labels.threads), thread_counts(list(labels.threads.values()), threads)
    if guessed.parents is not None:
        true, said = list(parents.values()), [guessed.parents[child] for child in parents]
        ranked = [prediction.ranked.get(child, ()) for child in parents]
        yield list(parents), link_counts(true, said, [labels.threads[child] for child in parents])
        yield list(parents), rank_counts(true, ranked, ranks)


def _of_use(labels: Labels, prediction: Prediction) -> Iterator[_Counted]:
    """Count for the metrics of the model as it is used, with the export's marks in view."""
    found, roles = prediction.with_marks or prediction, labels.roles
    if labels.parents and found.labels.parents is not None and not labels.from_marks:
        marked = {message.id for message in labels.messages if message.reply_to}
        ids = [child for child in labels.parents if child not in marked]
        said = [found.labels.parents[child] for child in ids]
        yield ids, unmarked_counts([labels.parents[child] for child in ids], said)
    if roles.topics:
        topic_of, ids = found.topics or found.labels.threads, list(roles.topics)
        yield ids, topic_counts(list(roles.topics.values()), [topic_of[each] for each in ids])
    if roles.requests and found.requests is not None:
        at, speakers = labels.positions(), [message.speaker for message in labels.messages]
        true = {each for each, asks in roles.requests.items() if asks}
        listed = found.requests.keys() & roles.requests.keys()
        sides = [[at[each] for each in side] for side in (true, listed)]
        yield list(at), request_counts("request", sides[0], sides[1], speakers)
        # A request is known to be open only if any labelled message could have been its answer.
        if roles.answers.keys() >= roles.requests.keys():
            true.difference_update(roles.answers.values(), roles.solves.values())
            listed = {each for each in listed if found.requests[each]}
            sides = [[at[each] for each in s if at[each] < len(at) - TAIL] for s in (true, listed)]
            yield list(at), request_counts("open", sides[0], sides[1], speakers)


def _predicted_threads(gold: Labels, predicted: Labels) -> list[str]:
    """Return each labelled message's predicted thread.

    The context before the first label has no labelled links, so its predicted links are ignored.
    Otherwise they could join threads that the labels have no way to join.
    """
    if predicted.parents is not None and not gold.from_marks:
        ids = list(predicted.parents)
        # Corrections, and a review of some topics, leave context between their labels too.
        scattered = gold.from_corrections or (gold.roles and gold.parents)
        start = len(ids) if scattered else ids.index(next(iter(gold.threads)))
        links = {child: predicted.parents[child] for child in {*ids[start:], *gold.threads}}
        predicted = Labels.from_links(predicted.name, links)
    return [predicted.threads[message] for message in gold.threads]
