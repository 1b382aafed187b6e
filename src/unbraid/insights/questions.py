"""Finding the threads that open with a question, and what became of each."""

from bisect import insort
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

import numpy as np
from numpy.typing import NDArray

from unbraid.core.clock import elapsed, moments
from unbraid.core.links import Links
from unbraid.core.messages import SPOKEN
from unbraid.core.records import Record, Thread
from unbraid.insights import cues
from unbraid.insights.question import Question

_OPENING_TURN = 3
"""The asker may take this many messages to come to the question."""

_MIN_WAIT_SECONDS = 300
"""A question is too recent to call unanswered if the log ends less than this long after it."""

_MIN_WAIT_MESSAGES = 20
"""In a log without times, a question among this many last messages is too recent."""


def find_questions(channels: Sequence[Links]) -> Iterator[Question]:
    """Yield each channel's questions, in the order in which their threads opened."""
    channels = [links for links in channels if len(links)]
    times = [_times(links) for links in channels]
    for links, own, end in zip(channels, times, _export_ends(channels, times), strict=True):
        waits: list[int] = []
        for root, thread in zip(np.unique(links.threads), links.threads_in_order(), strict=True):
            if np.isnan(own[root]):
                recent = len(links) - root <= _MIN_WAIT_MESSAGES
            else:
                # Nine in ten of the channel's earlier answers came within this time.
                usual = waits[len(waits) * 9 // 10] if waits else 0
                recent = end - own[root] < max(usual, _MIN_WAIT_SECONDS)
            if question := question_of(thread, recent=bool(recent)):
                if question.wait_seconds is not None:
                    insort(waits, question.wait_seconds)
                yield question


def question_of(thread: Thread, *, recent: bool = False) -> Question | None:
    """Return the question that a thread opens with, if it does.

    Args:
        recent: The thread opened near the end of the log.
    """
    records = thread.messages
    asking = _question_positions(records)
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
        elif (said := cues.outcome(words, after_answer=bool(answers))) is not None:
            solved = said
    wait = None
    if answers and first.time and rest[answers[0]].time:
        wait = elapsed(record.time for record in (first, rest[answers[0]]))[-1]
    return Question(
        channel=thread.channel,
        id=thread.id,
        time=first.time,
        asker=first.speaker,
        text="\n".join(records[at].text for at in asking),
        url=first.url,
        answered=bool(answers),
        answered_by=tuple(dict.fromkeys(rest[at].speaker for at in answers)),
        wait_seconds=wait,
        solved=solved,
        too_recent=recent and not answers,
        replies=rest,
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


def _times(links: Links) -> NDArray[np.float64]:
    """Return each message's time in seconds, NaN if it has none."""
    seconds = moments(message.time for message in links.channel.messages)
    return np.fromiter((np.nan if each is None else each for each in seconds), float, len(links))


def _export_ends(channels: Sequence[Links], times: Sequence[NDArray[np.float64]]) -> list[float]:
    """Return the time up to which each channel was exported.

    A quiet channel's last message may be long before that time, so the latest message of any
    channel that had started by then is used instead.
    """
    starts = np.array([np.fmin.reduce(own) for own in times])
    ends = np.array([np.fmax.reduce(own) for own in times])
    dated = np.array(["T" in (links.channel.messages[-1].time or "") for links in channels], bool)
    return [
        float(ends[dated & (starts <= end)].max(initial=end) if has_date else end)
        for end, has_date in zip(ends, dated, strict=True)
    ]
