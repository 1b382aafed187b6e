"""Getting a prediction for each labelled log, from a model or from what was saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from unbraid.core.errors import InputError, ModelError
from unbraid.core.files import StrPath
from unbraid.core.labels import Labels
from unbraid.core.links import Links
from unbraid.core.log import Channel
from unbraid.core.progress import Progress, silent
from unbraid.linking.settings import LinkSettings
from unbraid.linking.whole_channel import link_channel
from unbraid.model import Model, settings_of
from unbraid.readers.labels import is_listing, read_listing
from unbraid.requests.whole_log import find_questions
from unbraid.result import Result, links_of, read_results
from unbraid.scorers.base import WindowScorer

RANKS = (1, 5, 10)

Source = Result | Model | StrPath


@dataclass(frozen=True)
class Prediction:
    """What was predicted for one log. Messages are named by id.

    Attributes:
        ranked: Each message's candidates, best first.
        depth: How many candidates were asked for.
        topics: Each message's topic; None if only links or threads were given.
        requests: Whether each request is open; None if that is unknown or was not labelled.
        with_marks: What the model predicts with the export's marks in view, where that differs.
    """

    labels: Labels
    ranked: Mapping[str, Sequence[str]] = field(default_factory=dict)
    depth: int = 0
    confidence: Mapping[str, float] = field(default_factory=dict)
    topics: Mapping[str, str] | None = None
    requests: Mapping[str, bool] | None = None
    with_marks: "Prediction | None" = None


def predict(
    gold: Sequence[Labels],
    source: Source,
    decoder: str | None = None,
    counts: StrPath | None = None,
    progress: Progress = silent,
    *,
    ignore_replies: bool = False,
) -> list[Prediction]:
    """Return a prediction for each labelled log, in the same order.

    Args:
        ignore_replies: Run a model only with the marks hidden, and not again with them in view.
    """
    if isinstance(source, Model):
        settings = settings_of(
            source, decoder, counts, candidates=RANKS[-1], ignore_replies=True, has_gold=True
        )
        predictions: list[Prediction] = []
        for labels in gold:
            progress("Scoring", len(predictions), len(gold))
            prediction = _predicted_by(settings, labels)
            has_marks = any(each.reply_to or each.export_thread for each in labels.messages)
            if has_marks and not (labels.from_marks or ignore_replies):
                as_used = replace(settings, ignore_replies=False, candidates=0)
                prediction = replace(prediction, with_marks=_predicted_by(as_used, labels))
            predictions.append(prediction)
        return predictions
    if decoder or counts:
        raise ModelError("The predictions are already decoded. Leave out --decoder and --counts.")
    if isinstance(source, Result):
        asks = any(labels.roles.requests for labels in gold)
        return _paired(gold, [_prediction(links, with_requests=asks) for links in links_of(source)])
    if is_listing(Path(source)):
        return _paired(gold, [Prediction(labels) for labels in read_listing(Path(source))])
    return predict(gold, read_results(source))


def _predicted_by(settings: LinkSettings, labels: Labels) -> Prediction:
    if not labels.messages:
        raise InputError(
            f"{labels.name}: these labels come without their log, so no model can be run on it. "
            "Give the folder of annotation files, or predictions with --pred."
        )
    if settings.decoder == "matching-oracle" and (not labels.parents or labels.from_marks):
        raise InputError(
            f"{labels.name}: matching-oracle needs a labelled parent for each message."
        )
    # The unlabelled context is linked too, as `split` would link it, where that is fast or where
    # topics and requests may start in it.
    whole = isinstance(settings.scorer, WindowScorer) or bool(labels.roles)
    first = 0 if whole and settings.decoder != "matching-oracle" else min(labels.thread_indexes())
    channel = Channel(labels.name, labels.messages)
    links = link_channel(channel, settings, first=first, gold=labels.parent_indexes())
    found = _prediction(links, with_requests=bool(labels.roles.requests))
    return replace(found, depth=settings.candidates)


def _prediction(links: Links, *, with_requests: bool) -> Prediction:
    ids = [message.id for message in links.channel.messages]
    parents = {
        ids[child]: tuple(ids[at] for at in (parent, *links.extra_parents.get(child, ())))
        for child, parent in enumerate(links.parents.tolist())
    }
    threads = {ids[child]: ids[root] for child, root in enumerate(links.threads.tolist())}
    ranked = {
        ids[child]: [ids[at] for at, _ in best] for child, best in enumerate(links.candidates)
    }
    return Prediction(
        Labels(links.channel.name, threads, parents),
        ranked,
        max(map(len, ranked.values()), default=0),
        dict(zip(ids, links.confidence.tolist(), strict=True)),
        {ids[child]: ids[root] for child, root in enumerate(links.topics.tolist())},
        {each.id: each.is_open for each in find_questions([links])} if with_requests else None,
    )


def _paired(gold: Sequence[Labels], predictions: Sequence[Prediction]) -> list[Prediction]:
    by_name = {prediction.labels.name: prediction for prediction in predictions}
    if len(gold) == 1 and list(by_name) == [""]:
        by_name = {gold[0].name: predictions[0]}
    names = {labels.name for labels in gold}
    advice = "Give labels and predictions for the same logs and messages."
    if missing := names - by_name.keys():
        raise InputError(f"{_some(missing)}: labelled, but not in the predictions. {advice}")
    # Channels without a marked reply or a correction have no labels, so they may be left over.
    if (surplus := by_name.keys() - names) and not (gold[0].from_marks or gold[0].from_corrections):
        raise InputError(f"{_some(surplus)}: in the predictions, but not labelled. {advice}")
    for labels in gold:
        placed = by_name[labels.name].labels.threads.keys()
        if missing := set(labels.labelled()) - placed:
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
