"""Scoring predictions against labels."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from unbraid.core.errors import InputError, ModelError
from unbraid.core.files import StrPath
from unbraid.core.labels import Labels
from unbraid.core.links import Links
from unbraid.core.log import Channel, Log
from unbraid.core.progress import Progress, silent
from unbraid.linking.settings import LinkSettings
from unbraid.linking.whole_channel import link_channel
from unbraid.metrics.aggregate import Figures, Tally, pooled
from unbraid.metrics.links import link_figures, link_tally, rank_tally
from unbraid.metrics.threads import thread_figures, thread_tally
from unbraid.model import Model, settings_of
from unbraid.readers.labels import is_listing, labels_of, read_labels, read_listing
from unbraid.result import Result, links_of, read_results
from unbraid.scorers.base import WindowScorer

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
}
_RANKS = (1, 5, 10)

Gold = StrPath | Log | Iterable[StrPath] | Iterable[Labels]


@dataclass(frozen=True)
class Prediction:
    """What was predicted for one log. `ranked` holds each message's candidates, best first."""

    labels: Labels
    ranked: Mapping[str, Sequence[str]] = field(default_factory=dict)
    depth: int = 0
    confidence: Mapping[str, float] = field(default_factory=dict)


def evaluate(
    gold: Gold,
    predicted: Result | Model | StrPath,
    *,
    decoder: str | None = None,
    counts: StrPath | None = None,
    progress: Progress = silent,
) -> dict[str, float]:
    """Return every metric that the labels and predictions can give, as percentages.

    Args:
        gold: Labelled files or folders, or a log with gold columns or marked replies.
        predicted: A result; a file of JSONL records, links or threads; or a model, which is run
            with `decoder` and `counts` on the labelled logs, their marked replies hidden.

    Raises:
        InputError: The two cover different logs or messages.
    """
    labelled = as_labels(gold)
    predictions = predict(labelled, predicted, decoder, counts, progress)
    return figures(pooled(tallies(labelled, predictions)))


def as_labels(gold: Gold) -> list[Labels]:
    """Read whatever `evaluate` takes as gold."""
    if isinstance(gold, Log):
        return labels_of(gold, marks=True)
    items = [gold] if isinstance(gold, str | os.PathLike) else list(gold)
    if not items:
        raise InputError("There are no labels to score against. Name a labelled file or folder.")
    paths = [item for item in items if not isinstance(item, Labels)]
    return [item for item in items if isinstance(item, Labels)] + read_labels(paths, marks=True)


def predict(
    gold: Sequence[Labels],
    source: Result | Model | StrPath,
    decoder: str | None = None,
    counts: StrPath | None = None,
    progress: Progress = silent,
) -> list[Prediction]:
    """Return a prediction for each labelled log, in the same order."""
    if isinstance(source, Model):
        settings = settings_of(
            source, decoder, counts, candidates=_RANKS[-1], ignore_replies=True, has_gold=True
        )
        predictions: list[Prediction] = []
        for labels in gold:
            progress("Scoring", len(predictions), len(gold))
            predictions.append(_prediction(_run_on(settings, labels), depth=_RANKS[-1]))
        return predictions
    if decoder or counts:
        raise ModelError("The predictions are already decoded. Leave out --decoder and --counts.")
    if isinstance(source, Result):
        return _paired(gold, [_prediction(links) for links in links_of(source)])
    if is_listing(Path(source)):
        return _paired(gold, [Prediction(labels) for labels in read_listing(Path(source))])
    return predict(gold, read_results(source))


def tallies(gold: Sequence[Labels], predictions: Sequence[Prediction]) -> list[Tally]:
    """Count what each log's prediction has right."""
    ranks = [k for k in _RANKS if k <= max(prediction.depth for prediction in predictions)]
    counted: list[Tally] = []
    for labels, prediction in zip(gold, predictions, strict=True):
        guessed, parents = prediction.labels, labels.parents or {}
        tally = {**thread_tally(list(labels.threads.values()), _predicted_threads(labels, guessed))}
        if guessed.parents is not None:
            true, said = list(parents.values()), [guessed.parents[child] for child in parents]
            tally |= link_tally(true, said, [labels.threads[child] for child in parents])
            tally |= rank_tally(true, [prediction.ranked.get(each, ()) for each in parents], ranks)
        counted.append(tally)
    return counted


