"""Reading spoken messages one by one into arrays: the only step that is not vectorised."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unbraid.core.clock import Clock
from unbraid.core.messages import SPOKEN, Message
from unbraid.core.scores import Indexes
from unbraid.scorers.default.features.lexicon import EMPTY, Lexicon, Tokens
from unbraid.scorers.default.features.scales import WINDOW
from unbraid.scorers.text.mentions import NAME, MentionFinder, key_of
from unbraid.scorers.text.tokens import tokenize

FAR = WINDOW + 1

END_OF_CHANNEL = Message("", "", kind="system")
"""This very object, among the messages, says that those after it are another channel's."""

_KEYS, _KEY_STEP = 2**31 - 1, 1_327_217_885
_MOST_MINUTES = 100_000
_SECONDS = {f"{second:02}": second for second in range(60)}
_CALLING = frozenset({NAME, "@", ":", ",", ";", ">"})


class Facts(NamedTuple):
    """An item for each spoken message. People and threads are positive keys; 0 is none.

    Attributes:
        line: The index in the channel.
        minute: Since the channel's start.
        absence: Messages since the speaker's previous one; 0 if none is remembered.
        second: Within its minute.
        reply: The distance to the message that it is marked as a reply to: 0 without a mark, and
            `FAR` if that is not within the window.
        asks: Whether it has a question mark.
        silence: Minutes since the message before.
        position: How many spoken messages of its channel come before it.
        channel: How many channels have ended before it.
        is_root: Whether the export marks it as the first message of a thread.
        after_question: Whether the message before it has a question mark.
        cues: A bit for each of `CUES` that any of its tokens has.
    """

    line: Indexes
    minute: Indexes
    speaker: Indexes
    addressee: Indexes
    second_addressee: Indexes
    export_thread: Indexes
    absence: Indexes
    timed: Indexes
    bot: Indexes
    characters: Indexes
    capital: Indexes
    opens_with_name: Indexes
    second: Indexes
    reply: Indexes
    asks: Indexes
    silence: Indexes
    position: Indexes
    channel: Indexes
    is_root: Indexes
    after_question: Indexes
    cues: Indexes


_pack = struct.Struct(f"{len(Facts._fields)}q").pack


class MessageArrays(NamedTuple):
    """What was read from a block of messages.

    Attributes:
        facts: Shape (fields of `Facts`, spoken messages).
        mentions: For every message of the block, spoken or not, the names that it addresses.
    """

    facts: Indexes
    tokens: Tokens
    mentions: list[tuple[str, ...]]


class MessageReader:
    """Follows one channel. `lines` counts the messages that it has read."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.lines = self._channels = 0
        self._start_channel()

    def _start_channel(self) -> None:
        self._finder = MentionFinder(self._lexicon.common, self._lexicon.known)
        # Much chat is stamped to the minute, so seconds are kept apart, for features of their own.
        self._clock = Clock(resolution=60)
        self._minute = self._position = 0
        self._asked = False

    def learn_names(self, messages: Sequence[Message]) -> None:
        """Take a channel's first messages only to know who wrote them, which is far quicker."""
        for message in messages:
            if message.kind in SPOKEN:
                self._finder.read(message, [])
        self.lines += len(messages)

    def read(self, messages: Sequence[Message]) -> MessageArrays:
        """Take the channel's next messages."""
        rows: list[bytes] = []
        texts: list[list[str]] = []
        mentions: list[tuple[str, ...]] = []
        finder, gap_before = self._finder, self._clock.gap
        for line, message in enumerate(messages, self.lines):
            _, text, id_, stamp, _, kind, _, bot, names, _, reply_to, thread, _ = message
            if kind not in SPOKEN:
                mentions.append(names)
                if message is END_OF_CHANNEL:
                    self._channels += 1
                    self._start_channel()
                    finder, gap_before = self._finder, self._clock.gap
                continue
            tokens = tokenize(text)
            speaker, addressed, answered = finder.read(message, tokens)
            first = second = reply = silence = 0
            if len(addressed) == 1 and not (answered or names):
                [person] = addressed
                first, names = person.key, (person.name,) if person.name else ()
            elif addressed or answered:
                keys = [person.key for person in addressed if person.key != answered]
                first, second = (answered, *keys, 0)[:2] if answered else (*keys, 0)[:2]
                found = tuple([person.name for person in addressed if person.name])
                names = tuple(dict.fromkeys(found + names)) if names else found
            opens_with_name = bool(tokens) and tokens[0] in _CALLING and NAME in tokens[:2]
            # Strip a leading "ana:", so that the first words are the same with or without it.
            while opens_with_name and tokens and tokens[0] in _CALLING:
                del tokens[0]
            if gap := gap_before(stamp):
                silence = gap // 60
                self._minute += min(silence, _MOST_MINUTES)
            if reply_to is not None:
                reply = min(finder.distance_to(reply_to) or FAR, FAR)
            asks = "?" in tokens
            row = _pack(
                line, self._minute, speaker.key, first, second, key_of(thread) if thread else 0,
                speaker.absence, gap is not None, 1 if bot else 0, len(text), text[:1].isupper(),
                opens_with_name, _SECONDS.get(stamp[17:19] or stamp[6:8], 0) if stamp else 0,
                reply, asks, silence, self._position, self._channels, thread == id_, self._asked, 0,
            )  # fmt: skip
            self._position, self._asked = self._position + 1, asks
            rows.append(row)
            texts.append(tokens or [EMPTY])
            mentions.append(names)
        self.lines += len(messages)
        table = np.frombuffer(b"".join(rows), np.int64).reshape(-1, len(Facts._fields)).T.copy()
        if self._channels:
            _keep_channels_apart(Facts(*table))
        encoded = self._lexicon.encode(texts)
        starts = encoded.counts.cumsum() - encoded.counts
        Facts(*table).cues[:] = np.bitwise_or.reduceat(encoded.cues, starts)
        return MessageArrays(table, encoded, mentions)


def _keep_channels_apart(facts: Facts) -> None:
    """Give people and threads other keys in each channel, so that no two channels share one."""
    for keys in (facts.speaker, facts.addressee, facts.second_addressee, facts.export_thread):
        keys[:] = ((keys - 1 + facts.channel * _KEY_STEP) % _KEYS + 1) * (keys != 0)
