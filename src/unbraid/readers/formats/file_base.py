"""The kind of format that recognises and reads a whole file by itself."""

from collections.abc import Callable
from dataclasses import dataclass

from unbraid.readers.context import ReadContext


@dataclass(frozen=True)
class FileFormat:
    """A binary format or a web page.

    Attributes:
        name: The name that `--from` takes and the summary line shows.
        matches: Says whether the file is of this format, from `context.first_bytes` or, for text,
            `context.head`.
        read: Adds the file's messages to fragments that it gets from `context.fragment`.
    """

    name: str
    matches: Callable[[ReadContext], bool]
    read: Callable[[ReadContext], None]
