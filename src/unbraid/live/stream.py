"""Splitting a live chat."""

import time
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import msgspec

from unbraid.core.corrections import Corrections, warn_of_faults
from unbraid.core.errors import InputError, UnbraidError, warn
from unbraid.core.files import StrPath
from unbraid.core.messages import Message
from unbraid.core.records import Record
from unbraid.linking.edits import roles_after_edit
from unbraid.linking.settings import LinkSettings
from unbraid.live.channel import LiveChannel
from unbraid.live.question_events import QuestionEvent, QuestionWatch
from unbraid.live.state import HEADER, StreamState, read_state, reading_state, write_state
from unbraid.readers.files.limits import LONGEST_RECORD, too_long
from unbraid.readers.objects import Checker
from unbraid.requests.question import Question
from unbraid.scorers.base import BLOCK


class Stream:
    """Takes messages as they come, and returns each one's record as soon as it is final.

    Get one from `Model.stream`. Channels may be mixed; each one's records come in its order.
    A stream is for one thread at a time.

    Attributes:
        lookahead: How many later messages of its channel a message waits for.
    """

    def __init__(
        self,
        settings: LinkSettings,
        model: str,
        corrections: Corrections,
        state: StrPath | Mapping[str, Any] | None = None,
        *,
        questions: bool = False,
    ) -> None:
        self.lookahead = settings.lookahead or 0
        self._settings, self._model, self._corrections = settings, model, corrections
        self._channels: dict[str, LiveChannel] = {}
        self._checker = Checker()
        self._watch = QuestionWatch({}) if questions else None
        self._count = 0
        if state is not None:
            with reading_state(state):
                self._restore(msgspec.convert(read_state(state), StreamState))

    @property
    def waiting(self) -> int:
        """How many messages have been taken and not yet returned."""
        return sum(channel.waiting for channel in self._channels.values())

    def push(self, message: Message | Mapping[str, Any]) -> list[Record]:
        """Take a `Message` or a plain dict, and return the records that are now final."""
        taken = self._checker.check(message, self._count)
        self._count += 1
        return self._watched(self._channel(taken.channel).extend([taken]))

    def extend(self, messages: Iterable[Message | Mapping[str, Any]]) -> list[Record]:
        """Push several messages, many times faster than one by one.

        If one of them cannot be read, none is taken.
        """
        return self._take(list(map(self._checker.check, messages, count(self._count))))

    def _take(self, checked: Sequence[Message]) -> list[Record]:
        self._count += len(checked)
        records = []
        for start in range(0, len(checked), BLOCK):
            by_channel: dict[str, list[Message]] = {}
            for message in checked[start : start + BLOCK]:
                by_channel.setdefault(message.channel, []).append(message)
            for name, own in by_channel.items():
                records += self._channel(name).extend(own)
        return self._watched(records)

    def flush(self, *, older_than: float = 0) -> list[Record]:
        """Place the waiting messages with what has come so far. The stream stays usable.

        Args:
            older_than: Place only those that were pushed at least this many seconds ago.
        """
        came_by = time.monotonic() - older_than
        waiting = [channel for channel in self._channels.values() if channel.waiting]
        return self._watched([record for each in waiting for record in each.release(came_by)])

    def edit(self, id: str | int, text: str, *, channel: str = "") -> bool:
        """Change a message's text for all that follows. Links that have come out stay.

        Returns:
            Whether the id is among those that the stream remembers of that channel.
        """
        if not isinstance(text, str):
            raise InputError(
                f"The edit of {id}: its text is not a string. To erase it, use delete."
            )
        if len(text) > LONGEST_RECORD:
            raise too_long(f"The edit of {id}")
        return self._revise(channel, str(id), text=text)

    def delete(self, id: str | int, *, channel: str = "") -> bool:
        """Erase a message's text and mentions from the stream and its state. See `edit`."""
        return self._revise(channel, str(id), text="", mentions=())

    def events(self) -> list[QuestionEvent]:
        """Return what has happened to requests since the last call, in order."""
        return self._watching().take_events()

    def questions(self, *, unanswered: bool = False) -> tuple[Question, ...]:
        """Return the watched requests as they stand, as `Result.questions` would."""
        return tuple(q for q in self._watching().questions() if q.is_open or not unanswered)

    def _watching(self) -> QuestionWatch:
        if self._watch is None:
            raise UnbraidError("This stream does not watch requests. Open it with questions=True.")
        return self._watch

    def state(self) -> dict[str, Any]:
        """Return what `Model.stream` needs to go on from here, ready for `json.dumps`.

        It holds the text of each channel's latest messages, the waiting ones among them.
        """
        channels = {name: channel.state() for name, channel in self._channels.items()}
        topics = self._watch.state() if self._watch else {}
        return HEADER | msgspec.to_builtins(StreamState(self._model, self._count, channels, topics))

    def save(self, path: StrPath) -> None:
        """Write `state()` to a file, whole or not at all."""
        write_state(self.state(), path)

    def _warn_of_unused_corrections(self) -> None:
        """Once the chat has ended, warn of the corrections whose messages never came."""
        used: set[tuple[str | None, str]]
        used = {(name, id_) for name, each in self._channels.items() for id_ in each.corrected_ids}
        used |= {(None, id_) for _, id_ in used}
        warn_of_faults(
            [
                f"{row.where}: no message {id_} came in {name or 'the log'}, or not at the row's "
                "time, so this row was not applied."
                for name, own in self._corrections.channels.items()
                for id_, row in own.rows.items()
                if (name, id_) not in used
            ]
        )

    def _restore(self, state: StreamState) -> None:
        if state.model != self._model:
            warn(
                "The stream's state was saved with another model. Its threads are kept, and this "
                "model places the messages that follow."
            )
        self._count = state.count
        for name, saved in state.channels.items():
            self._channels[name] = LiveChannel(self._settings, self._corrections.of(name), saved)
        if self._watch:
            self._watch = QuestionWatch(state.topics)

    def _watched(self, records: list[Record]) -> list[Record]:
        if self._watch:
            self._watch.add(records)
        return records

    def _revise(self, name: str, id_: str, **fields: Any) -> bool:
        channel = self._channels.get(name)
        if channel is None:
            return False
        known = channel.revise(id_, lambda message: message._replace(**fields))
        held = self._watch and self._watch.find(name, id_)
        if self._watch and held and (edited := msgspec.structs.replace(held, **fields)) != held:
            roles = roles_after_edit(self._settings, edited, channel.leading_up_to(id_))
            # A correction cannot keep a deleted message a request or an answer.
            correction = edited.correction if edited.text else None
            self._watch.replace(msgspec.structs.replace(edited, correction=correction, **roles))
        return known

    def _channel(self, name: str) -> LiveChannel:
        if name not in self._channels:
            self._channels[name] = LiveChannel(self._settings, self._corrections.of(name))
        return self._channels[name]
