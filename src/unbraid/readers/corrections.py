"""Reading a corrections file, and checking it against the log that it is for."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from unbraid.core.corrections import (
    GOLD_FIELDS,
    LAST,
    ChannelCorrections,
    Correction,
    Corrections,
    clock_of,
    warn_of_faults,
)
from unbraid.core.errors import InputError
from unbraid.core.files import StrPath
from unbraid.core.log import Channel, Log
from unbraid.core.messages import is_snowflake
from unbraid.readers.tables.values import as_flag, as_id
from unbraid.readers.times.timestamps import from_iso

_EXAMPLE = '{"channel": "help", "id": "12", "gold_parent": "9"}'
_LINE_END = re.compile(r"\r\n?|\n")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_corrections(path: StrPath) -> Corrections:
    """Read a file of JSON lines. Where two are about one message, the later one's fields win."""
    name = os.fspath(path)
    channels: dict[str | None, dict[str, Correction]] = {}
    for number, line in enumerate(_LINE_END.split(_text(name)), 1):
        if not line.strip():
            continue
        where = f"{name}:{number}"
        try:
            row = _object(line)
            id_, gold = _id(row), _gold(row)
            channel = None if row.get("channel") is None else str(row["channel"])
        except (ValueError, TypeError) as error:
            raise InputError(f"{where}: {error}. Write each line like {_EXAMPLE}.") from None
        if gold:
            rows = channels.setdefault(channel, {})
            earlier = rows[id_].gold if id_ in rows else {}
            rows[id_] = Correction({**earlier, **gold}, where, _clock(row.get("time")))
    if len(channels) > 1 and (unnamed := channels.pop(None, None)):
        if len(channels) > 1:
            where = next(iter(unnamed.values())).where
            raise InputError(
                f'{where}: the file is for several channels. Give this row a "channel".'
            )
        channels = {channel: unnamed | rows for channel, rows in channels.items()}
    return Corrections(name, {key: ChannelCorrections(rows) for key, rows in channels.items()})


def _text(name: str) -> str:
    try:
        data = Path(name).read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Check the path of the corrections.") from None
    except UnicodeDecodeError:
        raise InputError(f"{name}: not UTF-8 text. Give a corrections file in JSONL.") from None


def _object(line: str) -> dict[str, Any]:
    try:
        # Files that were joined may each bring a byte order mark. A Slack id is no float.
        row = json.loads(line.lstrip("\ufeff"), parse_float=str)
    except (ValueError, RecursionError):
        if line.strip() in ("[", "{", "[{"):
            raise ValueError("this JSON runs over several lines, and a row must have one") from None
        raise ValueError("this is not valid JSON") from None
    if not isinstance(row, dict):
        raise ValueError("this is not a JSON object")
    return {key.strip().lower(): value for key, value in row.items()}


def _id(row: dict[str, Any]) -> str:
    if (id_ := as_id(row.get("id"))) is None:
        raise ValueError("this row has no id")
    return id_


def _gold(row: dict[str, Any]) -> dict[str, Any]:
    if as_flag(row.get("context")):
        return {}
    gold: dict[str, Any] = {}
    for name, value in row.items():
        if name not in GOLD_FIELDS:
            if name.startswith("gold") and name != "gold_thread":
                from difflib import get_close_matches

                nearest = get_close_matches(name, GOLD_FIELDS, 1, 0)[0]
                raise ValueError(f"{name} is not a field; the nearest is {nearest}")
        elif name == "gold_request":
            if value is not None and str(value).lower() not in _FLAGS:
                raise ValueError("gold_request must be true or false")
            gold[name] = _FLAGS.get(str(value).lower(), False)
        elif value is True or (isinstance(value, list) and len(value) > 1):
            raise ValueError(f"{name} must be the id of one message, or null")
        elif (id_ := as_id(value)) is not None or name != "gold_topic":
            gold[name] = id_
    if not gold and "text" not in row and "parent" in row:
        raise ValueError("a corrected parent is called gold_parent")
    if not gold and {"parent", "source"} <= row.keys():
        raise ValueError("this is a saved record, which has no gold_ field")
    if gold.get("gold_parent") == _id(row):
        gold["gold_parent"] = None
    if last := as_id(row.get(LAST)):
        gold[LAST] = last
    return gold


def _clock(time: Any) -> str | None:
    """Return the clock of a time that is written as records write it. Any other is not compared."""
    try:
        return clock_of(from_iso(time if "T" in time else f"2000-01-01T{time}"))
    except (ValueError, TypeError, OverflowError):
        return None


