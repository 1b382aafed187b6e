"""Pieces, their scores and their links, as files in the scratch folder. Nothing is unpickled."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from unbraid.core.files import whole_file
from unbraid.core.links import Links
from unbraid.core.log import Channel
from unbraid.core.messages import Message, from_columns
from unbraid.core.scores import Scores
from unbraid.linking.pieces import Piece

_MENTIONS = Message._fields.index("mentions")
_BY_INDEX = ("earlier_ids", "may_answer")
"""The fields of `Links` whose keys are numbers, which a JSON object would turn into text."""


def save_piece(piece: Piece, folder: Path) -> str:
    """Write a piece under a name that its content decides, and return that name."""
    columns = list(zip(*piece.messages, strict=True))
    data = json.dumps([columns, *piece[1:]], check_circular=False, separators=(",", ":")).encode()
    name = hashlib.sha256(data).hexdigest()[:20]
    with whole_file(folder / f"{name}.piece") as file:
        file.write(data)
    return name


def load_piece(folder: Path, name: str) -> Piece:
    """Read what `save_piece` wrote."""
    columns, first, before, after = load_json(folder / f"{name}.piece")
    columns[_MENTIONS] = map(tuple, columns[_MENTIONS])
    numbered = [(index, _message(fields)) for index, fields in before]
    return Piece(from_columns(columns), first, numbered, list(map(_message, after)))


def _message(fields: list[Any]) -> Message:
    fields[_MENTIONS] = tuple(fields[_MENTIONS])
    return Message._make(fields)


def save_scores(scores: Scores, path: Path) -> None:
    """Write a piece's scores."""
    _save_fields(vars(scores), path)


def load_scores(path: Path) -> Scores:
    """Read what `save_scores` wrote."""
    return Scores(**_load_fields(path))


def save_links(links: Links, path: Path) -> None:
    """Write a piece's links, without its messages."""
    by_index = {name: [*getattr(links, name).items()] for name in _BY_INDEX}
    _save_fields(vars(links) | by_index | {"channel": None}, path)


def load_links(path: Path, messages: Sequence[Message]) -> Links:
    """Read what `save_links` wrote, and give it its messages back."""
    fields = _load_fields(path)
    fields.update({name: dict(fields.get(name, ())) for name in _BY_INDEX})
    fields["channel"] = Channel(messages[0].channel, messages)
    return Links(**fields)


def _save_fields(fields: Mapping[str, Any], path: Path) -> None:
    """Write arrays in numpy's format, and the other values beside them as JSON."""
    arrays: dict[str, Any] = {k: it for k, it in fields.items() if isinstance(it, np.ndarray)}
    others = json.dumps({name: value for name, value in fields.items() if name not in arrays})
    with whole_file(path) as file:
        np.savez(file, others=np.frombuffer(others.encode(), np.uint8), **arrays)


def _load_fields(path: Path) -> dict[str, Any]:
    with np.load(path) as file:
        fields = dict(file)
    fields |= json.loads(fields.pop("others").tobytes())
    fields["mentions"] = fields["mentions"] and list(map(tuple, fields["mentions"]))
    return fields


def save_json(value: Any, path: Path) -> None:
    """Write a value, whole or not at all."""
    with durable_file(path) as file:
        file.write(json.dumps(value, separators=(",", ":")).encode())


def load_json(path: Path) -> Any:
    """Read what `save_json` wrote."""
    return json.loads(path.read_bytes())


@contextmanager
def durable_file(path: Path) -> Iterator[BinaryIO]:
    """Open a file that is on the disk before it has its name: a rerun trusts it by that name."""
    with whole_file(path) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
