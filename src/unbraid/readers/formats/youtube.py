"""YouTube live chat as yt-dlp writes it: JSON Lines, despite the ending `.live_chat.json`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.context import Reading
from unbraid.readers.formats import json_lines
from unbraid.readers.formats.json_base import ODD, field_of, needed_id, placeholder, why_odd
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.by_channel import rows_for
from unbraid.readers.tables.rows import Rows
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.timestamps import from_epoch

_VIDEO = re.compile(r"\[([\w-]{11})\]$")
_SPOKEN = tuple(f"liveChat{kind}Renderer" for kind in ("TextMessage", "PaidMessage", "PaidSticker"))


class Parser(json_lines.Parser):
    """Reads the items that each line adds to the chat. Its other actions only redraw the page."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        found = _VIDEO.search(rows.channel)
        self.video = found and found[1]

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages on these lines."""
        messages: list[Message] = []
        for record in self.records(lines):
            try:
                messages += list(self._messages(record))
            except ODD as error:
                self.rows.skip(self.line, why_odd(record, error))
        return messages

    def _messages(self, record: dict[str, Any]) -> Iterator[Message]:
        replay = record.get("replayChatItemAction")
        if replay is None and not any(key.endswith(("Action", "Command")) for key in record):
            raise KeyError("replayChatItemAction")
        seconds = max(int(field_of(replay, "videoOffsetTimeMsec") or 0) // 1000, 0)
        url = self.video and f"https://www.youtube.com/watch?v={self.video}&t={seconds}s"
        for action in replay["actions"] if replay else [record]:
            added = action.get("addChatItemAction", {}).get("item")
            replaced = action.get("replaceChatItemAction", {}).get("replacementItem")
            for renderer, item in (added or replaced or {}).items():
                if renderer != "liveChatPlaceholderItemRenderer":
                    yield self._message(renderer, item, url)

    def _message(self, renderer: str, item: dict[str, Any], url: str | None) -> Message:
        speaker, text = _text(item.get("authorName")), _text(item.get("message"))
        # A member's milestone is a notice, unless they add words to it.
        spoken = renderer in _SPOKEN or (text and renderer == "liveChatMembershipItemRenderer")
        stamp = item.get("timestampUsec")
        return Message(
            speaker,
            text
            or placeholder(_text(item.get("purchaseAmountText")))
            or _text(item.get("headerSubtext") or item.get("text")),
            needed_id(item["id"]),
            None if stamp is None else from_epoch(stamp),
            self.rows.channel,
            "message" if spoken else "system",
            speaker_id=as_id(item.get("authorExternalChannelId")),
            bot=is_bot(speaker.lstrip("@")),
            url=url,
        )


def _text(shown: dict[str, Any] | None) -> str:
    shown = shown or {}
    return as_text(shown.get("simpleText")) or "".join(map(_run, shown.get("runs") or ()))


def _run(run: dict[str, Any]) -> str:
    if emoji := run.get("emoji"):
        character = field_of(emoji, "emojiId")
        # A channel's own emoji has an opaque id, and a name between colons.
        is_custom = emoji.get("isCustomEmoji") or character.isascii()
        return as_text((emoji.get("shortcuts") or [""])[0]) if is_custom else character
    return as_text(run.get("text"))


def read(reading: Reading) -> None:
    """Read the chat of one video, in the order that it was shown."""
    parser = Parser(rows_for(reading))
    part = reading.part("youtube", key=parser.video and ("youtube", parser.video))
    part.by_time = False
    for lines in reading.lines():
        part.store.extend(parser.parse(lines))
