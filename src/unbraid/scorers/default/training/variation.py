"""Changing labelled logs to resemble other chat: slower, nameless, foreign, timeless or short."""

import codecs
import math
import random
import re
from collections.abc import Container
from datetime import datetime, timedelta
from itertools import pairwise

from unbraid.core.messages import SPOKEN, unmarked
from unbraid.scorers.default.training.samples import Line, Sample

_START = datetime(2020, 1, 1)
_WORD = re.compile(r"@?([^\s:,@]+)[:,]*\s*")
_NOT_A_LINK = re.compile(r"(?<!\S)(?!https?://)\S+")


def varied(sample: Sample, common: Container[str], chance: random.Random) -> list[Sample]:
    """Return a log changed in some ways at random, perhaps in several pieces."""
    slow = chance.random() < 0.6
    if slow and _is_crowded(sample):
        sample = spread_out(sample, chance)
    elif chance.random() < 0.5:
        pace = between(chance, 0.3, 6)
        sample = stamped(
            [line._replace(second=line.second * pace) for line in _jittered(sample, chance)]
        )
    if not has_marks(sample) and chance.random() < 0.4:
        sample = with_marks(sample, chance)
    if chance.random() < (0.85 if slow else 0.4):
        sample = without_names(sample, common, min(chance.uniform(0.5, 1.2), 1), chance)
    if chance.random() < 0.15:
        sample = without_times(sample)
    if chance.random() < 0.1:
        sample = in_cipher(sample)
    return _in_pieces(sample, chance) if chance.random() < 0.2 else [sample]


def has_marks(sample: Sample) -> bool:
    """Say whether the export marks any reply or thread."""
    return any(line.message.reply_to or line.message.export_thread for line in sample)


def without_marks(sample: Sample) -> Sample:
    """Hide the export's marks, so that the marked replies too have to be found."""
    return [line._replace(message=unmarked(line.message)) for line in sample]


def with_marks(sample: Sample, chance: random.Random) -> Sample:
    """Mark some replies as people do on Discord: mostly those to a message further up."""
    habit, speakers, marked, before = chance.uniform(0.3, 0.9), {}, [], None
    for line in sample:
        message = line.message
        speakers[message.id] = message.speaker
        parent = line.parents[0] if line.parents else message.id
        is_to_another = speakers.get(parent, message.speaker) != message.speaker
        if is_to_another and chance.random() < (habit / 3 if parent == before else habit):
            line = line._replace(message=message._replace(reply_to=parent))
        before = message.id if message.kind in SPOKEN else before
        marked.append(line)
    return marked


def _is_crowded(sample: Sample) -> bool:
    """Say whether a log has links, and under a minute between most messages."""
    gaps = [later.second - line.second for line, later in pairwise(sample)]
    return any(line.parents for line in sample) and sum(gap < 60 for gap in gaps) > 0.7 * len(gaps)


def without_times(sample: Sample) -> Sample:
    """Take away every stamp."""
    return [line._replace(message=line.message._replace(time=None)) for line in sample]


def without_names(
    sample: Sample, common: Container[str], share: float, chance: random.Random
) -> Sample:
    """Take the speakers' names, other than common words, out of a share of the messages."""
    names = {line.message.speaker.lower().rstrip("_") for line in sample}

    def kept(found: re.Match[str]) -> str:
        word = found[1].lower().rstrip("_.?!")
        return "" if found[0][0] == "@" or (word in names and word not in common) else found[0]

    return [
        line._replace(
            message=line.message._replace(text=_WORD.sub(kept, line.message.text), mentions=())
        )
        if chance.random() < share
        else line
        for line in sample
    ]


def in_cipher(sample: Sample) -> Sample:
    """Rotate every letter, so that words are unknown but still repeat, as in another language."""

    def rotated(text: str) -> str:
        if "://" in text:
            return _NOT_A_LINK.sub(lambda found: codecs.encode(found[0], "rot13"), text)
        return codecs.encode(text, "rot13")

    return [
        line._replace(
            message=m._replace(
                speaker=rotated(m.speaker),
                text=rotated(m.text),
                mentions=tuple(map(rotated, m.mentions)),
            ),
            encoding=0,
        )
        for line in sample
        for m in [line.message]
    ]


def spread_out(sample: Sample, chance: random.Random) -> Sample:
    """Move the threads apart in time, and slow each down, so that few run at once."""
    apart = between(chance, 3, 300)
    pace = between(chance, 0.5, min(apart / 2, 8))
    # A thread that nobody joined is rarer in a quiet room, where no question scrolls away.
    lone = chance.uniform(0.3, 1)
    members: dict[str | None, list[Line]] = {}
    for line in _jittered(sample, chance):
        if line.thread is not None and line.message.kind in SPOKEN:
            members.setdefault(line.thread, []).append(line)
    moved = []
    for thread in members.values():
        if len(thread) == 1 and chance.random() > lone:
            continue
        second, before = thread[0].second * apart, thread[0]
        for place, line in enumerate(thread):
            wait = (line.second - before.second) * pace
            if line.message.speaker != before.message.speaker and pace > 1:
                # In a quiet room the first answer, above all, can be long in coming.
                wait *= (
                    chance.lognormvariate(0.7, 1.3) if place < 3 else chance.lognormvariate(0, 0.8)
                )
            second, before = second + wait, line
            moved.append(line._replace(second=second))
    return stamped(sorted(moved, key=lambda line: line.second))


def _jittered(sample: Sample, chance: random.Random) -> Sample:
    """Give seconds to a log that is stamped by the minute."""
    if any(line.second % 60 for line in sample):
        return sample
    seconds = sorted(line.second + chance.uniform(0, 60) for line in sample)
    return [line._replace(second=second) for line, second in zip(sample, seconds, strict=True)]


def stamped(sample: Sample) -> Sample:
    """Give each message that has a time the one that its line's `second` says."""
    return [
        line._replace(
            message=line.message._replace(
                time=(_START + timedelta(seconds=int(line.second))).isoformat()
            )
        )
        if line.message.time
        else line
        for line in sample
    ]


def _in_pieces(sample: Sample, chance: random.Random) -> list[Sample]:
    pieces, start = [], 0
    while start < len(sample):
        stop = start + int(between(chance, 15, 150))
        pieces.append(sample[start:stop])
        start = stop
    return pieces


def between(chance: random.Random, low: float, high: float) -> float:
    """Draw a number that is evenly spread on a logarithmic scale."""
    return math.exp(chance.uniform(math.log(low), math.log(high)))