def figures(tally: Tally) -> Figures:
    """Return the metrics that a tally gives, in the order of `METRICS`."""
    found = thread_figures(tally) | link_figures(tally)
    return {name: found[name] for name in METRICS if name in found}


def _run_on(settings: LinkSettings, labels: Labels) -> Links:
    if not labels.messages:
        raise InputError(
            f"{labels.name}: these labels come without their log, so no model can be run on it. "
            "Give the folder of annotation files, or predictions with --pred."
        )
    if settings.decoder == "matching-oracle" and (labels.parents is None or labels.from_marks):
        raise InputError(
            f"{labels.name}: matching-oracle needs a labelled parent for each message."
        )
    # A window scorer is fast enough to link the unlabelled context too, as `split` would.
    cheap = isinstance(settings.scorer, WindowScorer) and settings.decoder != "matching-oracle"
    first = 0 if cheap else min(labels.thread_indexes())
    channel = Channel(labels.name, labels.messages)
    return link_channel(channel, settings, first=first, gold=labels.parent_indexes())


def _prediction(links: Links, depth: int | None = None) -> Prediction:
    ids = [message.id for message in links.channel.messages]
    parents = {
        ids[child]: tuple(ids[at] for at in (parent, *links.extra_parents.get(child, ())))
        for child, parent in enumerate(links.parents.tolist())
    }
    threads = {ids[child]: ids[root] for child, root in enumerate(links.threads.tolist())}
    ranked = {
        ids[child]: [ids[at] for at, _ in best] for child, best in enumerate(links.candidates)
    }
    if depth is None:
        depth = max(map(len, ranked.values()), default=0)
    confidence = dict(zip(ids, links.confidence.tolist(), strict=True))
    return Prediction(Labels(links.channel.name, threads, parents), ranked, depth, confidence)


def _paired(gold: Sequence[Labels], predictions: Sequence[Prediction]) -> list[Prediction]:
    by_name = {prediction.labels.name: prediction for prediction in predictions}
    if len(gold) == 1 and list(by_name) == [""]:
        by_name = {gold[0].name: predictions[0]}
    names = {labels.name for labels in gold}
    advice = "Give labels and predictions for the same logs and messages."
    if missing := names - by_name.keys():
        raise InputError(f"{_some(missing)}: labelled, but not in the predictions. {advice}")
    # An export's channels without a marked reply have no labels, so they may be left over.
    if (surplus := by_name.keys() - names) and not gold[0].from_marks:
        raise InputError(f"{_some(surplus)}: in the predictions, but not labelled. {advice}")
    for labels in gold:
        placed = by_name[labels.name].labels.threads.keys()
        if missing := labels.threads.keys() - placed:
            raise InputError(f"{labels.name}: no prediction for message {_some(missing)}. {advice}")
        if surplus := _outside(labels, placed - labels.threads.keys()):
            raise InputError(f"{labels.name}: the log has no message {_some(surplus)}. {advice}")
    return [by_name[labels.name] for labels in gold]


def _outside(labels: Labels, ids: set[str]) -> set[str]:
    """Return those of the unlabelled ids that cannot be the log's context."""
    if labels.messages:
        return ids - labels.positions().keys()
    last = max(map(int, labels.threads))
    return {each for each in ids if not each.isdecimal() or int(each) > last}


def _some(names: set[str]) -> str:
    first, *others = sorted(names, key=lambda name: (len(name), name))
    return f"{first} (and {len(others):,} more)" if others else first


def _predicted_threads(gold: Labels, predicted: Labels) -> list[str]:
    """Return each labelled message's predicted thread.

    The context before the first label has no labelled links, so its predicted links are ignored.
    Otherwise they could join threads that the labels have no way to join.
    """
    if predicted.parents is not None and not gold.from_marks:
        ids = list(predicted.parents)
        start = ids.index(next(iter(gold.threads)))
        links = {child: predicted.parents[child] for child in {*ids[start:], *gold.threads}}
        predicted = Labels.from_links(predicted.name, links)
    return [predicted.threads[message] for message in gold.threads]
