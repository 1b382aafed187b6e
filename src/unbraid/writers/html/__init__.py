"""One self-contained page for reading a split chat.

Chat text enters the page only as JSON, and the scripts put it on screen only as text nodes. The
page's security policy forbids every request and every script but its own.
"""

import base64
import hashlib
import html
import io
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import islice, tee
from string import Template
from typing import Any, BinaryIO

from unbraid.core.clock import moments
from unbraid.core.links import Links
from unbraid.writers.display import DOUBTFUL, day, many_lines, one_line
from unbraid.writers.jsonl import encode

# These scripts are joined into one module, in this order.
_SCRIPTS = "text chat virtual-list margin log thread-list timeline app"
_NOTEBOOK_LIMIT = 2_000


def write(channels: Sequence[Links], file: BinaryIO, *, limit: int | None = None) -> None:
    """Write the page, with every message or with the first `limit`."""
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS.split())
    title = channels[0].channel.name if len(channels) == 1 else f"{len(channels)} channels"
    before, after = map(Template, _asset("page.html").split("$data"))
    head = before.substitute(
        title=html.escape(one_line(title) or "Chat"),
        style=_asset("page.css"),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        doubtful=DOUBTFUL,
    )
    file.write(head.encode())
    left = sum(map(len, channels)) if limit is None else limit
    for number, links in enumerate(channels):
        if left > 0:
            file.writelines(_channel(links, number, left))
        left -= len(links)
    file.write(after.substitute(script=script).encode())


def notebook_frame(channels: Sequence[Links]) -> str:
    """Return the start of the page in an iframe, which isolates it from the notebook."""
    page = io.BytesIO()
    write(channels, page, limit=_NOTEBOOK_LIMIT)
    frame = (
        f'<iframe title="Threads" srcdoc="{html.escape(page.getvalue().decode())}" '
        'sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
        'style="width:100%;height:640px;border:1px solid #8884;border-radius:8px"></iframe>'
    )
    if sum(map(len, channels)) <= _NOTEBOOK_LIMIT:
        return frame
    return (
        f"{frame}<p>The first {_NOTEBOOK_LIMIT:,} of {sum(map(len, channels)):,} records. "
        'For all of them, use <code>result.write("threads.html")</code>.</p>'
    )


def _channel(links: Links, number: int, limit: int) -> Iterator[bytes]:
    """Yield blocks of rows, then the channel's facts. chat.js reads both."""
    people: dict[tuple[str | None, str, bool], int] = {}
    first_time = None
    messages, stamped = tee(links.channel.messages)
    rows = zip(
        messages,
        moments(message.time for message in stamped),
        links.parents.data,
        links.threads.data,
        links.confidence.data,
        links.marked.data,
        strict=True,
    )
    numbered = enumerate(islice(rows, limit))
    while some := list(islice(numbered, 4096)):
        block = []
        for index, (message, seconds, parent, thread, confidence, marked) in some:
            first_time = first_time or message.time
            person = (message.speaker_id, message.speaker, message.bot)
            row = [
                people.setdefault(person, len(people)),
                many_lines(message.text),
                seconds,
                index - parent,
                index - thread,
                confidence,
                int(marked),
                0 if message.kind == "message" else message.kind,
                message.url or 0,
                links.extra_parents.get(index, 0),
            ]
            while len(row) > 6 and not row[-1]:
                row.pop()
            block.append(row)
        yield _json_element(f'data-rows="{number}"', block)
    facts = {
        "name": one_line(links.channel.name),
        "people": [{"name": one_line(name), "bot": bot} for _, name, bot in people],
        "dated": bool(day(first_time)),
        "utc": bool(first_time and first_time.endswith("Z")),
    }
    yield _json_element(f'data-channel="{number}"', facts)


def _json_element(attribute: str, value: Any) -> bytes:
    # With no "<" in it, no text can close the element or open a comment.
    data = encode(value, compact=True).replace(b"<", b"\\u003c")
    return b'<script type="application/json" %s>%s</script>\n' % (attribute.encode(), data)


def _asset(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
