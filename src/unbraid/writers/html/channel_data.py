"""What the page is told of a channel. chat.js reads it."""

import hashlib
import re
from collections.abc import Iterator
from itertools import islice, tee
from typing import Any

from unbraid.core.clock import moments
from unbraid.core.links import By, Links
from unbraid.core.terminal import inert
from unbraid.insights.questions import find_questions
from unbraid.writers.display import day

_BLOCK = 4096
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# An override would show letters in the reverse of their order, which can disguise a name or a file.
_OVERRIDE = re.compile("[\u202d\u202e]")
_BETWEEN_DIRECTION_MARKS = re.compile("[^\u202a-\u202c\u2066-\u2069]+")


def page_data(links: Links, limit: int, by: By) -> Iterator[tuple[str, Any]]:
    """Yield blocks of "rows" for the first `limit` messages, and then the "channel" itself."""
    people: dict[tuple[str | None, str, bool], int] = {}
    rows = islice(_rows(links.by(by), people), limit)
    while block := list(islice(rows, _BLOCK)):
        yield "rows", block
    messages = links.channel.messages
    first_time = next((message.time for message in messages if message.time), None)
    opening = [(m.id, m.time, m.text) for m in messages[:1]]
    corrected = (m for m in messages if m.id in links.corrections) if links.corrections else ()
    requests = islice(find_questions([links]), limit)
    facts = {
        "id": links.channel.name,
        "name": on_one_line(links.channel.name),
        # The browser keeps corrections under this key, which a longer export of the chat shares.
        "key": hashlib.sha256(ascii((links.channel.name, opening)).encode()).hexdigest()[:20],
        "people": [{"name": on_one_line(name), "bot": bot} for _, name, bot in people],
        "dated": bool(day(first_time)),
        "utc": bool(first_time and first_time.endswith("Z")),
        "requests": [(q.id, q.is_open, q.solved, q.answers) for q in requests],
        "corrections": [(m.id, {"time": m.time, **links.corrections[m.id]}) for m in corrected],
    }
    yield "channel", facts


def _rows(links: Links, people: dict[tuple[str | None, str, bool], int]) -> Iterator[list[Any]]:
    """Yield a list for each message, in which 0 stands for the usual value. Fills `people`."""
    messages, stamped = tee(links.channel.messages)
    columns = zip(
        messages,
        moments(message.time for message in stamped),
        links.parents.data,
        links.threads.data,
        links.topics.data,
        links.confidence.data,
        strict=True,
    )
    marked_threads: dict[str, int] = {}
    for index, (message, seconds, parent, thread, topic, confidence) in enumerate(columns):
        source = links.source_of(index)
        if (name := message.export_thread) is not None:
            is_member = marked_threads.setdefault(name, thread) == thread and parent != index
            source = "export_thread" if is_member and source == "model" else source
        row = [
            people.setdefault((message.speaker_id, message.speaker, message.bot), len(people)),
            _readable(message.text),
            seconds,
            index - parent,
            index - topic,
            confidence,
            0 if message.id == str(index) else message.id,
            0 if source == "model" else source,
            0 if message.kind == "message" else message.kind,
            message.url or 0,
            links.extra_parents.get(index, 0),
        ]
        while len(row) > 6 and not row[-1]:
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
