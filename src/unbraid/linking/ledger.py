"""Linking a channel that is never held whole: a stream, or a log cut into pieces."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from unbraid.core.messages import Message
from unbraid.core.records import Candidate, Record
from unbraid.core.scores import Scores
from unbraid.linking.linker import Linker
from unbraid.linking.marks import MarkedThread, Marks
from unbraid.scorers.base import Scorer


class Entries(NamedTuple):
    """The links of a block of messages, by id. Each field is that of `Record`, for each message."""

    parents: list[str | None]
    threads: list[str]
    confidence: list[float]
    marked: list[bool]
    candidates: list[tuple[Candidate, ...]]

    def records(
        self, messages: Iterable[Message], mentions: Iterable[tuple[str, ...]]
    ) -> list[Record]:
        """Join the links to their messages."""
        return [
            Record(
                *(m.channel, m.id, m.time, m.speaker, m.text, m.speaker_id, m.bot, addressed),
                *(m.url, m.kind, m.reply_to, m.export_thread, parent, thread, confidence),
                *("export" if marked else "model", (), candidates),
            )
            for m, addressed, parent, thread, confidence, marked, candidates in zip(
                messages, mentions, *self, strict=True
            )
        ]


class Ledger:
    """Places one channel's messages in order, and holds what later ones need of them.

    Attributes:
        marks: Its owner fills `index_of` and `roots`, and drops `threads` that are over.
    """

    def __init__(
        self, scorer: Scorer, marks: Marks | None, *, decoder: str, candidates: int = 0
    ) -> None:
        self.marks = marks
        self._ids: dict[int, str] = {}
        self._threads: dict[int, int] = {}
        self._linker = Linker(scorer, self._threads, marks, decoder=decoder, candidates=candidates)

    def place(self, scores: Scores, messages: Sequence[Message]) -> Entries:
        """Place the next block: `messages` are those that `scores` covers."""
        span = range(scores.first, scores.first + len(scores))
        id_of, threads = self._ids, self._threads
        id_of.update(zip(span, [message.id for message in messages], strict=True))
        placed = self._linker.place(scores, messages)
        candidates = [
            tuple(Candidate(None if at == index else id_of[at], p) for at, p in options)
            for index, options in enumerate(placed.candidates, scores.first)
        ]
        return Entries(
            [None if at == own else id_of[at] for own, at in enumerate(placed.parents, span.start)],
            [id_of[threads[index]] for index in span],
            placed.confidence,
            placed.marked,
            candidates or [()] * len(span),
        )

    def id_of(self, index: int) -> str:
        """Return the id of a placed message that has been kept."""
        return self._ids[index]

    def keep_only(self, indexes: Iterable[int]) -> None:
        """Forget every placed message but these, and the members of marked threads."""
        marked = self.marks.threads.values() if self.marks else ()
        members = (at for thread in marked for at, _ in thread.members)
        threads = {at: self._threads[at] for at in (*indexes, *members)}
        roots = set(threads.values())
        self._ids = {at: self._ids[at] for at in (*threads, *roots)}
        # The linker holds this same dict.
        self._threads.clear()
        self._threads.update(threads)
        if self.marks:
            self.marks.claimed &= roots

    def state(self) -> dict[str, Any]:
        """Return what is held, as values that JSON can take."""
        marks = self.marks or Marks()
        return {
            "ids": [list(self._ids), list(self._ids.values())],
            "threads": [list(self._threads), list(self._threads.values())],
            "marked_threads": [
                [n, each.root, [*each.members]] for n, each in marks.threads.items()
            ],
            "claimed": sorted(marks.claimed),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Take up what `state` returned."""
        self._ids.update(zip(*state["ids"], strict=True))
        self._threads.update(zip(*state["threads"], strict=True))
        if self.marks:
            self.marks.claimed.update(state["claimed"])
            for name, root, members in state["marked_threads"]:
                self.marks.threads[name] = MarkedThread(root, [(i, revived(m)) for i, m in members])


def revived(fields: Sequence[Any]) -> Message:
    """Return the message that JSON has turned into a list."""
    message = Message._make(fields)
    return message._replace(mentions=tuple(message.mentions))
