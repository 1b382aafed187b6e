"""Discord channels as DiscordChatExporter writes them in plain text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from unbraid.core.messages import Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.formats.discord import FILE_NAME, LATER_PART, NOTICE, as_poll_result, handle_of
from unbraid.readers.formats.discord_server import About, place_of
from unbraid.readers.formats.json_base import placeholder
from unbraid.readers.formats.local_stamps import LocallyStampedLog, is_stamp
from unbraid.readers.formats.text_base import LineFormat
from unbraid.readers.tables.bots import is_bot

_RULE = "=" * 62
_START = re.compile(r"\[([^\[\]]{8,50})\] ([^:\s][^:\t]{0,90}?)(?: \(pinned\))?\s*")
_FOOTER = re.compile(rf"{_RULE}\s+Exported ([\d\W]+) message\(s\)\s+{_RULE}\s*$")
_BLOCK = re.compile(
    r"^\{(Attachments|Embed|Components|Stickers|Reactions|Forwarded Message)\} *$", re.M
)


def count_matches(lines: Sequence[str]) -> int:
    """Count every line below the exporter's heading, and else each header and its text."""
    if lines and lines[0].rstrip() == _RULE and any(each[:7] == "Guild: " for each in lines[1:2]):
        return len(lines)
    starts = [bool((found := _START.fullmatch(line)) and is_stamp(found[1])) for line in lines]
    with_text = sum(
        start and not after.startswith("[") for start, after in zip(starts, lines[1:], strict=False)
    )
    return 2 * with_text if with_text > 1 and 2 * with_text > sum(starts) else 0


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    stamp_shape: str = ""
    rules_seen: int = 0
    messages_read: int = 0
    ended: bool = False
    category: str | None = None
    is_thread: bool = False
    is_partial: bool = False


@dataclass
class Parser(LocallyStampedLog):
    """Reads one channel. The export has no ids and does not mark replies."""

    format = "discord"

    memory: _Memory = field(default_factory=_Memory)

    def parse_line(self, line: str) -> list[Message]:
        """Return the messages that one line completes."""
        if not self.memory.stamp_shape and line.rstrip() == _RULE:
            self.memory.rules_seen += 1
        elif not self.memory.stamp_shape and self.memory.rules_seen % 2:
            if line.startswith("Channel: ") and self.memory.rules_seen == 1:
                place = place_of(line.removeprefix("Channel: "))
                self.memory.category, self.channel, self.memory.is_thread = place
            self.memory.is_partial |= line.startswith("After: ")
            # Old exports have their count here, and no closing lines.
            self.memory.ended |= line.startswith("Messages: ")
        else:
            return super().parse_line(line)
        return []

    def start(self, line: str) -> tuple[str, str | None, str] | None:
        """Return the speaker and time, if this line is the header of a message."""
        # The exporter always leaves a blank line, but a text without its heading may be edited.
        found = _START.fullmatch(line) if self.after_gap or not self.memory.rules_seen else None
        time = found and self.time_in_style(found[1])
        return (handle_of(found[2]), time, "") if found and time else None

    def message(self, id_: str, speaker: str, time: str | None, text: str) -> Message:
        """Make a message of its text, or else of the blocks below the text."""
        self.memory.messages_read += 1
        if _RULE in text and (footer := _FOOTER.search(text)):
            text, self.memory.ended = text[: footer.start()], True
            self._check_count(int(re.sub(r"\D", "", footer[1])[:18] or 0), int(id_))
        own, *blocks = _BLOCK.split(text)
        text = own.strip() or _without_words(blocks)
        message = super().message(id_, "" if NOTICE.fullmatch(text) else speaker, time, text)
        return message._replace(
            speaker=speaker, bot=is_bot(speaker), channel_category=self.memory.category
        )

    def _check_count(self, stated: int, line: int) -> None:
        if stated != self.memory.messages_read:
            self.problems.note(
                line + 1,
                f"the export says that it has {stated:,} messages, but "
                f"{self.memory.messages_read:,} were found. Export as JSON to have them exactly.",
                "counts differ",
            )

    def complete(self, fragment: ChannelFragment) -> None:
        """Have the parts of a split export joined, and warn if the file is cut short."""
        super().complete(fragment)
        is_partial = self.memory.is_partial or bool(LATER_PART.search(self.path.stem))
        fragment.about = About(is_thread=self.memory.is_thread, is_partial=is_partial)
        if self.memory.is_thread and fragment.store and not fragment.store[0].text:
            fragment.about.stand_in = fragment.store[0].id
        if named := FILE_NAME.fullmatch(self.path.stem):
            fragment.key = ("discord text", named[2])
        if self.memory.rules_seen and not self.memory.ended:
            text = "the export's closing count is missing, so it may be cut short. Export it again."
            self.problems.note(self.count, text, "files are cut short")


def _without_words(blocks: list[str]) -> str:
    """Return the forwarded text, the embeds or the files' names. Kinds and contents alternate."""
    words, files = [], []
    for kind, content in zip(blocks[::2], blocks[1::2], strict=True):
        if kind in ("Attachments", "Stickers"):
            files += [re.split(r"[/\\]", url.split("?")[0])[-1] for url in content.split("\n")]
        elif kind != "Reactions":
            words.append(content.partition("\nOriginally sent: ")[0].strip())
    return as_poll_result("\n".join(filter(None, words))) or placeholder(*map(str.strip, files))


FORMAT = LineFormat("discord", count_matches=count_matches, parser=Parser)
