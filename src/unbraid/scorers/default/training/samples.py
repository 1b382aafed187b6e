"""A labelled log in the form that is varied and then described."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from unbraid.core.clock import elapsed
from unbraid.core.errors import InputError
from unbraid.core.labels import Labels
from unbraid.core.messages import SPOKEN, Message, is_named

_CONTEXT = 200
"""Unlabelled messages kept on each side of the labelled ones."""

_LATEST_ASKERS = 6

UNKNOWN = (math.nan,) * 4


class Line(NamedTuple):
    """A message with its labels.

    Attributes:
        second: Since the log's start.
        thread: Its topic where those are labelled, else its thread; None if it is not known.
        parents: Their ids; its own if it opens a thread; empty if only its thread is known.
        labelled: Whether the model learns from it. A parent in the context has a thread only.
        shares: Where teachers gave the parents, the probability of each.
        outputs: The probability of each of `OUTPUTS`, or NaN.
        encoding: Its row among the vectors that a text encoder made; 0 if none.
        opens_topic: Whether it is its topic's first message; None unless its topic is labelled.
    """

    message: Message
    second: float
    thread: str | None = None
    parents: tuple[str, ...] = ()
    labelled: bool = False
    shares: tuple[float, ...] = ()
    outputs: tuple[float, ...] = UNKNOWN
    encoding: int = 0
    opens_topic: bool | None = None


Sample = Sequence[Line]


def sample_of(labels: Labels) -> Sample:
    """Return a log's lines, with the export's marks."""
    parents, topics = labels.parents or {}, labels.roles.topics
    own = {**labels.threads, **topics}
    threads = {parent: own[child] for child in parents for parent in parents[child] if child in own}
    threads |= own
    outputs = _outputs(labels)
    # A marked thread's first message may answer anything, so marks label only the replies.
    labelled = {*(parents if labels.from_marks else labels.threads), *outputs}
    if labels.from_marks:
        threads = {}
    seconds = elapsed(message.time for message in labels.messages)
    return [
        Line(
            message=m,
            second=second,
            thread=threads.get(m.id),
            parents=parents.get(m.id, ()),
            labelled=m.id in labelled and m.kind in SPOKEN,
            outputs=outputs.get(m.id, UNKNOWN),
            opens_topic=topics[m.id] == m.id if m.id in topics else None,
        )
        for m, second in zip(labels.messages, seconds, strict=True)
    ]


def around_labels(sample: Sample) -> Sample:
    """Return the labelled lines and those near them; none if there are no labels."""
    labelled = [at for at, line in enumerate(sample) if line.labelled]
    return sample[max(labelled[0] - _CONTEXT, 0) : labelled[-1] + _CONTEXT] if labelled else []


def check_labelled(labels: Labels, sample: Sample) -> None:
    """Refuse a log that has nothing to learn from."""
    if not any(line.labelled for line in sample):
        raise InputError(
            f"{labels.name}: has no labelled message to learn from. Give .annotation.txt files, "
            "a table with a gold_parent or gold_thread column, or an export with marked replies."
        )


def _outputs(labels: Labels) -> dict[str, tuple[float, ...]]:
    """Return the targets of `OUTPUTS`, by id.

    Being an answer is asked only of a message that follows from another person's request or
    names its asker, and being a solution only of one that follows from its speaker's own, as
    `questions` reads them.
    """
    roles, parents = labels.roles, labels.parents or {}
    if not roles:
        return {}
    requests = {id_ for id_, asks in roles.requests.items() if asks}
    requests.update(filter(None, (*roles.answers.values(), *roles.solves.values())))
    askers: dict[str, frozenset[str]] = {}
    latest: deque[str] = deque(maxlen=_LATEST_ASKERS)
    found = {}
    for message in labels.messages:
        id_, speaker = message.id, message.speaker_id or message.speaker
        parent = parents.get(id_, (id_,))[0]
        starts = roles.topics.get(id_) == id_
        above = frozenset() if starts else askers.get(parent, frozenset())
        askers[id_] = above | {speaker} if id_ in requests else above
        # Without a labelled parent, it is not known what a message follows from.
        unplaced = id_ not in parents
        named = (name for name in latest if is_named(name, message.text))
        turns_to_asker = bool(above - {speaker}) or any(name != message.speaker for name in named)
        if id_ in requests:
            latest.append(message.speaker)
        targets = (
            starts if id_ in roles.topics and parent != id_ else None,
            roles.requests.get(id_),
            _named(roles.answers, id_, asked=unplaced or turns_to_asker),
            _named(roles.solves, id_, asked=unplaced or speaker in above),
        )
        if any(target is not None for target in targets):
            found[id_] = tuple(math.nan if each is None else float(each) for each in targets)
    return found


def _named(requests: dict[str, str | None], id_: str, *, asked: bool) -> bool | None:
    if requests.get(id_):
        return True
    return False if asked and id_ in requests else None
