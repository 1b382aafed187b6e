"""The kind of format that is a CSV or TSV file with a header of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from unbraid.readers.context import ReadContext
from unbraid.readers.formats.delimited import Header


@dataclass(frozen=True)
class TableFormat:
    """An app's CSV export.

    Attributes:
        name: The name that `--from` takes and the summary line shows.
        matches: Says whether a header's column names are this export's.
        read: Reads the rows below the header, usually through `delimited.messages`.
    """

    name: str
    matches: Callable[[Sequence[str]], bool]
    read: Callable[[ReadContext, Header], None]
