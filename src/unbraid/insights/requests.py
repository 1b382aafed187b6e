"""Finding the requests in one topic, and what became of each, from its records' probabilities.

A model with heads says of each message how likely it is to ask for help, to answer the request
that it follows from, and to show that its speaker's own request is settled. Which request that is
comes from the links: the nearest one up the chain of parents.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from unbraid.core.clock import elapsed
from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record
from unbraid.insights.corrected_questions import corrected_questions
from unbraid.insights.question import Question
from unbraid.insights.rule_questions import question_by_rules

# These thresholds, and the correction of `waiting`, were fitted on chat that training never saw.
ASKS = 0.45
"""A turn is listed as a request from this probability on."""

ANSWERS = 0.5
"""A reply is listed as an answer from this probability on."""

_ANSWERED, _SOLVED = 0.3, 0.4
"""A request stops being open at these. They are low, since most requests do get an answer."""

_WAITING_SLOPE, _WAITING_SHIFT = 0.75, -0.5

_DEEPEST = 8
"""How many nested requests up a message is traced, which keeps a huge topic from being slow."""

_TURN = 4
"""A request may be spread over this many messages that its asker sends in a row."""


@dataclass(eq=False)
class _Turn:
    """Messages that one person sent in a row, each continuing the one before.

    Attributes:
        above: The nearest request that the turn follows from.
        probability: That any of its messages asks for help.
        asking: Its messages from the one that first states the request; empty if it is no request.
        answers: Others' messages that follow from it, which may be answers.
        solutions: The asker's later messages that follow from it.
    """

    speaker: str
    above: "_Turn | None"
    records: list[Record] = field(default_factory=list)
    probability: float = 0.0
    asking: list[Record] = field(default_factory=list)
    replies: list[Record] = field(default_factory=list)
    answers: list[Record] = field(default_factory=list)
    solutions: list[Record] = field(default_factory=list)

    def add(self, record: Record) -> None:
        """Take the next message, which may state the request or add to its wording."""
        own = record.request_probability or 0.0
        self.records.append(record)
        self.probability = 1 - (1 - self.probability) * (1 - own)
        if self.asking and own >= ASKS / 2:
            self.asking = self.records[self.records.index(self.asking[0]) :]
        elif not self.asking and self.probability >= ASKS:
            # The request keeps this id from now on, so that a stream can announce it at once.
            shares = [each.request_probability or 0.0 for each in self.records]
            first = next(at for at, share in enumerate(shares) if share >= max(shares) / 2)
            self.asking = self.records[first:]

    @property
    def nearest_request(self) -> "_Turn | None":
        """The nearest request that a reply to this turn follows from."""
        return self if self.asking else self.above


def questions_in(records: Sequence[Record], elsewhere: Sequence[Record] = ()) -> list[Question]:
    """Return the requests among one topic's records, in order. None is marked `too_recent`.

    Args:
        elsewhere: Later records of other topics that a correction makes answers or solutions here.
    """
    if elsewhere or any(record.correction for record in records):
        return corrected_questions(records, elsewhere, _by_model)
    return _by_model(records)


def _by_model(records: Sequence[Record]) -> list[Question]:
    if all(record.request_probability is None for record in records):
        return [question] if (question := question_by_rules(records)) else []
    turn_of: dict[str | None, _Turn] = {}
    turns: list[_Turn] = []
    for record in records:
        parent, speaker = turn_of.get(record.parent), record.speaker_id or record.speaker
        speaks = record.kind in SPOKEN and not record.bot
        is_own_request = record.correction and record.correction.get("gold_request")
        if speaks and parent and not is_own_request and _continues(parent, speaker):
            turn = parent
        else:
            turns.append(turn := _Turn(speaker, parent and parent.nearest_request))
        turn_of[record.id] = turn
        if speaks:
            turn.add(record)
        if parent:
            _follow_up(parent, record, speaker, speaks=speaks)
    return [_question(turn) for turn in turns if turn.asking]


def _continues(turn: _Turn, speaker: str) -> bool:
    return turn.speaker == speaker and 0 < len(turn.records) < _TURN and not turn.answers


def _follow_up(parent: _Turn, record: Record, speaker: str, *, speaks: bool) -> None:
    """Count a message towards the nearest request by another person, and its speaker's own."""
    theirs = own = None
    request = parent.nearest_request
    for _ in range(_DEEPEST):
        if request is None or (own and theirs):
            break
        if request.speaker != speaker:
            theirs = theirs or request
        # A message that is part of a request is its latest so far, and is no reply to it.
        elif request.asking[-1] is not record:
            own = own or request
        request = request.above
    if theirs:
        theirs.replies.append(record)
        if speaks and record.text.strip():
            theirs.answers.append(record)
    if own:
        own.replies.append(record)
        if speaks:
            own.solutions.append(record)


def _question(turn: _Turn) -> Question:
    first, stated = turn.asking[0], {record.id for record in turn.asking}
    shares = [record.answer_probability or 0.0 for record in turn.answers]
    unanswered = math.prod(1 - share for share in shares)
    solution = max((record.solution_probability or 0.0 for record in turn.solutions), default=0.0)
    # Several doubtful answers can add up to a likely one. The likeliest then stands for them.
    least = min(ANSWERS, max(shares)) if 1 - unanswered >= _ANSWERED else math.inf
    answers = [record for record, share in zip(turn.answers, shares, strict=True) if share >= least]
    wait = None
    if answers and first.time and answers[0].time:
        wait = elapsed([first.time, answers[0].time])[-1]
    return Question(
        channel=first.channel,
        id=first.id,
        time=first.time,
        asker=first.speaker,
        text="\n".join(record.text for record in turn.asking),
        url=first.url,
        answered=bool(answers),
        answered_by=tuple(dict.fromkeys(record.speaker for record in answers)),
        wait_seconds=wait,
        solved=solution >= _SOLVED,
        too_recent=False,
        replies=tuple(record for record in turn.replies if record.id not in stated),
        topic=first.topic,
        probability=round(turn.probability, 3),
        waiting=round(_calibrated(turn.probability * unanswered * (1 - solution)), 3),
        answers=tuple(record.id for record in answers),
        best_answer=_best(answers, turn.solutions),
    )


def _calibrated(product: float) -> float:
    """Correct the product of the probabilities, which misses answers that were linked elsewhere."""
    odds = product**_WAITING_SLOPE * math.exp(_WAITING_SHIFT)
    return odds / (odds + (1 - product) ** _WAITING_SLOPE)


def _best(answers: Sequence[Record], solutions: Sequence[Record]) -> str | None:
    """Return the likeliest answer, preferring one to which the asker replied that it worked."""
    confirmed = {each.parent: each.solution_probability or 0.0 for each in solutions}

    def merit(answer: Record) -> float:
        return (answer.answer_probability or 0.0) + confirmed.get(answer.id, 0.0) / 2

    return max(answers, key=merit).id if answers else None
