"""One self-contained page for reading a split chat.

Chat text enters the page only as JSON, and the scripts put it on screen only as text nodes. The
page's security policy forbids every request and every script but its own.
"""

import base64
import hashlib
import html
import io
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any, BinaryIO

from unbraid.core.links import By, Links
from unbraid.writers.display import DOUBTFUL, REVIEW_CHOICES
from unbraid.writers.html.channel_data import on_one_line, page_data
from unbraid.writers.html.copies import copies_across
from unbraid.writers.jsonl import encode

# These scripts are joined into one module, in this order.
_SCRIPTS = (
    "text search rich-text chat repeats requests corrected store corrections-file edits review "
    "editor address virtual-list margin log topic-list timeline elsewhere app controls"
)
_NOTEBOOK_LIMIT = 2_000


def write(
    channels: Sequence[Links], file: BinaryIO, *, by: By = "topic", limit: int | None = None
) -> None:
    """Write the page, with every message or with the first `limit`."""
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS.split())
    title = channels[0].channel.name if len(channels) == 1 else f"{len(channels)} channels"
    before, after = map(Template, _asset("page.html").split("$data"))
    head = before.substitute(
        title=html.escape(on_one_line(title) or "Chat"),
        style=_asset("page.css"),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        doubtful=DOUBTFUL,
        choices=REVIEW_CHOICES,
        origin=_digest_of_corrections(channels),
        unit=by,
        units=f"{by.capitalize()}s",
    )
    file.write(head.encode())
    left = sum(map(len, channels)) if limit is None else limit
    copies = copies_across(channels)
    for number, links in enumerate(channels):
        if left > 0:
            for kind, data in page_data(links, left, copies[links.channel.name]):
                file.write(_json_element(f'data-{kind}="{number}"', data))
        left -= len(links)
    file.write(after.substitute(script=script).encode())


def notebook_frame(channels: Sequence[Links]) -> str:
    """Return the start of the page in an iframe, which isolates it from the notebook."""
    page = io.BytesIO()
    write(channels, page, limit=_NOTEBOOK_LIMIT)
    frame = (
        f'<iframe title="Threads" srcdoc="{html.escape(page.getvalue().decode())}" '
        'sandbox="allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox" '
        'style="width:100%;height:640px;border:1px solid #8884;border-radius:8px"></iframe>'
    )
    if sum(map(len, channels)) <= _NOTEBOOK_LIMIT:
        return frame
    return (
        f"{frame}<p>The first {_NOTEBOOK_LIMIT:,} of {sum(map(len, channels)):,} records. "
        'For all of them, use <code>result.write("threads.html")</code>.</p>'
    )


def _digest_of_corrections(channels: Sequence[Links]) -> str:
    """Return what lets the browser tell whether its own rows were made on top of these."""
    rows = [
        (links.channel.name, dict(links.corrections)) for links in channels if links.corrections
    ]
    return hashlib.sha256(encode(rows)).hexdigest()[:12] if rows else ""


def _json_element(attribute: str, value: Any) -> bytes:
    # With no "<" in it, no text can close the element or open a comment.
    data = encode(value).replace(b"<", b"\\u003c")
    return b'<script type="application/json" %s>%s</script>\n' % (attribute.encode(), data)


def _asset(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
