"""Which messages of a topic state a request, and which follow from it, by the model alone.

The model says of each message how likely it is to ask for help, to answer the request that it
follows from, and to show that its speaker's own request is settled. Which request that is comes
from the links: the nearest one up the chain of parents. A message's `may_answer` names a second
parent, in another topic, whose chain is followed in the same way.

`writers/html/requests.js` has the same rules for the page's preview.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from unbraid.core.corrections import LAST
from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record
from unbraid.core.thresholds import OUTSIDE_ANSWER, STANDARD, Thresholds

_DEEPEST = 8
"""How many nested requests up a message is traced, which keeps a huge topic from being slow."""

_LONGEST = 4
"""A request may be spread over this many messages that its asker sends in a row."""

_SURE_OF_A_BOT = 0.85
"""A bot greets and reports whatever was asked, so its answer must be at least this likely."""


@dataclass(eq=False, slots=True)
class Turn:
    """Messages that one person sent in a row, each continuing the one before.

    Attributes:
        above: The nearest request that the turn follows from.
        probability: That any of its messages asks for help.
        asking: Its messages from the one that first states the request; empty if it is no request.
        asked_with: The id of the message with which it became a request.
        replies: All later messages that follow from it.
        answers: Those of the replies that may be answers, since other people wrote them.
        solutions: Those that may show it to be settled, since the asker wrote them.
        last: The id after which it takes no more messages, if a correction gives one.
    """

    speaker: str
    above: "Turn | None"
    thresholds: Thresholds
    records: list[Record] = field(default_factory=list)
    probability: float = 0.0
    asking: list[Record] = field(default_factory=list)
    asked_with: str = ""
    replies: list[Record] = field(default_factory=list)
    answers: list[Record] = field(default_factory=list)
    solutions: list[Record] = field(default_factory=list)
    last: object = None

    def add(self, record: Record, share: float) -> None:
        """Take the next message, which asks for help with the probability `share`."""
        self.records.append(record)
        self.probability = 1 - (1 - self.probability) * (1 - share)
        self.last = (record.correction or {}).get(LAST, self.last)
        if self.asking and share >= self.thresholds.request / 2:
            self.asking = self.records[self.records.index(self.asking[0]) :]
        elif not self.asking and self.probability >= self.thresholds.request:
            # The request keeps this id from now on, so that a stream can announce it at once.
            shares = [each.request_probability or 0.0 for each in self.records]
            first = next(at for at, own in enumerate(shares) if own >= max(shares) / 2)
            self.asking, self.asked_with = self.records[first:], record.id

    def takes(self, record: Record) -> bool:
        """Say whether a reply to one of the turn's messages is part of the turn."""
        is_full = not 0 < len(self.records) < _LONGEST or self.records[-1].id == self.last
        return (
            _speaks(record) and _speaker(record) == self.speaker and not (is_full or self.answers)
        )

    @property
    def nearest_request(self) -> "Turn | None":
        """The nearest request that a reply to this turn follows from."""
        return self if self.asking else self.above


class Turns:
    """Takes one topic's records in order.

    Attributes:
        of: The turn that each message is in, by id.
    """

    def __init__(self) -> None:
        self.of: dict[str | None, Turn] = {}

    def add(self, record: Record, *, is_request: bool = False) -> list[Turn]:
        """Take the next record, and return the requests that it states or follows from."""
        parent = self.of.get(record.parent)
        if parent and parent.takes(record):
            turn = parent
        else:
            above = parent and parent.nearest_request
            turn = Turn(_speaker(record), above, record.thresholds or STANDARD)
        self.of[record.id] = turn
        if is_request or _speaks(record):
            turn.add(record, 1.0 if is_request else record.request_probability or 0.0)
        followed = _follow_up(parent, record) if parent else []
        return [turn, *followed] if turn.asking else followed

    def request(self, id_: str) -> Turn | None:
        """Return the request that a message is the first to state, if it is."""
        turn = self.of[id_]
        return turn if turn.asking and turn.asking[0].id == id_ else None


def as_request(first: Record, later: Iterable[Record]) -> Turn:
    """Return the turn that a message would open if it were a request, whatever the model says."""
    turns = Turns()
    turns.add(first, is_request=True)
    for record in later:
        if record.parent in turns.of:
            turns.add(record)
    return turns.of[first.id]


def answered_from_outside(record: Record, nearest: Turn | None) -> Turn | None:
    """Return the request that a record may answer, given the nearest that its other parent has."""
    if outside_weight(record) < OUTSIDE_ANSWER or not _can_answer(record):
        return None
    for _ in range(_DEEPEST):
        if nearest is None or nearest.speaker != _speaker(record):
            return nearest
        nearest = nearest.above
    return None


def outside_weight(record: Record) -> float:
    """Return the probability that a record continues its `may_answer`, and is an answer."""
    other = record.may_answer
    return other.probability * (record.answer_probability or 0.0) if other else 0.0


def _can_answer(record: Record) -> bool:
    is_sure = record.kind in SPOKEN and (record.answer_probability or 0) >= _SURE_OF_A_BOT
    return (_speaks(record) or is_sure) and bool(record.text.strip())


def _speaker(record: Record) -> str:
    return record.speaker_id or record.speaker


def _speaks(record: Record) -> bool:
    return record.kind in SPOKEN and not record.bot


def _follow_up(parent: Turn, record: Record) -> list[Turn]:
    """Count a message towards the nearest request by another person, and its speaker's own."""
    theirs = own = None
    request = parent.nearest_request
    for _ in range(_DEEPEST):
        if request is None or (own and theirs):
            break
        if request.speaker != _speaker(record):
            theirs = theirs or request
        # A message that is part of a request is its latest so far, and is no reply to it.
        elif request.asking[-1] is not record:
            own = own or request
        request = request.above
    if theirs:
        theirs.replies.append(record)
        if _can_answer(record):
            theirs.answers.append(record)
    if own:
        own.replies.append(record)
        if _speaks(record):
            own.solutions.append(record)
    return [each for each in (theirs, own) if each]
