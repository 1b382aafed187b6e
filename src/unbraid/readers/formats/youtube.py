"""YouTube live chat as yt-dlp writes it: JSON Lines, despite the ending `.live_chat.json`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.formats import json_lines
from unbraid.readers.formats.json_base import (
    RECORD_ERRORS,
    describe_error,
    field_of,
    needed_id,
    placeholder,
)
from unbraid.readers.formats.text_base import LineFormat
from unbraid.readers.problems import Problems
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.tables.rows import Rows
from unbraid.readers.tables.values import as_id, as_text
from unbraid.readers.times.date_order import Dates
from unbraid.readers.times.timestamps import from_epoch

_ACTION = re.compile(r'"(replayChatItem|addChatItem)Action":')
_VIDEO = re.compile(r"\[([\w-]{11})\]$")
_SPOKEN = tuple(f"liveChat{kind}Renderer" for kind in ("TextMessage", "PaidMessage", "PaidSticker"))


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines that hold one of yt-dlp's chat actions."""
    return sum(bool(_ACTION.search(line)) for line in lines)


class Parser(json_lines.Parser):
    """Reads the items that each line adds to the chat. Its other actions only redraw the page."""

    def __init__(self, path: PurePath, channel: str, problems: Problems, dates: Dates) -> None:
        super().__init__(Rows(channel, problems, dates, {}))
        found = _VIDEO.search(channel)
        self.video = found and found[1]

    def parse(self, lines: Sequence[str]) -> list[Message]:
        """Return the messages on these lines."""
        messages: list[Message] = []
        for record in self.records(lines):
            try:
                messages += list(self._messages(record))
            except RECORD_ERRORS as error:
                self.rows.skip(self.line, describe_error(record, error))
        return messages

    def complete(self, fragment: ChannelFragment) -> None:
        """Have the files of one video joined, by YouTube's own ids."""
        fragment.ids, fragment.key = "export", self.video and ("youtube", self.video)

    def _messages(self, record: dict[str, Any]) -> Iterator[Message]:
        replay = record.get("replayChatItemAction")
        if replay is None and not any(key.endswith(("Action", "Command")) for key in record):
            raise KeyError("replayChatItemAction")
        url = self.video and f"https://www.youtube.com/watch?v={self.video}"
        # In a chat that was saved while it was live, the offset is beside the action.
        offset = field_of(replay, "videoOffsetTimeMsec") or field_of(record, "videoOffsetTimeMsec")
        if url and offset:
            url += f"&t={max(int(offset) // 1000, 0)}s"
        for action in replay["actions"] if replay else [record]:
            added = action.get("addChatItemAction", {}).get("item")
            replaced = action.get("replaceChatItemAction", {}).get("replacementItem")
            for renderer, item in (added or replaced or {}).items():
                if renderer != "liveChatPlaceholderItemRenderer":
                    yield self._message(renderer, item, url)

    def _message(self, renderer: str, item: dict[str, Any], url: str | None) -> Message:
        item = (item.get("header") or {}).get("liveChatSponsorshipsHeaderRenderer", {}) | item
        speaker, text = _text(item.get("authorName")).strip(), _text(item.get("message"))
        # A member's milestone is a notice, unless they add words to it.
        spoken = renderer in _SPOKEN or (text and renderer == "liveChatMembershipItemRenderer")
        stamp = item.get("timestampUsec")
        return Message(
            speaker or field_of(item, "authorExternalChannelId"),
            text
            or placeholder(_text(item.get("purchaseAmountText")))
            or _text(item.get("headerSubtext") or item.get("primaryText") or item.get("text")),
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
    plain = as_text(shown.get("simpleText") or shown.get("content"))
    return plain or "".join(map(_run, shown.get("runs") or ()))


def _run(run: dict[str, Any]) -> str:
    if emoji := run.get("emoji"):
        character = field_of(emoji, "emojiId")
        # A channel's own emoji has an opaque id, and a name between colons.
        is_custom = emoji.get("isCustomEmoji") or character.isascii()
        return as_text((emoji.get("shortcuts") or [""])[0]) if is_custom else character
    return as_text(run.get("text"))


FORMAT = LineFormat("youtube", count_matches=count_matches, parser=Parser)
