"""A stream's state on disk: one JSON object. Nothing is unpickled."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from unbraid.core.errors import InputError
from unbraid.core.files import StrPath, whole_file
from unbraid.core.records import Record
from unbraid.linking.state import LinkState

HEADER = {"kind": "unbraid stream", "format_version": 1}


class StreamState(msgspec.Struct, omit_defaults=True):
    """What follows the header.

    Attributes:
        model: The fingerprint of the model that placed the messages.
        count: How many messages the stream has taken, from which it numbers those without ids.
        topics: If it reports on requests: each channel's latest records.
    """

    model: str
    count: int
    channels: dict[str, LinkState]
    topics: dict[str, list[Record]] = {}


class FollowState(msgspec.Struct):
    """What `unbraid follow` adds, under the key `follow`.

    Attributes:
        name: The log's absolute path, or "-".
        reader: The line reader's own state.
        at: How far the file has been read; None for a pipe.
    """

    name: str
    reader: dict[str, Any]
    at: "FilePosition | None"


class FilePosition(msgspec.Struct):
    """A place in a file: its offset, and in hexadecimal the bytes just before it.

    Attributes:
        last_rotated_ns: Only at offset 0, where no bytes tell the file from its successors: when
            the newest rotated file was last written, or 0 if there was none.
    """

    offset: int
    landmark: str
    last_rotated_ns: int | None = None


def write_state(state: Mapping[str, Any], path: StrPath) -> None:
    """Write a state, whole or not at all."""
    with whole_file(path) as file:
        file.write(json.dumps(state, separators=(",", ":")).encode() + b"\n")


def read_state(source: StrPath | Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a state, given as it is or as a file, if this version of unbraid can read it."""
    with reading_state(source):
        state = source if isinstance(source, Mapping) else json.loads(Path(source).read_bytes())
        if state["kind"] != HEADER["kind"]:
            raise ValueError(f"its kind is {state['kind']!r}")
        if state["format_version"] != HEADER["format_version"]:
            raise InputError(
                f"{_name(source)}: format_version is {state['format_version']}, and this unbraid "
                f"reads version {HEADER['format_version']}. Upgrade unbraid, or start afresh."
            )
    return state


@contextmanager
def reading_state(source: StrPath | Mapping[str, Any]) -> Iterator[None]:
    """Turn whatever a missing or damaged state causes into one clear error."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{_name(source)}: {error.strerror}. Name a state that a stream has saved, "
            "or start without one."
        ) from error
    except (
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
        msgspec.ValidationError,
    ) as error:
        raise InputError(
            f"{_name(source)}: not the saved state of a stream, or damaged "
            f"({type(error).__name__}: {error}). Name another, or start without one."
        ) from error


def _name(source: StrPath | Mapping[str, Any]) -> str:
    return "state" if isinstance(source, Mapping) else str(source)