def with_corrections(log: Log, corrections: Corrections, *, chosen: bool = False) -> Log:
    """Return the log with corrections that have been checked, as in `for_channels`."""
    checked = for_channels(corrections, log.channels, chosen=chosen)
    return replace(log, corrections=checked, paths=(*log.paths, Path(corrections.path)))


def for_channels(
    corrections: Corrections, channels: Sequence[Channel], *, chosen: bool = False
) -> Corrections:
    """Return the corrections for a log, and warn of each that it cannot take.

    Args:
        chosen: The user asked for only these channels, so rows for others are no fault.

    Raises:
        InputError: No row is about a message of this log.
    """
    names = [channel.name for channel in channels]
    if not chosen and _is_renamed(corrections, channels):
        (own,) = corrections.channels.values()
        corrections = replace(corrections, channels={names[0]: own})
    corrections = _with_moved_rows(corrections, channels)
    absent = channel_faults(corrections, names)
    faults, fitting = [] if chosen else absent, 0
    for channel in channels:
        if own := corrections.of(channel.name):
            faults += faults_in(own, channel)
            fitting += any(map(own.of, channel.messages))
    if faults and not fitting:
        raise InputError(f"{faults[0]} No row of the file fits this log; check that it is its own.")
    warn_of_faults(faults)
    return corrections


def channel_faults(corrections: Corrections, names: Sequence[str]) -> list[str]:
    """Say which of the file's channels a log lacks. Raise if its rows could be for any of them."""
    if None in corrections.channels and len(names) > 1:
        raise InputError(
            f"{corrections.path}: the rows name no channel, and the log has {len(names):,}. "
            'Give each row a "channel".'
        )
    return [
        f"{next(iter(own.rows.values())).where}: the log has no channel {name}, so its "
        f"corrections are not applied. The log has {_listed(names)}."
        for name, own in corrections.channels.items()
        if name is not None and name not in names
    ]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def _is_renamed(corrections: Corrections, channels: Sequence[Channel]) -> bool:
    """Say whether a log's only channel is the file's under another name, as the times show.

    Many logs are named after their file, and a later export is often saved under a new name.
    """
    if len(channels) != 1 or len(corrections.channels) != 1 or corrections.of(channels[0].name):
        return False
    (own,) = corrections.channels.values()
    found = [(own.rows[m.id], m) for m in channels[0].messages if m.id in own.rows]
    return bool(found) and all(row.clock and m.time and row.fits(m) for row, m in found)


def _with_moved_rows(corrections: Corrections, channels: Sequence[Channel]) -> Corrections:
    """Put each row about a Discord message under the name that its channel has now.

    A name changes when a thread is renamed, or when a second one takes the same title.
    """
    named = {name: own for name, own in corrections.channels.items() if name is not None}
    ids = {id_ for own in named.values() for id_ in own.rows if is_snowflake(id_)}
    homes = defaultdict(list)
    for channel in channels if ids else ():
        for message in channel.messages:
            if message.id in ids:
                homes[message.id].append(channel.name)
    if not homes:
        return corrections
    moved = defaultdict[str | None, dict[str, Correction]](dict)
    for name, own in named.items():
        for id_, row in own.rows.items():
            home = name if name in homes.get(id_, [name]) else homes[id_][0]
            earlier = moved[home][id_].gold if id_ in moved[home] else {}
            moved[home][id_] = replace(row, gold={**earlier, **row.gold})
    return replace(corrections, channels={k: ChannelCorrections(v) for k, v in moved.items()})


def faults_in(corrections: ChannelCorrections, channel: Channel) -> Iterator[str]:
    """Say of each row or field that cannot be applied to a channel why not."""
    found = {
        message.id: (index, message)
        for index, message in enumerate(channel.messages)
        if message.id in corrections.rows or message.id in corrections.named
    }
    place = channel.name or "the log"
    for id_, row in corrections.rows.items():
        if id_ not in found:
            yield f"{row.where}: {place} has no message {id_}, so this row is not applied."
            continue
        index, message = found[id_]
        if not row.fits(message):
            yield (
                f"{row.where}: this row is for a message sent at {row.clock}, but message {id_} of "
                f"{place} was sent at {clock_of(message.time or '')}, so it is not applied. If it "
                "is the same message, remove the row's time."
            )
            continue
        for name, target in row.pointers():
            if target not in found:
                problem = f"which {place} does not have"
            elif found[target][0] > index:
                problem = "which comes later"
            elif target == id_ and name == "gold_answers":
                problem = "the message itself"
            else:
                continue
            yield (
                f"{row.where}: the {name} of message {id_} is {target}, {problem}, so it is left "
                "to the model. Give the id of an earlier message."
            )
