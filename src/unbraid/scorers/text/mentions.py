"""Finding whom a message addresses, among the people who spoke lately."""

import re
import zlib
from collections import deque
from collections.abc import Collection, Container
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count

from unbraid.core.messages import Message
from unbraid.scorers.text.tokens import tokenize

NAME = "<name>"
"""The token that takes the place of a name in the text."""

MEMORY = 600
"""A name is forgotten when its owner has been silent for this many spoken messages."""

_LATELY = 60
"""A shortened or mistyped name is looked for among this many latest messages."""

_CALLS = frozenset(":,;>")
_LETTERS = re.compile(r"[^\W\d_]+")


def key_of(name: str) -> int:
    """Return a positive 31-bit number for a name, the same in every process."""
    return zlib.crc32(name.encode("utf-8", "replace")) >> 1 or 1


@dataclass(slots=True, eq=False)
class Person:
    """Someone who spoke or was addressed.

    Attributes:
        key: Equal for the same person, whatever name they go by.
        name: Empty for a stranger: a word that is used like a name, but is nobody's known name.
        initial: The first character of their tokens, or a space.
        handles: The tokens that may start a mention of them.
        last: The number of their latest message.
        absence: How many messages before that their previous one was; 0 if it is forgotten.
    """

    key: int
    name: str
    tokens: list[str]
    initial: str = " "
    handles: Collection[str] = ()
    last: int = -1
    absence: int = 0


