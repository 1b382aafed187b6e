"""The requests of one topic, kept up to date as its records come.

Corrections lie on top. The model's requests are found as if there were none, so marking one
message as a request, or as none, leaves every other request with the answers that it had.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import dropwhile

import msgspec

from unbraid.core.corrections import LAST
from unbraid.core.messages import Message, is_snowflake
from unbraid.core.records import Record
from unbraid.requests.outcome import question_of, said
from unbraid.requests.question import Question
from unbraid.requests.repeats import Asking, Key, asking_of, combined
from unbraid.requests.turns import Turn, Turns, answered_from_outside, as_request
from unbraid.requests.wording import WordingRules

NAMING_FIELDS = ("gold_answers", "gold_solves")
"""The fields of a correction that name a request, in any topic, and so imply that it is one."""


def messages_named_by(record: Record) -> set[str]:
    """Return the ids of the messages whose topics have to be given a record with `add_naming`."""
    named = _requests_named_by(record)
    return named | {record.may_answer.id} if record.may_answer else named


def _requests_named_by(record: Record) -> set[str]:
    """Return the ids of the requests that a record is said to answer or to solve."""
    if not record.correction:
        return set()
    return {id_ for name in NAMING_FIELDS if (id_ := said(record, name))}


def starter_of(first: Record | Message) -> str | None:
    """Return the id of the message that a Discord thread was opened on, given its first."""
    is_thread = first.channel_category and first.reply_to and is_snowflake(first.reply_to)
    return first.reply_to if is_thread else None


class TopicRequests:
    """Takes one topic's records in order, each with its position in the channel.

    Attributes:
        records: By id, as they were given.
        starter: If the topic opens a Discord thread, the id of the message that this was opened on.
    """

    def __init__(self, numbered: Iterable[tuple[int, Record]] = ()) -> None:
        self.records: dict[str, Record] = {}
        self.starter: str | None = None
        self._positions: dict[str, int] = {}
        self._filled: dict[str, Record] = {}
        self._turns, self._rules = Turns(), WordingRules()
        self._found: dict[str, Question] = {}
        self._naming: dict[str, dict[str, Record]] = {}
        self._outside: dict[str, dict[str, Record]] = {}
        # The messages that corrections may make requests although the model does not.
        self._corrected: set[str] = set()
        for position, record in numbered:
            self.add(position, record)

    def add(self, position: int, record: Record) -> set[str]:
        """Take the topic's next record, and return the ids of the requests that it may change."""
        self.records[record.id], self._positions[record.id] = record, position
        self._filled[record.id] = filled = self._rules.filled(record)
        changed = {turn.asking[0].id for turn in self._turns.add(filled)}
        if said(record, "gold_request") or _is_only_dismissed(record):
            self._corrected.add(record.id)
        if position == 0 and "gold_request" not in (record.correction or ()):
            self.starter = starter_of(record)
        if self.starter:
            changed.add(next(iter(self.records)))
        return changed | self.add_naming(position, record) | self._corrected

    def add_naming(self, position: int, record: Record) -> set[str]:
        """Take a record of any topic, and return the ids of the requests here that it names."""
        self._found.clear()
        named = {
            id_
            for id_ in _requests_named_by(record)
            if id_ in self.records and self._positions[id_] <= position
            if id_ != record.id or said(record, "gold_solves") == id_
        }
        for id_ in named:
            self._positions[record.id] = position
            self._naming.setdefault(id_, {})[record.id] = record
        self._corrected |= named
        if turn := self._answered_from_outside(position, record):
            self._positions[record.id] = position
            self._outside.setdefault(turn.asking[0].id, {})[record.id] = record
            return named | {turn.asking[0].id}
        return named

    def question(self, id_: str) -> Question | None:
        """Return the request that a message opens, a dismissed one too; else None."""
        if id_ not in self._found and (turn := self._turn(id_)):
            self._found[id_] = self._question(turn)
        return self._found.get(id_)

    def asking(self, question: Question) -> Asking:
        """Describe one of the topic's requests, for finding its repeats."""
        opens_thread = self.restated == (question.channel, question.id)
        position, stated = self._positions[question.id], self._stated(question)
        return asking_of(position, question, stated, opens_thread=opens_thread)

    @property
    def restated(self) -> Key | None:
        """The request, if any, in which this thread restates the message that it was opened on."""
        if not self.starter:
            return None
        first = next(iter(self.records.values()))
        asking = self._turns.of[first.id].asking or [first]
        is_marked = "gold_request" in (asking[0].correction or ())
        return None if is_marked else (first.channel, asking[0].id)

    def with_threads(
        self, question: Question, thread_on: Callable[[str], "TopicRequests | None"]
    ) -> Question:
        """Return one of the topic's requests with what became of it in the threads opened on it.

        Args:
            thread_on: Gives the first topic of the thread on a message, by the message's id.
        """
        stated = self._stated(question)
        threads = (thread_on(record.id) for record in stated if is_snowflake(record.id))
        copies = [each._asked_by(stated[0]) for each in threads if each and each.starter]
        return combined(question, [each for each in copies if each.channel != question.channel])

    def questions(self) -> Iterator[tuple[int, Question]]:
        """Yield the requests in order with their positions, dismissed ones too."""
        for id_ in self.records:
            if question := self.question(id_):
                yield self._positions[id_], question

    def extended_mark(self, record: Record) -> tuple[str, str] | None:
        """Say whether the next record would become part of a request that is marked as done.

        The mark was made without it, and would hide it.

        Returns:
            The request's id and the value for its `LAST`; or None.
        """
        turn = self._turns.of.get(record.parent)
        if not (turn and turn.asking and turn.takes(record)):
            return None
        first = turn.asking[0]
        is_done = said(first, "gold_request") is False or said(first, "gold_solves") == first.id
        return (first.id, turn.records[-1].id) if is_done and not said(first, LAST) else None

    def _answered_from_outside(self, position: int, record: Record) -> Turn | None:
        if not (record.may_answer and (turn := self._turns.of.get(record.may_answer.id))):
            return None
        # The topic counts as it was when the record came, so that a file agrees with a stream.
        had_asked = turn.asking and self._positions[turn.asked_with] < position
        return answered_from_outside(record, turn if had_asked else turn.above)

    def _turn(self, id_: str) -> Turn | None:
        return self._turns.request(id_) or self._corrected_turn(id_)

    def _stated(self, question: Question) -> list[Record]:
        turn = self._turn(question.id)
        return turn.asking if turn else []

    def _question(self, turn: Turn) -> Question:
        id_ = turn.asking[0].id
        naming, outside = self._naming.get(id_, {}), self._outside.get(id_, {})
        return question_of(turn, list(naming.values()), list(outside.values()), self._in_order)

    def _asked_by(self, asker: Record) -> Question:
        """Return the first message as a request of this person's, though it be only a title."""
        first, *later = self._filled.values()
        first = msgspec.structs.replace(first, speaker=asker.speaker, speaker_id=asker.speaker_id)
        return self._question(as_request(first, later))

    def _corrected_turn(self, id_: str) -> Turn | None:
        if id_ not in self._corrected:
            return None
        record = self.records[id_]
        # An answer that names a deleted message does not bring it back as a request.
        if not said(record, "gold_request", bool(record.text)) and not _is_only_dismissed(record):
            return None
        first, *later = dropwhile(lambda each: each.id != id_, self._filled.values())
        return as_request(first, later)

    def _in_order(self, records: Sequence[Record]) -> list[Record]:
        """Sort records, each once and as it was given, without what the wording rules filled in."""
        by_id = {record.id: self.records.get(record.id, record) for record in records}
        return [by_id[id_] for id_ in sorted(by_id, key=self._positions.__getitem__)]


def _is_only_dismissed(record: Record) -> bool:
    """Tell a person's "not a request" from labels, which say that of nearly every message."""
    fields = record.correction or {}
    return fields.get("gold_request") is False and fields.keys() <= {"gold_request", LAST}
