"""Twitch chat as its IRC server sends it, with a line's facts in its tags."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import msgspec

from unbraid.core.messages import Kind, Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.context import ReadContext
from unbraid.readers.formats.json_base import by_handle
from unbraid.readers.formats.text_base import LineFormat, TextLog
from unbraid.readers.tables.bots import is_bot
from unbraid.readers.times.timestamps import from_epoch

# Clients that print the traffic put an arrow before each line.
_LINE = re.compile(
    r"(?:[<>] )?(?:@(?P<tags>\S+) )?(?::(?P<login>[^\s!]+)\S* )?(?P<command>[A-Z]{3,20}|\d{3})"
    r"(?: #(?P<channel>\S+))?(?: :?(?P<text>.*))?"
)
_ESCAPE = re.compile(r"\\(.?)")
_ESCAPED = {"s": " ", ":": ";", "n": "\n", "r": "\n"}
_NOTICES = frozenset("USERNOTICE CLEARCHAT CLEARMSG NOTICE JOIN PART HOSTTARGET".split())
_TRAFFIC = frozenset(
    "PING PONG CAP PASS NICK USER MODE RECONNECT ROOMSTATE USERSTATE GLOBALUSERSTATE".split()
)
# Clients add one of these to get a repeated message past Twitch's filter.
_PADDING = " \U000e0000\u034f"


def count_matches(lines: Sequence[str]) -> int:
    """Count the lines of the protocol, if any comes from Twitch."""
    if not any("tmi.twitch.tv" in line for line in lines):
        return 0
    matched = filter(None, map(_LINE.fullmatch, lines))
    return sum(bool(found["login"] or found["command"] in _TRAFFIC) for found in matched)


class _Memory(msgspec.Struct):
    """What a saved state keeps of the parser. These names are a stored format."""

    name_by_login: dict[str, str] = msgspec.field(default_factory=dict)


@dataclass
class Parser(TextLog):
    """Reads a capture of any number of channels. A line without an id gets its number."""

    format = "twitch"

    memory: _Memory = field(default_factory=_Memory)

    def parse_line(self, line: str) -> list[Message]:
        """Return the message on a line, if it is not the connection's own traffic."""
        found = _LINE.fullmatch(line.strip())
        command = found["command"] if found else ""
        if command in _TRAFFIC or (found and found["login"] and command.isdigit()):
            return []
        if found and (command in _NOTICES or (command in ("PRIVMSG", "WHISPER") and found["text"])):
            try:
                return [self._message(found)]
            except (ValueError, OverflowError):
                pass
        self.skip(line)
        return []

    def _message(self, found: re.Match[str]) -> Message:
        tags = dict(tag.partition("=")[::2] for tag in (found["tags"] or "").split(";"))
        command, text = found["command"], (found["text"] or "").rstrip(_PADDING)
        login = tags.get("login") or found["login"] or ""
        login = "" if "." in login else login  # The server speaks under its host name.
        speaker = _unescaped(tags.get("display-name", "")).strip() or login
        names = self.memory.name_by_login
        names[login] = names[speaker.lower()] = speaker
        kind: Kind = "message"
        if command == "WHISPER":
            text = text.partition(" :")[2]
        elif text.startswith("\x01ACTION"):
            kind, text = "action", text.removeprefix("\x01ACTION").rstrip("\x01")
        elif command != "PRIVMSG" and not (command == "USERNOTICE" and text):
            said = _unescaped(tags.get("system-msg", ""))
            kind, text = "system", said or f"{command.lower()} {text}"
        stamp = tags.get("tmi-sent-ts") or tags.get("rm-received-ts")
        # An event has no id, and overlapping captures have to agree on one.
        id_ = tags.get("id") or (f"{command.lower()}-{stamp}-{text[-25:]}" if stamp else "")
        return Message(
            speaker,
            text.strip(),
            "".join(id_.split()) or str(self.count),
            from_epoch(stamp) if stamp else None,
            found["channel"] or self.channel,
            kind,
            speaker_id=tags.get("user-id") or None,
            bot=is_bot(login),
            mentions=tuple(dict.fromkeys(by_handle(text, names))),
            reply_to=tags.get("reply-parent-msg-id") or None,
            export_thread=tags.get("reply-thread-parent-msg-id") or None,
        )


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), value)


def read_lines(context: ReadContext, blocks: Iterable[Sequence[str]]) -> None:
    """Sort the messages on these lines into a fragment for each channel."""
    parser = Parser(context.source.path, context.stem, context.problems, context.dates)
    fragments: dict[str, ChannelFragment] = {}
    roots: set[str] = set()
    for lines in blocks:
        for message in parser.parse(lines):
            if (name := message.channel) not in fragments:
                fragments[name] = context.fragment("twitch", name, ids="position")
            fragment = fragments[name]
            fragment.add(message)
            if message.time:
                fragment.ids, fragment.key = "export", ("twitch capture", name)
            if message.export_thread:
                roots.add(message.export_thread)
    for fragment in fragments.values():
        fragment.mark_roots(roots)


FORMAT = LineFormat(
    "twitch",
    count_matches=count_matches,
    parser=Parser,
    read=lambda context: read_lines(context, context.lines()),
)
