"""What the page is told of a channel. chat.js reads it."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import islice, tee
from typing import Any

from unbraid.core.clock import moments
from unbraid.core.links import SOURCES, Links
from unbraid.core.log import Channel
from unbraid.core.messages import Message, is_snowflake
from unbraid.core.records import ROLE_FIELDS
from unbraid.core.terminal import inert
from unbraid.core.thresholds import STANDARD, Thresholds
from unbraid.requests.wording import with_probabilities
from unbraid.writers.display import DOUBTFUL, day
from unbraid.writers.html.copies import Copies

_Person = tuple[str | None, str, bool]
"""A speaker's id and name, and whether it is a bot."""

_BLOCK = 4096
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# An override would show letters in the reverse of their order, which can disguise a name or a file.
_OVERRIDE = re.compile("[\u202d\u202e]")
_BETWEEN_DIRECTION_MARKS = re.compile("[^\u202a-\u202c\u2066-\u2069]+")


def page_data(links: Links, limit: int, copies: Copies) -> Iterator[tuple[str, Any]]:
    """Yield blocks of "rows" for the first `limit` messages, and then the "channel" itself.

    The rows hold what the model gave, and the page applies the corrections itself.
    """
    people: dict[_Person, int] = {}
    thresholds = next(iter(links.thresholds), None) or STANDARD
    rows = islice(_rows(links, people, thresholds), limit)
    while block := list(islice(rows, _BLOCK)):
        yield "rows", block
    messages = links.channel.messages
    first_time = next((message.time for message in messages if message.time), None)
    # A person keeps one key through changes of name.
    keys = {id_ or name: number for (id_, name, _), number in people.items()}
    facts = {
        "id": links.channel.name,
        "name": on_one_line(links.channel.name),
        "category": on_one_line(links.channel.category or ""),
        "key": _storage_key(links.channel),
        "people": [
            {"name": on_one_line(name), "bot": bot, "key": keys[id_ or name]}
            for id_, name, bot in people
        ],
        "dated": bool(day(first_time)),
        "utc": bool(first_time and first_time.endswith("Z")),
        "thresholds": thresholds._asdict(),
        "copies": copies,
        "corrections": _corrections(links, messages),
        # What the model said of these messages is no longer known, so they cannot be taken back.
        "fixed": _corrections(links.uncorrected or links, messages),
    }
    yield "channel", facts


def _storage_key(channel: Channel) -> str:
    """Return the key of a channel's corrections in the browser. A longer export has the same.

    Users have work stored under it, so it leaves out what the Discord readers add to a thread: the
    path in its name, its title in its first message, and the text of the message that it is on.
    """
    name, opening = channel.name, [(m.id, m.time, m.text) for m in channel.messages[:1]]
    if channel.category and is_snowflake((first := channel.messages[0]).id):
        name = name.rpartition(" / ")[2]
        text = "" if first.reply_to else f"{first.text}\n".removeprefix(f"{name}\n")[:-1]
        opening = [(first.id, first.time, text)]
    return hashlib.sha256(ascii((name, opening)).encode()).hexdigest()[:20]


def _corrections(links: Links, messages: Sequence[Message]) -> list[tuple[str, dict[str, Any]]]:
    corrected = (m for m in messages if m.id in links.corrections) if links.corrections else ()
    return [(m.id, {"time": m.time, **links.corrections[m.id]}) for m in corrected]


def _rows(links: Links, people: dict[_Person, int], usual: Thresholds) -> Iterator[list[Any]]:
    """Yield a list for each message, in which 0 stands for the usual value. Fills `people`."""
    # The earlier links give only their arrays, since the messages may have been pseudonymized.
    given = links.uncorrected or links
    records, stamped = tee(with_probabilities(links))
    columns = zip(
        records,
        moments(record.time for record in stamped),
        *(each.data for each in (given.parents, given.threads, given.topics, given.sources)),
        strict=True,
    )
    marked_threads: dict[str, int] = {}
    for index, (record, seconds, parent, thread, topic, source_index) in enumerate(columns):
        source: str = SOURCES[source_index]
        if (name := record.export_thread) is not None:
            is_member = marked_threads.setdefault(name, thread) == thread and parent != index
            source = "export_thread" if is_member and source == "model" else source
        rare: dict[str, Any] = {}
        if parent == index != thread:
            rare["thread"] = thread
        if index in given.extra_parents:
            rare["parents"] = given.extra_parents[index]
        if other := given.may_answer.get(index):
            rare["may_answer"] = index - other[0], other[1]
        if given.candidates and given.confidence[index] < DOUBTFUL and given.candidates[index]:
            others = (each for each in given.candidates[index] if each[0] != parent)
            rare["runners_up"] = [(index - at, round(share, 3)) for at, share in others]
        if (own := record.thresholds or STANDARD) != usual:
            rare["thresholds"] = own._asdict()
        row = [
            people.setdefault((record.speaker_id, record.speaker, record.bot), len(people)),
            _readable(record.text),
            seconds,
            index - parent,
            index - topic,
            given.confidence.item(index),
            [round((getattr(record, name) or 0) * 1000) for name in ROLE_FIELDS],
            0 if record.id == str(index) else record.id,
            0 if source == "model" else source,
            0 if record.kind == "message" else record.kind,
            record.url or 0,
            rare,
        ]
        while not row[-1]:
            row.pop()
        yield row


def _readable(text: str) -> str:
    """Spell out control characters, but for line breaks and the direction marks of real text."""
    if text.isprintable():
        return text
    text = _OVERRIDE.sub("", _LINE_BREAK.sub("\n", text))
    return _BETWEEN_DIRECTION_MARKS.sub(lambda found: inert(found[0]), text)


def on_one_line(name: str) -> str:
    """Return a name as the page shows it."""
    return name if name.isprintable() else " ".join(_readable(name).split())
