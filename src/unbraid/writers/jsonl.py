"""Records as JSON, one to a line."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, repeat
from json.encoder import encode_basestring as quote
from operator import attrgetter
from typing import Any, BinaryIO

import numpy as np

from unbraid.core.links import ROLE_DIGITS, Links
from unbraid.core.messages import Message
from unbraid.core.records import ROLE_FIELDS, Record

# JSON allows these raw, but terminals obey them, line readers break at them or UTF-8 lacks them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_message_fields = attrgetter(*Message._fields)
_role_fields = attrgetter(*ROLE_FIELDS)


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write a line for each message and system line."""
    for links in channels:
        lines = _lines(links)
        while block := b"".join(islice(lines, 1024)):
            file.write(block)


def line(record: Record) -> bytes:
    """Return one record as `write` gives it, with its line end."""
    return _line(
        _message_fields(record),
        record.mentions,
        record.parent,
        record.thread,
        float(record.confidence),
        record.source,
        record.topic,
        _roles(_role_fields(record))
        + _other_parents(record.extra_parents, record.candidates)
        + _correction(record.correction),
    )


def write_objects(objects: Iterable[Mapping[str, Any]], file: BinaryIO) -> int:
    """Write anything else as JSONL, escaped as records are. Return the number of lines."""
    count = 0
    for each in objects:
        file.write(encode(each) + b"\n")
        count += 1
    return count


def encode(value: Any, *, compact: bool = False) -> bytes:
    """Return a value as one line of JSON that is safe to print."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":") if compact else None)
    return _UNSAFE.sub(_escape, text).encode()


def _lines(links: Links) -> Iterator[bytes]:
    has_more = bool(links.extra_parents or links.candidates)
    # A memoryview yields plain floats and bools without a list of them all.
    columns = links.mentions, links.confidence.data, links.marked.data, _all_roles(links)
    rows = zip(links.with_ids(), *columns, strict=True)
    for (row, message, parent, thread, topic), mentions, confidence, marked, more in rows:
        if has_more:
            more += _other_parents(*links.other_parents(row))
        if links.corrections:
            more += _correction(links.corrections.get(message.id))
        source = links.source_of(row) if marked else "model"
        yield _line(message, mentions, parent, thread, confidence, source, topic, more)


def _all_roles(links: Links) -> Iterator[str]:
    """Yield what `_roles` gives for each row. Looking a number up is faster than spelling it."""
    if links.roles is None:
        yield from repeat("", len(links))
        return
    request, answer, solution = _spelled_roles()
    for start in range(0, len(links), 8192):
        steps = np.rint(links.roles[start : start + 8192] * 10**ROLE_DIGITS)
        rows = np.fmax(steps, -1).astype(int).tolist()  # This makes -1 of NaN.
        yield from [request[one] + answer[two] + solution[three] for one, two, three in rows]


@cache
def _spelled_roles() -> list[list[str]]:
    """Return each field with each value that it can have, and last the empty text for none."""
    values = [repr(step / 10**ROLE_DIGITS) for step in range(10**ROLE_DIGITS + 1)]
    return [[*(f', "{name}": {value}' for value in values), ""] for name in ROLE_FIELDS]


def _correction(gold: Mapping[str, Any] | None) -> str:
    return f', "correction": {json.dumps(gold, ensure_ascii=False)}' if gold else ""


def _roles(values: Sequence[float | None]) -> str:
    fields = zip(ROLE_FIELDS, values, strict=True)
    return "".join([f', "{name}": {value!r}' for name, value in fields if value is not None])


def _line(
    message: tuple[Any, ...],
    mentions: Sequence[str],
    parent: str | None,
    thread: str,
    confidence: float,
    source: str,
    topic: str,
    more: str,
) -> bytes:
    """Return what `line` does, without a `Record`. `more` holds the optional fields."""
    # Filling in a template is several times faster than json.dumps on a dict.
    speaker, text, id_, time, channel, kind, speaker_id, bot, _, url, reply_to, root = message
    filled = (
        f'{{"channel": {quote(channel)}, "id": {quote(id_)}, '
        f'"time": {"null" if time is None else quote(time)}, '
        f'"speaker": {quote(speaker)}, "text": {quote(text)}, '
        f'"speaker_id": {"null" if speaker_id is None else quote(speaker_id)}, '
        f'"bot": {"true" if bot else "false"}, '
        f'"mentions": [{", ".join(map(quote, mentions)) if mentions else ""}], '
        f'"url": {"null" if url is None else quote(url)}, "kind": {quote(kind)}, '
        f'"reply_to": {"null" if reply_to is None else quote(reply_to)}, '
        f'"export_thread": {"null" if root is None else quote(root)}, '
        f'"parent": {"null" if parent is None else quote(parent)}, "thread": {quote(thread)}, '
        f'"confidence": {confidence!r}, "source": "{source}", "topic": {quote(topic)}{more}}}\n'
    )
    if not filled.isascii() or "\x7f" in filled:
        filled = _UNSAFE.sub(_escape, filled)
    return filled.encode()


def _other_parents(
    extra_parents: Sequence[str], candidates: Sequence[tuple[str | None, float]]
) -> str:
    """Return the end of a line: the fields that are left out when they are empty."""
    more = ""
    if extra_parents:
        more += f', "extra_parents": [{", ".join(map(quote, extra_parents))}]'
    if candidates:
        listed = ", ".join(
            f'{{"parent": {"null" if parent is None else quote(parent)}, '
            f'"probability": {float(probability)!r}}}'
            for parent, probability in candidates
        )
        more += f', "candidates": [{listed}]'
    return more


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    # Half a surrogate pair is replaced, since jq and Arrow refuse it even when escaped.
    return "\ufffd" if code >= 0xD800 else f"\\u{code:04x}"
