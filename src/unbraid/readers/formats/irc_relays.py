"""Finding the bots that relay another network's chat into IRC, as in `<bridge> <ana> hello`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import itemgetter

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.tables.bots import is_bot

_RELAYED = re.compile(r"(?:\[[^\s\]]{1,30}\] ?)?<([^<>/\n]{1,64})>(?:\s|$)")
_SHARE_RELAYED = 0.9
"""A relay may also announce a join or an edit now and then."""
_LEAST_LINES = 3


class Relays:
    """Counts who starts their lines with another's name. Only a whole log can settle that."""

    def __init__(self) -> None:
        self._lines: Counter[str] = Counter()
        self._relayed: dict[str, Counter[str]] = defaultdict(Counter)

    def observe(self, messages: Sequence[Message]) -> None:
        """Count these messages."""
        self._lines.update(map(itemgetter(0), messages))
        for message in [m for m in messages if ">" in m[1]]:
            if message.speaker and (found := _RELAYED.match(message.text)):
                self._relayed[message.speaker][_name(found)] += 1

    def unwrap(self, fragment: ChannelFragment) -> None:
        """Give each line of a relay to the person whom it names."""
        relays = set(filter(self._is_relay, self._relayed))

        def unwrapped(m: Message) -> Message:
            if m.speaker not in relays or not (found := _RELAYED.match(m.text)):
                return m
            name = _name(found)
            return m._replace(speaker=name, text=m.text[found.end() :].strip(), bot=is_bot(name))

        if relays:
            fragment.revise(unwrapped)

    def _is_relay(self, nick: str) -> bool:
        names = self._relayed[nick]
        if names.total() < max(_SHARE_RELAYED * self._lines[nick], _LEAST_LINES):
            return False
        # A person who only pastes lines quotes people who speak here themselves.
        strangers = [name for name in names if name not in self._lines]
        return 2 * len(strangers) > len(names) and (len(names) > 1 or is_bot(nick))


def _name(found: re.Match[str]) -> str:
    # Relays put an invisible character in a name so that its owner is not notified.
    return found[1].replace("\u200b", "").strip().lstrip("@+") or found[1]
