"""Records as JSON, one to a line."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO

import msgspec

from unbraid.core.links import Links, records_of
from unbraid.core.records import Record
from unbraid.core.surrogates import encodable

# JSON allows these raw, but terminals obey them or line readers break at them.
# A pattern that starts with a fixed byte is found many times faster than one with alternatives.
_UNSAFE = {
    b"\x7f": re.compile(rb"\x7f"),
    b"\xc2": re.compile(rb"\xc2[\x80-\x9f]"),
    b"\xe2": re.compile(rb"\xe2(?:\x80[\xa8-\xae]|\x81[\xa6-\xa9])"),
}
_ENCODER = msgspec.json.Encoder()


def write(channels: Sequence[Links], file: BinaryIO) -> None:
    """Write a line for each message and system line."""
    write_records(records_of(channels), file)


def write_records(records: Iterable[Record], file: BinaryIO) -> None:
    """Write a line for each record."""
    remaining = iter(records)
    while block := list(islice(remaining, 1024)):
        try:
            file.write(_escaped(_ENCODER.encode_lines(block)))
        except UnicodeEncodeError:
            write_objects(block, file)


def write_objects(objects: Iterable[Mapping[str, Any]], file: BinaryIO) -> None:
    """Write anything else as JSONL, escaped as records are."""
    file.writelines(encode(each) + b"\n" for each in objects)


def encode(value: Any) -> bytes:
    """Return a value as one line of JSON that is safe to print."""
    try:
        return _escaped(_ENCODER.encode(value))
    except UnicodeEncodeError:
        return _escaped(_ENCODER.encode(encodable(msgspec.to_builtins(value))))


def _escaped(data: bytes) -> bytes:
    for start, pattern in _UNSAFE.items():
        if start in data:
            data = pattern.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), data)
    return data
