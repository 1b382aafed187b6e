"""Replacing each speaker by `person1`, `person2` and so on, wherever they are named."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.insights.lazy_sequence import LazySequence
from unbraid.insights.names.contacts import without_emails, without_phones
from unbraid.insights.names.nicknames import ordinary_words
from unbraid.insights.names.replace import Names
from unbraid.insights.names.spelling import composed, folded

_REMOVED = "[removed]"
# An id stands in a platform's markup for a mention, or else on its own if it is long.
_ID = re.compile(r"(?<=<@)!?(?P<marked>\w+)(?:\|[^<>]*)?(?=>)|@?\w(?:[\w.:-]{3,200}\w)", re.ASCII)
_WORD_IN_ID = re.compile(r"@?([^\W\d][\w.-]*)(?::.*)?|\d+:(?:live:)?([^\W\d][\w.-]*)")


def pseudonymized(channels: Sequence[Links]) -> list[Links]:
    """Return the channels with one pseudonym for each person across them all."""
    people = _People(channels)
    names = _channel_names(channels, people)
    return [_with_pseudonyms(links, people, names[links.channel.name]) for links in channels]


class _People:
    """Pseudonyms in order of first appearance, so that the same log gives the same ones."""

    def __init__(self, channels: Sequence[Links]) -> None:
        self._given: dict[tuple[str | None, str], str] = {}
        self._counts: Counter[str] = Counter()
        self._by_name: dict[str, str] = {}
        self._humans: list[str] = []
        self._by_id: dict[str, str] = {}
        for links in channels:
            for message in links.channel.messages:
                # Names seen only in joins and leaves are skipped: many are everyday words, which
                # would then be replaced throughout the text.
                if message.kind != "system" and message.speaker:
                    self._learn(message.speaker, self.speaker(message))
        for links in channels:
            for message, mentions in zip(links.channel.messages, links.mentions, strict=True):
                for name in (*mentions, *message.mentions):
                    self._learn(name, self.named(name))
                speaker = self.speaker(message)
                if message.speaker_id and message.speaker_id not in self._by_id:
                    self._learn_id(message.speaker_id, speaker)
        ordinary = ordinary_words(each for links in channels for each in links.channel.messages)
        self._names = Names(self._by_name, self._humans, ordinary)

    def hidden(self, text: str, addressed: Sequence[str] = ()) -> str:
        """Return text without names, speakers' ids, e-mail addresses and phone numbers."""
        text = _ID.sub(self._without_id, without_emails(text))
        # A number that is a speaker's name has become their pseudonym by the last step.
        return without_phones(self._names.replace(text, addressed))

    def _without_id(self, found: re.Match[str]) -> str:
        if found["marked"]:
            return self._by_id.get(found["marked"], _REMOVED)
        written = found[0]
        if written.isalpha():
            return written
        if written not in self._by_id and written[1:] in self._by_id and written[0] == "@":
            return f"@{self._by_id[written[1:]]}"
        return self._by_id.get(written, written)

    def _learn_id(self, id_: str, pseudonym: str) -> None:
        self._by_id[id_] = pseudonym
        # Telegram's links leave out the word before the number.
        self._by_id.setdefault(id_.removeprefix("user"), pseudonym)
        # Some ids hold the account's name, as in @ana:example.org.
        if (found := _WORD_IN_ID.fullmatch(id_)) and (":" in id_ or id_.isalpha()):
            self._learn(found[1] or found[2], pseudonym)

    def _learn(self, name: str, pseudonym: str) -> None:
        if (key := _key(name)) not in self._by_name:
            self._by_name[key] = pseudonym
            if not pseudonym.startswith("bot"):
                self._humans.append(composed(name))

    def speaker(self, message: Message) -> str:
        """Return the pseudonym of a message's speaker, who is known by id where there is one."""
        if message.speaker_id is None:
            return message.speaker and self.named(message.speaker, bot=message.bot)
        return self._pseudonym((message.speaker_id, ""), message.bot)

    def named(self, name: str, *, bot: bool = False) -> str:
        """Return the pseudonym of the first speaker with this name."""
        return self._by_name.get(_key(name)) or self._pseudonym((None, _key(name)), bot)

    def _pseudonym(self, key: tuple[str | None, str], bot: bool) -> str:
        if key not in self._given:
            stem = "bot" if bot else "person"
            self._counts[stem] += 1
            self._given[key] = f"{stem}{self._counts[stem]}"
        return self._given[key]


def _key(name: str) -> str:
    return folded(composed(name))


def _channel_names(channels: Sequence[Links], people: _People) -> dict[str, str]:
    """Return each channel's new name, since a direct chat is named after a person."""
    names = {links.channel.name: people.hidden(links.channel.name) for links in channels}
    uses = Counter(name for name, hidden in names.items() if name == hidden)
    for name, hidden in names.items():
        if name != hidden:
            uses[hidden] += 1
            names[name] = hidden if uses[hidden] == 1 else f"{hidden}~{uses[hidden]}"
    return names


def _with_pseudonyms(links: Links, people: _People, name: str) -> Links:
    hidden_category = cache(people.hidden)

    def message(original: Message, addressed: tuple[str, ...]) -> Message:
        speaker = people.speaker(original)
        # A system line's text is removed: it holds names and hosts of people who never spoke.
        system = original.kind == "system"
        addressed = tuple(dict.fromkeys((*original.mentions, *addressed)))
        return original._replace(
            speaker=speaker,
            text=_REMOVED if system else people.hidden(original.text, addressed),
            channel=name,
            channel_category=original.channel_category
            and hidden_category(original.channel_category),
            speaker_id=original.speaker_id and speaker,
            mentions=tuple(map(people.named, original.mentions)),
            # The permalink is removed, since the page that it opens shows the real name.
            url=None,
        )

    def messages(start: int, stop: int) -> list[Message]:
        return list(map(message, links.channel.messages[start:stop], links.mentions[start:stop]))

    def mentions(start: int, stop: int) -> list[tuple[str, ...]]:
        return [tuple(map(people.named, names)) for names in links.mentions[start:stop]]

    channel = replace(links.channel, name=name, messages=LazySequence(len(links), messages))
    return replace(links, channel=channel, mentions=LazySequence(len(links), mentions))
