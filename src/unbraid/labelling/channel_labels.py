"""Turning a model's lines into one channel's labels, and those into the rows of the output."""

from collections.abc import Iterator, Mapping
from typing import Any

from unbraid.core.links import Links
from unbraid.core.messages import Message
from unbraid.labelling.replies import Line
from unbraid.labelling.sheets import Sheet

_ALWAYS = ("channel", "id", "time", "speaker", "text", "reply_to")
_IF_SET = ("kind", "speaker_id", "bot", "mentions", "export_thread")


class ChannelLabels:
    """The labels of one channel so far, by message id.

    Args:
        partial: Whether the sheets show only some topics.

    Attributes:
        topics: The topic of each labelled message.
        requests: The messages labelled as requests.
        overruled: How many fields contradicted the export's marks or the guide, and were not kept.
    """

    def __init__(self, links: Links, *, partial: bool) -> None:
        self.links, self._partial = links, partial
        self.topics: dict[str, str] = {}
        self.requests: set[str] = set()
        self.overruled = 0
        self._gold: dict[str, dict[str, Any]] = {}
        self._index_of = {each.id: index for index, each in enumerate(links.channel.messages)}
        self._latest_in_thread: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._gold)

    def add(self, sheet: Sheet, lines: Mapping[int, Line]) -> None:
        """Take the lines of the channel's next sheet."""
        for number in sheet.asked:
            message = sheet.messages[number]
            if line := lines.get(number):
                self._gold[message.id] = {
                    **self._place(message, line, sheet),
                    "gold_request": line.request,
                    "gold_answers": self._request(message, line.answers, sheet, own=False),
                    "gold_solves": self._request(message, line.solves, sheet, own=True),
                }
                if line.request:
                    self.requests.add(message.id)
            if message.export_thread:
                self._latest_in_thread[message.export_thread] = message.id

    def _place(self, message: Message, line: Line, sheet: Sheet) -> dict[str, Any]:
        """Return a message's parent and topic. The export's marks come before the model's word."""
        index, thread = self._index_of[message.id], message.export_thread
        said = None if line.parent is None else sheet.messages[line.parent]
        parent = said.id if said else None
        if self._is_before(message.reply_to, index):
            parent = message.reply_to
        elif thread and not (said and thread in (said.export_thread, said.id)):
            root = thread if self._is_before(thread, index) else None
            parent = self._latest_in_thread.get(thread, root)
        if self._partial and not said and self.links.topics[index] == index:
            # Whatever a topic's first message follows from was not on the sheet.
            self.topics[message.id] = message.id
            return {}
        self.overruled += said is not None and said.id != parent
        opens = parent is None or (line.new_topic and not thread)
        self.topics[message.id] = message.id if opens else self._topic_of(str(parent))
        return {"gold_parent": parent, "gold_topic": self.topics[message.id]}

    def _is_before(self, id_: str | None, index: int) -> bool:
        return id_ is not None and self._index_of.get(id_, index) < index

    def _topic_of(self, id_: str) -> str:
        """Return a message's labelled topic, or else the one that the split gave it."""
        if id_ in self.topics:
            return self.topics[id_]
        first = self.links.id_of(int(self.links.topics[self._index_of[id_]]))
        return self.topics.get(first, first)

    def _request(
        self, message: Message, number: int | None, sheet: Sheet, *, own: bool
    ) -> str | None:
        """Return the request that an A or an S points at, if the guide allows it."""
        if number is None:
            return None
        request = sheet.messages[number]
        same = (request.speaker_id or request.speaker) == (message.speaker_id or message.speaker)
        if same == own and (request.id in self.requests or request.id not in self._gold):
            return request.id
        self.overruled += 1
        return None

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield a row for every message of the channel. One without labels is context."""
        for message in self.links.channel.messages:
            fields, defaults = message._asdict(), Message._field_defaults
            yield {
                **{name: fields[name] for name in _ALWAYS},
                **{name: fields[name] for name in _IF_SET if fields[name] != defaults[name]},
                **self._gold.get(message.id, {"context": True}),
            }
