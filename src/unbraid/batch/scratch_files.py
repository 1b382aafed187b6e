"""Runs of messages, and their scores, as files in the scratch folder. Nothing is unpickled."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from unbraid.core.files import whole_file
from unbraid.core.messages import Message, from_columns
from unbraid.core.scores import Scores
from unbraid.linking.context import Held
from unbraid.linking.ledger import revived

_MENTIONS = Message._fields.index("mentions")


class Piece(NamedTuple):
    """Consecutive messages, with as much of their surroundings as a score depends on.

    Attributes:
        first: The index of the first of them in its channel.
        before: Empty for whole channels, and so is `after`.
    """

    messages: Sequence[Message]
    first: int = 0
    before: Held = []  # noqa: RUF012
    after: Sequence[Message] = ()

    def save(self, folder: Path) -> str:
        """Write the piece under a name that its content decides, and return that name."""
        columns = list(zip(*self.messages, strict=True))
        data = json.dumps(
            [columns, *self[1:]], check_circular=False, separators=(",", ":")
        ).encode()
        name = hashlib.sha256(data).hexdigest()[:20]
        with whole_file(folder / f"{name}.piece") as file:
            file.write(data)
        return name

    @classmethod
    def load(cls, folder: Path, name: str) -> "Piece":
        """Read what `save` wrote."""
        columns, first, before, after = load_json(folder / f"{name}.piece")
        columns[_MENTIONS] = map(tuple, columns[_MENTIONS])
        messages = from_columns(columns)
        return cls(messages, first, [(i, revived(m)) for i, m in before], [*map(revived, after)])


def save_scores(scores: Scores, path: Path) -> None:
    """Write a piece's scores."""
    mentions = np.frombuffer(json.dumps(scores.mentions).encode(), np.uint8)
    with whole_file(path) as file:
        for array in (np.array(scores.first), scores.offsets, scores.parents, scores.log_probs):
            np.save(file, array)
        np.save(file, mentions)


def load_scores(path: Path) -> Scores:
    """Read what `save_scores` wrote."""
    with path.open("rb") as file:
        first, offsets, parents, log_probs, written = (np.load(file) for _ in range(5))
    mentions = json.loads(written.tobytes())
    return Scores(int(first), offsets, parents, log_probs, mentions and list(map(tuple, mentions)))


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
