"""Showing where a prediction goes wrong, with the messages around each place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unbraid.core.errors import InputError
from unbraid.core.labels import Labels
from unbraid.core.messages import Message
from unbraid.evaluation.predictions import Prediction
from unbraid.writers.display import clock, one_line

_MESSAGES_BEFORE = 4
_LONGEST_TEXT = 160


@dataclass(frozen=True)
class WrongLink:
    """A message whose predicted parent is not a true one. Messages are named by index.

    Attributes:
        true: Its labelled parents; where only threads are labelled, its thread's latest message.
        same_thread: Whether the predicted parent is at least in the right thread.
    """

    log: str
    messages: Sequence[Message]
    index: int
    true: tuple[int, ...]
    predicted: int
    same_thread: bool
    confidence: float | None

    def __str__(self) -> str:
        if self.predicted == self.index:
            what = "missed its parent and opened a thread"
        elif self.true == (self.index,):
            what = "should have opened a thread"
        else:
            what = "right thread, wrong parent" if self.same_thread else "wrong thread"
        sure = "" if self.confidence is None else f" (confidence {self.confidence:.2f})"
        lines = [one_line(f"{self.log}, message {self.messages[self.index].id}: {what}{sure}")]
        roles = dict.fromkeys(self.true, "true") | {self.predicted: "predicted", self.index: ">"}
        shown = sorted({*roles, *range(max(self.index - _MESSAGES_BEFORE, 0), self.index)})
        for before, at in zip([shown[0], *shown], shown, strict=False):
            if at > before + 1:
                lines.append(f"{'':>10} ... {at - before - 1:,} more")
            message = self.messages[at]
            text = (
                message.text
                if len(message.text) <= _LONGEST_TEXT
                else f"{message.text[:_LONGEST_TEXT]}..."
            )
            parts = clock(message.time), message.speaker and f"<{message.speaker}>", text
            lines.append(f"{roles.get(at, ''):>10} {one_line(' '.join(filter(None, parts)))}")
        return "\n".join(lines)


def wrong_links(labels: Labels, prediction: Prediction) -> Iterator[WrongLink]:
    """Yield one log's wrong links in order."""
    if not labels.messages or prediction.labels.parents is None:
        raise InputError(
            f"{labels.name}: errors can be shown only with the log's text and predicted links. "
            "Give the folder of annotation files or a labelled table, and no clusters file."
        )
    at = labels.positions()
    latest: dict[str, str] = {}
    for child, thread in labels.threads.items():
        parent = prediction.labels.parents[child][0]
        same_thread = parent != child and labels.threads.get(parent) == thread
        if labels.parents is None:
            true: tuple[str, ...] = (latest.get(thread, child),)
            latest[thread] = child
            wrong = not same_thread and parent not in true
        else:
            true = labels.parents.get(child, (parent,))
            wrong = parent not in true
        if wrong:
            yield WrongLink(
                labels.name,
                labels.messages,
                at[child],
                tuple(at[each] for each in true),
                at[parent],
                same_thread,
                prediction.confidence.get(child),
            )