class MentionFinder:
    """Follows the spoken messages of one channel, in order.

    Args:
        common: Everyday words. As a name, one counts only with `@`, `:` or `,`.
        known: All words of the language. Any other word that opens a message may be a name.
    """

    def __init__(self, common: Container[str] = (), known: Container[str] = ()) -> None:
        self._common, self._known = common, known
        # Whoever last spoke before the message number `_oldest` is no longer remembered.
        self._count = self._oldest = 0
        self._people: dict[tuple[str, str | None], Person] = {}
        self._by_name: dict[str, list[Person]] = {}
        self._by_token: dict[str, list[Person]] = {}
        self._authors: dict[str, tuple[int, Person]] = {}
        self._latest: deque[Person] = deque(maxlen=_LATELY)
        self._initials = ""

    def read(self, message: Message, tokens: list[str]) -> tuple[Person, list[Person], int | None]:
        """Take the next message, and replace the names in its tokens by `NAME`.

        Returns:
            The speaker; those addressed, in the text's order and then as the export gives them;
            and the author's key if the message is a marked reply to someone else's recent one.
        """
        speaker = self._people.get((message.speaker, message.speaker_id)) or self._meet(message)
        addressed = self._in_text(tokens, speaker) if tokens else []
        number = self._count
        for name in message.mentions and message.mentions[:_LATELY]:
            person = self._freshest(self._by_name.get(name, [])) or _stranger(name)
            if person.key != speaker.key and all(person.key != each.key for each in addressed):
                addressed.append(person)
        answered = None
        if message.reply_to in self._authors:
            seen, author = self._authors[message.reply_to]
            if number - seen <= MEMORY and author.key != speaker.key:
                answered = author.key
        speaker.absence = number - speaker.last if speaker.last >= self._oldest else 0
        speaker.last = number
        self._authors[message.id] = number, speaker
        self._latest.appendleft(speaker)
        self._initials = speaker.initial + self._initials[: _LATELY - 1]
        self._count = number = number + 1
        if number > MEMORY:
            self._oldest += 1
            if number % (4 * MEMORY) == 0:
                self._forget()
        return speaker, addressed, answered

    def distance_to(self, message_id: str) -> int | None:
        """Return how many spoken messages before the latest one another is, if it is remembered."""
        distance = self._count - 1 - self._authors.get(message_id, (-MEMORY - 2,))[0]
        return distance if 0 < distance <= MEMORY else None

    def _in_text(self, tokens: list[str], speaker: Person) -> list[Person]:
        by_token, places = self._by_token, []
        if not by_token.keys().isdisjoint(tokens):
            for at in compress(count(), map(by_token.__contains__, tokens)):
                # A name that has expired must not count while it waits to be forgotten.
                for person in by_token[tokens[at]]:
                    if person.last >= self._oldest:
                        places.append(at)
                        break
        if "@" in tokens:
            after = (at + 1 for at, token in enumerate(tokens[:-1]) if token == "@")
            places = sorted({*places, *after})
        if tokens[0] not in self._known and 0 not in places:
            places.insert(0, 0)
        if not places:
            return []
        addressed: list[Person] = []
        removed = end = 0
        for place in places:
            at = place - removed
            if at < end or not (found := self._name_at(tokens, at)):
                continue
            person, length = found
            tokens[at : at + length] = [NAME]
            removed, end = removed + length - 1, at + 1
            if person.key != speaker.key and person not in addressed:
                addressed.append(person)
        return addressed

    def _name_at(self, tokens: list[str], at: int) -> tuple[Person, int] | None:
        """Return who is named from the token at `at` on, and in how many tokens."""
        token = tokens[at]
        best, best_rank = None, (-1, -1)
        for person in self._by_token.get(token, ()):
            if person.last < self._oldest:
                continue
            whole = tokens[at : at + len(person.tokens)] == person.tokens
            rank = len(person.tokens) if whole else 0, person.last
            if rank > best_rank:
                best, best_rank = person, rank
        length = best_rank[0] if best_rank[0] > 1 else 1
        called = _is_called(tokens, at, length)
        if best and (called or length > 1):
            return best, length
        if token in self._common or not (token[0].isalnum() or token[0] == "_"):
            return None
        if best and (len(token) > 2 or at == 0 or not token.isascii()):
            whole = best_rank[0] > 0
            if whole or token not in self._known or at in (0, len(tokens) - 1):
                return best, 1
        if len(token) < 3 or "://" in token or not (called or at == 0):
            return None
        if closest := self._nearly(token, speaker_called=called):
            return closest, 1
        is_address = at > 0 and tokens[at + 1 : at + 2] == ["."] and len(tokens) > at + 2
        if called and not is_address and token not in self._known and not token.isdigit():
            return _stranger(token), 1
        return None

    def _nearly(self, token: str, *, speaker_called: bool) -> Person | None:
        """Return the latest speaker whose name the token shortens, runs on from or mistypes."""
        at = -1
        while (at := self._initials.find(token[0], at + 1)) >= 0:
            person = self._latest[at]
            name = person.tokens[0]
            if name[1:2] != token[1] and name[-1] != token[-1]:
                continue  # Only the first character is shared.
            shared = _shared_start(name, token)
            if name[shared : shared + 1].isdigit() and token[shared : shared + 1].isdigit():
                continue  # guest12 is not guest13.
            if shared == len(token) or (shared == len(name) >= 4 and speaker_called):
                return person
            shared += _shared_start(name[shared:][::-1], token[shared:][::-1])
            longest = max(len(name), len(token))
            if shared >= 4 and longest - shared <= (2 if longest > 5 else 1):
                return person
        return None

    def _remembered(self, person: Person) -> bool:
        return person.last >= self._oldest

    def _freshest(self, people: list[Person]) -> Person | None:
        return max(filter(self._remembered, people), key=lambda each: each.last, default=None)

    def _meet(self, message: Message) -> Person:
        name, (tokens, handles) = message.speaker, _spellings(message.speaker)
        key = key_of(message.speaker_id or _plain(name))
        person = Person(key, name, tokens, tokens[0][0] if tokens else " ", handles)
        self._people[name, message.speaker_id] = person
        self._index(person)
        return person

    def _index(self, person: Person) -> None:
        self._by_name.setdefault(person.name, []).append(person)
        for token in person.handles:
            self._by_token.setdefault(token, []).append(person)

    def _forget(self) -> None:
        """Free the memory of what has expired. What is found does not depend on when this runs."""
        self._people = {k: each for k, each in self._people.items() if each.last >= self._oldest}
        self._by_name, self._by_token = {}, {}
        for person in self._people.values():
            self._index(person)
        oldest = self._oldest
        self._authors = {k: seen for k, seen in self._authors.items() if seen[0] >= oldest}


def _plain(name: str) -> str:
    """Drop what IRC adds to a name when its owner reconnects: `ana_` is `ana`."""
    return name.lower().strip("_`") or name


def _stranger(name: str) -> Person:
    return Person(key_of(_plain(name)), "", [])


def _shared_start(one: str, other: str) -> int:
    for length, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return length
    return min(len(one), len(other))


@lru_cache(4096)
def _spellings(name: str) -> tuple[list[str], set[str]]:
    """Return a name's tokens, and the tokens that may start a mention of it.

    Those are its first token, its first word, and the name without digits and punctuation.
    """
    tokens = tokenize(name)
    while tokens and not (tokens[0][0].isalnum() or tokens[0][0] == "_"):
        del tokens[0]
    words = _LETTERS.findall(name.lower())[:8]
    return tokens, {*tokens[:1], *(each for each in ("".join(words), *words[:1]) if len(each) >= 3)}


def _is_called(tokens: list[str], at: int, length: int) -> bool:
    """Say whether punctuation sets the tokens off as a call to someone."""
    before = tokens[at - 1] if at else ""
    after = tokens[at + length] if at + length < len(tokens) else ""
    if before == "@":
        return True
    if not before:
        return after in _CALLS
    # A bot command is aimed at someone with "!command | name".
    return tokens[0] == "!" and before in "|>" and not after
