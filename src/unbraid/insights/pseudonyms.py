"""Replacing each speaker by `person1`, `person2` and so on, wherever they are named."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.insights.lazy_sequence import LazySequence
from unbraid.insights.names.replace import Names
from unbraid.insights.names.spelling import composed, folded

_REMOVED = "[removed]"


def pseudonymized(channels: Sequence[Links]) -> list[Links]:
    """Return the channels with one pseudonym for each person across them all."""
    people = _People(channels)
    return [_with_pseudonyms(links, people) for links in channels]


class _People:
    """Pseudonyms in order of first appearance, so that the same log gives the same ones."""

    def __init__(self, channels: Sequence[Links]) -> None:
        self._given: dict[tuple[str | None, str], str] = {}
        self._counts: Counter[str] = Counter()
        self._by_name: dict[str, str] = {}
        self._humans: list[str] = []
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
                self.speaker(message)
        self.names = Names(self._by_name, self._humans)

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


def _with_pseudonyms(links: Links, people: _People) -> Links:
    def message(original: Message, addressed: tuple[str, ...]) -> Message:
        speaker = people.speaker(original)
        # A system line's text is removed: it holds names and hosts of people who never spoke.
        system = original.kind == "system"
        addressed = tuple(dict.fromkeys((*original.mentions, *addressed)))
        return original._replace(
            speaker=speaker,
            text=_REMOVED if system else people.names.replace(original.text, addressed),
            speaker_id=original.speaker_id and speaker,
            mentions=tuple(map(people.named, original.mentions)),
            # The permalink is removed, since the page that it opens shows the real name.
            url=None,
        )

    def messages(start: int, stop: int) -> list[Message]:
        return list(map(message, links.channel.messages[start:stop], links.mentions[start:stop]))

    def mentions(start: int, stop: int) -> list[tuple[str, ...]]:
        return [tuple(map(people.named, names)) for names in links.mentions[start:stop]]

    channel = replace(links.channel, messages=LazySequence(len(links), messages))
    return replace(links, channel=channel, mentions=LazySequence(len(links), mentions))
