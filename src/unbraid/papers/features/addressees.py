"""Whom a message addresses, by the plain rule of the papers: one of its words is a known name.

The default model finds mentions with more care, but needs a vocabulary to do so.
"""

import string
from collections import OrderedDict
from typing import NamedTuple

from unbraid.core.messages import SPOKEN, Message

MEMORY = 1000
"""A name is forgotten when its owner has been silent for this many spoken messages."""

_LATELY = 100
"""In the middle of a sentence, a name counts only if its owner spoke this recently."""


class Speaker(NamedTuple):
    """Someone who spoke.

    Attributes:
        latest: The index of their latest message.
        turn: How many spoken messages came before that one.
    """

    key: str
    name: str
    latest: int
    turn: int


def speaker_key(message: Message) -> str:
    """Return the speaker's id, else their name in lower case; empty if there is no speaker."""
    return message.speaker_id or message.speaker.lower()


class Addressees:
    """Finds whom each message of one channel addresses. Messages must come in order."""

    def __init__(self) -> None:
        self._by_name: OrderedDict[str, Speaker] = OrderedDict()
        self._index = -1
        self._turn = 0

    def read(self, message: Message) -> list[Speaker]:
        """Take the next message, and return the others whom it names, in order."""
        self._index += 1
        if message.kind not in SPOKEN:
            return []
        known, own = self._by_name, speaker_key(message)
        named = [known[bare] for name in message.mentions if (bare := _bare(name)) in known]
        words = message.text.lower().split()
        for at, word in enumerate(words):
            bare = word.strip(string.punctuation)
            if bare not in known and at == 0:  # As in "ana:try this".
                bare = word.replace(",", ":").partition(":")[0].strip(string.punctuation)
            if bare in known:
                called = word[0] == "@" or (at == 0 and word != bare)
                edge = at in (0, len(words) - 1)
                lately = self._turn - known[bare].turn <= _LATELY
                if called or (len(bare) > 2 and (edge or lately)):
                    named.append(known[bare])

        self._remember(Speaker(own, message.speaker, self._index, self._turn))
        return list({each.key: each for each in named if each.key != own}.values())

    def _remember(self, speaker: Speaker) -> None:
        known, whole = self._by_name, _bare(speaker.name)
        for name in filter(None, (whole, whole.partition(" ")[0])):
            known[name] = speaker
            known.move_to_end(name)
        self._turn += 1
        while known and self._turn - next(iter(known.values())).turn > MEMORY:
            known.popitem(last=False)


def _bare(name: str) -> str:
    return name.lower().strip(string.punctuation)
