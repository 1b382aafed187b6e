"""Finding the message that a reply quotes, in exports that give it no id."""

from collections.abc import Callable
from itertools import islice

import msgspec

_PREFIX = 12
_COMPARED = 200
_MOST_ALIKE = 50
_MOST_PREFIXES = 40_000


class Quotable(msgspec.Struct):
    """The latest messages, by how they start. `follow --state` stores these fields.

    Attributes:
        said: The id, speaker and start of each message, under its first few characters.
    """

    said: dict[str, list[tuple[str, str, str]]] = msgspec.field(default_factory=dict)

    def add(self, id_: str, speaker: str, text: str) -> None:
        """Note a message that may be quoted."""
        start = _start(text)
        alike = self.said.pop(start[:_PREFIX], [])
        self.said[start[:_PREFIX]] = [*alike[-_MOST_ALIKE:], (id_, speaker, start)]
        if len(self.said) > _MOST_PREFIXES:
            self.said = dict(islice(self.said.items(), _MOST_PREFIXES // 2, None))

    def find(
        self, quote: str, *, cut: bool = False, is_author: Callable[[str], bool] = bool
    ) -> str | None:
        """Return the id of the latest message with this text, preferring the quoted author's."""
        start = _start(quote)
        fitting = [
            (is_author(speaker), int(id_))
            for id_, speaker, text in self.said.get(start[:_PREFIX], ())
            if start and (text.startswith(start) if cut else text == start)
        ]
        return str(max(fitting)[1]) if fitting else None


def _start(text: str) -> str:
    return " ".join(text[: 2 * _COMPARED].split())[:_COMPARED]
