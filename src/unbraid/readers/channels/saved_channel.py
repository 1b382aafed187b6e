"""Checking saved records, and turning one channel's back into links."""

import json
import math
from array import array
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from unbraid.core.corrections import Gold
from unbraid.core.errors import InputError, warn
from unbraid.core.links import SOURCES, Links
from unbraid.core.log import Channel
from unbraid.core.messages import Message
from unbraid.core.records import ROLE_FIELDS, Record
from unbraid.core.scores import Indexes
from unbraid.core.thresholds import Thresholds
from unbraid.readers.channels.store import BLOCK, Spool, Store

_DECODER = msgspec.json.Decoder(Record)
_message_fields = attrgetter(*Message._fields)
_role_fields = attrgetter(*ROLE_FIELDS)
_MAY_BE_ABSENT = {name: value for name, value in Message._field_defaults.items() if name != "id"}


class RepeatedRecordError(InputError):
    """Saved results have one id twice in a channel, so their links cannot all be kept."""


def parse_record(line: bytes | dict[str, Any]) -> Record:
    """Return the record on a line or in a table's row, or raise a ValueError that says why not."""
    try:
        if isinstance(line, dict):
            return msgspec.convert(_completed(line), Record, strict=False)
        try:
            return _DECODER.decode(line)
        except ValueError:
            # Unlike msgspec, the json module accepts a byte order mark and half a surrogate pair.
            return msgspec.convert(_completed(json.loads(line)), Record)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    except (ValueError, RecursionError):
        raise ValueError("it is not valid JSON") from None


def _completed(fields: Any) -> Any:
    """Fill in what the first release, an empty cell or another program may have left out."""
    if not isinstance(fields, dict):
        return fields
    fields = _MAY_BE_ABSENT | fields | {"topic": fields.get("topic") or fields.get("thread", "")}
    return fields | {"source": "model"} if fields.get("source", "model") not in SOURCES else fields


def _parent_key(parent: str | None, record: Record) -> int:
    return hash(record.id if parent is None else parent)


class SavedChannel:
    """One channel's records. Ids are held as 64-bit hashes, to keep a long log small."""

    def __init__(self, name: str, spool: Spool) -> None:
        self._name = name
        self._store = Store(spool)
        self._latest: list[Message] = []
        self._ids, self._parents, self._threads = array("q"), array("q"), array("q")
        self._confidence, self._sources = array("d"), bytearray()
        self._topics, self._roles = array("q"), array("f")
        self._thresholds: list[Thresholds | None] = []
        self._corrections: dict[str, Gold] = {}
        self._mentions: list[tuple[str, ...]] = []
        self._shared: dict[Any, Any] = {}
        self._extra_parents: dict[int, list[int]] = {}
        self._candidates: dict[int, list[tuple[int, float]]] = {}
        self._may_answer: dict[int, tuple[int, float]] = {}

    def add(self, record: Record) -> None:
        """Add the channel's next record."""
        if record.thresholds or self._thresholds:
            self._thresholds += [None] * (len(self._ids) - len(self._thresholds))
            self._thresholds.append(self._shared.setdefault(record.thresholds, record.thresholds))
        if record.correction:
            self._corrections[record.id] = record.correction
        if record.extra_parents:
            self._extra_parents[len(self._ids)] = list(map(hash, record.extra_parents))
        if record.candidates:
            self._candidates[len(self._ids)] = [
                (_parent_key(each.parent, record), each.probability) for each in record.candidates
            ]
        if other := record.may_answer:
            self._may_answer[len(self._ids)] = hash(other.id), other.probability
        self._latest.append(Message._make(_message_fields(record)))
        if len(self._latest) == BLOCK:
            self._store.extend(self._latest)
            self._latest.clear()
        self._ids.append(hash(record.id))
        self._parents.append(_parent_key(record.parent, record))
        self._threads.append(hash(record.thread))
        self._topics.append(hash((record.thread, record.topic)))
        self._roles.extend([math.nan if p is None else p for p in _role_fields(record)])
        self._confidence.append(record.confidence)
        self._sources.append(SOURCES.index(record.source))
        self._mentions.append(self._shared.setdefault(record.mentions, record.mentions))

    def links(self, *, is_part: bool = False) -> Links:
        """Return the channel with its links, once every record has been added.

        Args:
            is_part: Whole topics were left out on purpose, so a missing parent is no fault.
        """
        self._store.extend(self._latest)
        messages = self._store.named(self._name)
        own = np.arange(len(self._ids))
        ids, firsts = np.unique(self._ids, return_index=True)
        if len(ids) < len(own):
            twice = messages[int(np.setdiff1d(own, firsts)[0])].id
            raise RepeatedRecordError(
                f"{self._name}: the record {twice} is there twice. Give each once, or join "
                "results that overlap with unbraid add."
            )
        threads, topics = _first_alike(self._threads), _first_alike(self._topics)

        def find(hashes: Any) -> Indexes:
            """Return the index of each id, or one past the last for an id that is not there."""
            at = np.searchsorted(ids, hashes).clip(max=len(ids) - 1)
            return np.where(ids[at] == hashes, firsts[at], len(own))

        parents = find(self._parents)
        lost = (parents > own) | (threads[parents.clip(max=own)] != threads)
        if lost.any() and not is_part:
            warn(
                f"{self._name}: {lost.sum():,} of the records name a parent that is not earlier in "
                "their thread, as when a file is cut short. Each is linked to the first message "
                "of its thread that is there."
            )
        extra_parents = {
            child: tuple(at for at in find(others).tolist() if at < child)
            for child, others in self._extra_parents.items()
        }
        candidates: list[list[tuple[int, float]]] = [[]] * len(own) if self._candidates else []
        for child, best in self._candidates.items():
            found = zip(find([key for key, _ in best]).tolist(), best, strict=True)
            candidates[child] = [(at, p) for at, (_, p) in found if at <= child]
        named = find(np.array([key for key, _ in self._may_answer.values()], np.int64)).tolist()
        others = zip(self._may_answer.items(), named, strict=True)
        return Links(
            Channel(self._name, messages),
            np.where(lost, threads, parents),
            threads,
            topics,
            np.array(self._confidence),
            np.array(self._sources, np.uint8),
            np.array(self._roles, np.float32).reshape(-1, len(ROLE_FIELDS)),
            self._mentions,
            extra_parents,
            candidates,
            self._thresholds,
            corrections=self._corrections,
            may_answer={child: (at, p) for (child, (_, p)), at in others if at < child},
        )


def _first_alike(keys: "array[int]") -> Indexes:
    """Return, for each key, the position at which it first stands."""
    _, firsts, members = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[members]
