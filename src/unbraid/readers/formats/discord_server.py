"""What the files of a Discord server tell only together: titles, threads' starters, and links.

A thread or a forum post is a channel of its own. A thread that was opened on a message starts with
an empty stand-in for it, which here becomes a copy of that message and a reply to it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from unbraid.core.errors import warn
from unbraid.core.messages import SPOKEN, Message
from unbraid.readers.channels.fragment import ChannelFragment
from unbraid.readers.choice import ChannelChoice

STEP = " / "
"""Stands between a category, a channel and a thread."""

_LINK = re.compile(r"discord(?:app)?\.com/channels/(\d+)/(\d+)/(\d+)")
_MINUTE = 60_000 << 22
"""The difference between two ids that were made a minute apart."""

_SHORTEST_CUT_TITLE = 20


@dataclass
class About:
    """What one file says of its channel. An id that it does not give is empty.

    Attributes:
        parent: The id of the channel or forum that a thread is in.
        is_partial: Whether the file may lack the channel's first messages.
        stand_in: The id of the stand-in, if the file has one.
        needs_links: Whether the messages have ids, but no permalinks yet.
    """

    server: str = ""
    id: str = ""
    parent: str = ""
    is_thread: bool = False
    is_partial: bool = False
    stand_in: str = ""
    needs_links: bool = False


def permalink(server: str, channel: str, message: str) -> str:
    """Return the address that opens a message."""
    return f"https://discord.com/channels/{server}/{channel}/{message}"


def place_of(path: str, name: str = "") -> tuple[str | None, str, bool]:
    """Return the category and the name in a heading such as `Support / help / wifi drops`.

    Args:
        name: The name, if it is known from elsewhere. Any of the steps may hold a `STEP` itself.

    Returns:
        Also whether it is a thread or a forum post.
    """
    path = " ".join(path.split())
    if not f"{STEP}{path}".endswith(f"{STEP}{name}"):
        name = path.split(STEP, 2)[-1]
    category = path.removesuffix(name).removesuffix(STEP)
    # Discord writes the names of text channels and forums, and no others, like-this.
    in_channel = bool(category) and _is_like_channel(category.rpartition(STEP)[2])
    signs = (STEP in category, in_channel, not _is_like_channel(name))
    return category or None, name, sum(signs) >= 2


def _is_like_channel(name: str) -> bool:
    return name == name.lower() and " " not in name


def titled(title: str, text: str) -> str:
    """Put a thread's title above its first message, unless that adds nothing."""
    words = _comparable(title)
    if not any(map(str.isalnum, words)) or _comparable(text).startswith(words):
        return text
    return f"{title}\n{text}".strip()


def as_starter(stand_in: Message, starter: Message | None) -> Message:
    """Return a thread's stand-in as a copy of the message that the thread was opened on.

    Without that message it has no speaker, since whoever opened the thread need not have asked.
    """
    starter = starter or Message("", "")
    copied = {name: getattr(starter, name) for name in ("speaker", "text", "speaker_id", "bot")}
    return stand_in._replace(
        kind="message",
        mentions=starter.mentions,
        reply_to=starter.id or stand_in.reply_to,
        **copied,
    )


@dataclass(eq=False)
class _Channel:
    """The files of one channel, and what is known of it from all of them."""

    fragments: list[ChannelFragment]
    about: About
    first: Message
    category: str | None
    may_be_guessed: bool
    starter: Message | None = None

    @property
    def name(self) -> str:
        return self.fragments[-1].name

    @property
    def path(self) -> str:
        return STEP.join(filter(None, (self.category, self.name)))

    def messages(self) -> Iterator[Message]:
        return (message for fragment in self.fragments for message in fragment.store)


def complete(fragments: Iterable[ChannelFragment], choice: ChannelChoice) -> None:
    """Revise those of a log's fragments that have an `About`."""
    by_key: dict[Hashable, list[ChannelFragment]] = defaultdict(list)
    for fragment in fragments:
        if isinstance(fragment.about, About) and fragment.store:
            by_key[fragment.key or id(fragment), fragment.ids].append(fragment)
    channels = list(map(_channel, by_key.values()))
    by_id = {each.about.id: each for each in channels if each.about.id}
    for each in channels:
        if each.about.is_thread and (parent := by_id.get(each.about.parent)):
            each.category = parent.path
    _find_linked_ids(channels)
    _find_posts(channels)
    _find_starters(channels)
    for each in channels:
        _revise(each)
    _warn_of_missing_links([each for each in channels if choice.takes(each.name, each.category)])


def _channel(fragments: list[ChannelFragment]) -> _Channel:
    abouts: list[About] = [each.about for each in fragments]
    firsts = list(map(_earliest, fragments))
    starts = [first for first, about in zip(firsts, abouts, strict=True) if not about.is_partial]
    about = About(**{name: max(vars(each)[name] for each in abouts) for name in vars(abouts[0])})
    about.is_partial = not starts
    # Of overlapping exports, the one that is named last has the newest text.
    first = min(
        reversed(starts if fragments[0].ids == "position" else firsts),
        key=_number,
        default=firsts[0],
    )
    # Renamed files with one title but different starts may be different posts.
    may_be_guessed = len({each.id for each in starts}) == 1
    return _Channel(fragments, about, first, firsts[-1].channel_category, may_be_guessed)


