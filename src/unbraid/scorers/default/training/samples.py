"""A labelled log in the form that is varied and then described."""

from collections.abc import Sequence
from typing import NamedTuple

from unbraid.core.clock import elapsed
from unbraid.core.errors import InputError
from unbraid.core.labels import Labels
from unbraid.core.messages import SPOKEN, Message, unmarked

_CONTEXT = 200
"""Unlabelled messages kept before the first labelled one."""


class Line(NamedTuple):
    """A message with its labels.

    Attributes:
        second: Since the log's start.
        thread: None if it is not known.
        parents: Their ids; its own if it opens a thread; empty if only its thread is known.
        labelled: Whether the model learns from it. A parent in the context has a thread only.
        shares: Where teachers gave the parents, the probability of each.
    """

    message: Message
    second: float
    thread: str | None = None
    parents: tuple[str, ...] = ()
    labelled: bool = False
    shares: tuple[float, ...] = ()


Sample = Sequence[Line]


def sample_of(labels: Labels, *, whole: bool = False) -> Sample:
    """Return a log's lines: all if `whole`, else the labelled ones and those around them."""
    parents = labels.parents or {}
    threads = {parent: labels.threads[child] for child in parents for parent in parents[child]}
    threads |= labels.threads
    seconds = elapsed(message.time for message in labels.messages)
    lines = [
        Line(unmarked(m), second, threads.get(m.id), parents.get(m.id, ()), m.id in labels.threads)
        for m, second in zip(labels.messages, seconds, strict=True)
    ]
    taught = [at for at, line in enumerate(lines) if line.labelled and line.message.kind in SPOKEN]
    if not taught:
        raise InputError(
            f"{labels.name}: has no labelled message to learn from. "
            "Give .annotation.txt files, or a table with a gold_parent or gold_thread column."
        )
    return lines if whole else lines[max(taught[0] - _CONTEXT, 0) : taught[-1] + _CONTEXT]
