"""Finding a question by English wording rules, for a model that has no request head."""

from collections.abc import Sequence
from itertools import islice, takewhile

from unbraid.core.clock import elapsed
from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record
from unbraid.insights import cues
from unbraid.insights.question import Question

_OPENING_TURN = 3
"""The asker may take this many messages to come to the question."""


def question_by_rules(records: Sequence[Record], asking: Sequence[int] = ()) -> Question | None:
    """Return the question that a thread opens with, if it does. Its probabilities are 0 or 1.

    Args:
        asking: The positions of the messages that state it, if those are known.
    """
    asking = asking or _question_positions(records)
    if not asking:
        return None
    first, rest = records[asking[0]], records[asking[-1] + 1 :]
    answers: list[int] = []
    solved = False
    for at, reply in enumerate(rest):
        if reply.kind not in SPOKEN or reply.bot:
            continue
        words = cues.wording(reply.text, (*reply.mentions, first.speaker))
        if _speaker_key(reply) != _speaker_key(first):
            if not cues.only_reacts(words):
                answers.append(at)
        elif "gold_solves" in (reply.correction or ()):
            continue
        elif (said := cues.outcome(words, after_answer=bool(answers))) is not None:
            solved = said
    wait = None
    if answers and first.time and rest[answers[0]].time:
        wait = elapsed(record.time for record in (first, rest[answers[0]]))[-1]
    return Question(
        channel=first.channel,
        id=records[0].id,
        time=first.time,
        asker=first.speaker,
        text="\n".join(records[at].text for at in asking),
        url=first.url,
        answered=bool(answers),
        answered_by=tuple(dict.fromkeys(rest[at].speaker for at in answers)),
        wait_seconds=wait,
        solved=solved,
        too_recent=False,
        replies=tuple(rest),
        topic=first.topic,
        probability=1.0,
        waiting=float(not answers and not solved),
        answers=tuple(rest[at].id for at in answers),
        best_answer=rest[answers[0]].id if answers else None,
    )


def _question_positions(records: Sequence[Record]) -> list[int]:
    """Return the positions of the opening turn's messages, up to the one that asks; else none."""
    said = (
        (at, words)
        for at, record in enumerate(records)
        if record.kind in SPOKEN and not record.bot
        if not cues.is_small_talk(words := cues.wording(record.text, record.mentions))
    )
    opener = next((record for record in records if record.kind in SPOKEN), None)
    if opener is None or opener.bot:
        return []
    own = takewhile(lambda each: _speaker_key(records[each[0]]) == _speaker_key(opener), said)
    turn = list(islice(own, _OPENING_TURN))
    for length, (_, words) in enumerate(turn, 1):
        if cues.asks(words):
            return [at for at, _ in turn[:length]]
    return []


def _speaker_key(record: Record) -> str:
    return record.speaker_id or record.speaker