def _number(message: Message) -> tuple[int, str]:
    return len(message.id), message.id


def _find_linked_ids(channels: Sequence[_Channel]) -> None:
    """Take missing ids from the links that people have posted to a channel's messages."""
    lacking = [each for each in channels if each.about.needs_links]
    texts = (m.text for each in channels for m in each.messages() if "/channels/" in m.text)
    links = (link for text in texts for link in _LINK.findall(text)) if lacking else ()
    places = {message: (server, channel) for server, channel, message in links}
    for each in lacking if places else ():
        if place := next((places[m.id] for m in each.messages() if m.id in places), None):
            each.about.server = each.about.server or place[0]
            each.about.id = each.about.id or place[1]


def _find_posts(channels: Sequence[_Channel]) -> None:
    """Give each forum post that lacks its id that of its first message, which is the same.

    A page does not say whether it shows a post or a thread, whose id is another. It counts as a
    post unless the pages beside it show that they are in an ordinary channel.
    """
    signs = Counter[str | None]()
    for each in channels:
        signs[each.path] -= len(channels)  # A forum has no messages of its own.
        if each.about.id == each.first.id:
            signs[each.category] += 1
        elif not each.about.is_partial and (each.about.id or each.about.stand_in):
            signs[each.category] -= 1
    for each in channels:
        about, first = each.about, each.first
        is_post = about.needs_links and about.is_thread and signs[each.category] >= 0
        # A post whose first message was deleted can start with anything.
        if is_post and each.may_be_guessed and first.kind in SPOKEN and not first.reply_to:
            about.id = about.id or first.id
        if about.id == about.stand_in:
            about.stand_in = ""


def _find_starters(channels: Sequence[_Channel]) -> None:
    """Find the message that each thread was opened on, which has the thread's id."""
    threads = [each for each in channels if each.about.stand_in]
    by_id = {each.first.reply_to or each.about.id: each for each in threads}
    by_parent = defaultdict(list)
    for each in threads:
        if not (each.first.reply_to or each.about.id):
            by_parent[each.category].append((each, _comparable(each.name)))
    for channel in channels if threads else ():
        unknown = by_parent.get(channel.path, ())
        for message in channel.messages():
            if thread := by_id.get(message.id):
                thread.starter = message
            # Discord proposes the start of a message as the title of a thread on it.
            words = _comparable(message.text) if unknown else ""
            for thread, title in unknown:
                is_cut = len(title) >= _SHORTEST_CUT_TITLE and words.startswith(title)
                if (is_cut or words == title != "") and _number(message) < _number(thread.first):
                    thread.starter, thread.about.id = message, message.id


def _comparable(text: str) -> str:
    return " ".join(text[:200].casefold().split()).rstrip(".…")


def _revise(channel: _Channel) -> None:
    about, first = channel.about, channel.first
    has_links = about.needs_links and about.server and about.id
    openings = _openings(channel) if about.is_thread else {}

    def revised(message: Message) -> Message:
        if message.id in openings and message.time == openings[message.id].time:
            message = openings[message.id]
        url = permalink(about.server, about.id, message.id) if has_links else message.url
        # This is several times faster than `_replace`.
        return Message._make((*message[:9], url, *message[10:12], channel.category))

    for fragment in channel.fragments:
        if about.needs_links and about.id:
            fragment.key = ("discord", about.id)
        if has_links or openings or channel.category != first.channel_category:
            fragment.revise(revised)


def _openings(thread: _Channel) -> dict[str, Message]:
    """Return, by id, those of a thread's first messages that change."""
    about, first = thread.about, thread.first
    changed = {}
    if first.id == about.stand_in:
        first = first._replace(reply_to=first.reply_to or about.id or None)
        # Discord's API gives the starter with its stand-in.
        first = first if first.text and not thread.starter else as_starter(first, thread.starter)
        spoken = (m for m in thread.messages() if m.kind in SPOKEN and m.id != first.id)
        if (reply := min(spoken, key=_number, default=None)) and not reply.reply_to:
            changed[reply.id] = reply._replace(reply_to=first.id)
    elif first.kind not in SPOKEN or (about.is_partial and not _is_near(first.id, about.id)):
        return {}
    return changed | {first.id: first._replace(text=titled(thread.name, first.text))}


def _earliest(fragment: ChannelFragment) -> Message:
    # An export can list the newest message first.
    return min(fragment.store[0], fragment.store[-1], key=_number)


def _is_near(one: str, other: str) -> bool:
    are_numbers = one.isdecimal() and other.isdecimal() and len(one + other) <= 40
    return are_numbers and abs(int(one) - int(other)) < _MINUTE


def _warn_of_missing_links(channels: Sequence[_Channel]) -> None:
    lacking = [c for c in channels if c.about.needs_links and not (c.about.server and c.about.id)]
    if lacking:
        more = f" and {len(lacking) - 1:,} more channels" if len(lacking) > 1 else ""
        warn(
            f"{lacking[0].name}{more}: the messages have no links, since the pages do not hold the "
            "ids of both server and channel. Export as JSON, or keep the files' names as exported."
        )
